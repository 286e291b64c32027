import pytest
import sympy as sp
from sympy.abc import x, y, z

from algset import AlgebraicSet


@pytest.mark.parametrize("index", range(3))
def test_a_constant_is_not_taken_for_its_conjugate(index):
    """The roots are near −1.9, 0.3 and 1.5."""
    c = sp.CRootOf(x**3 - 3 * x + 1, index)
    assert AlgebraicSet([x**2 + y**2 - c]).dimension == [-1, 1, 1][index]
    assert [part.dimension for part in AlgebraicSet([x**2 + (1 - c) * y**2]).components()] == [[0], [0], [1, 1]][index]
    assert (
        AlgebraicSet([x**2 + y**2 - 1, z**2 + x**2 - c]).irreducibility().status
        == (["empty", "irreducible", "irreducible"][index])
    )
