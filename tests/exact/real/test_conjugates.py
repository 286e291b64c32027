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


def test_points_of_high_degree_are_found_to_lie_on_real_conjugates():
    """Conjugate conics meet in points whose coordinates each have a minimal polynomial of their own."""
    a = sp.Symbol("a")
    conic = x**2 - 3 * x * y + 2 * y - 1 + a * (y**2 + 2 * x - 3) + a**2 * (x * y - 4 * x**2 + y + 2)
    norm = AlgebraicSet([sp.resultant(a**3 - 3 * a + 1, conic, a)])
    crossings = norm.singular_locus().components()
    assert [part.dimension for part in norm.components()] == [1, 1, 1]
    assert sum(crossings[0] <= part for part in norm.components()) == 2
