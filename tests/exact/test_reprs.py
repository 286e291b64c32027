import pytest
import sympy as sp
from sympy.abc import t, x, y

from algset import AlgebraicSet, Ideal


@pytest.mark.parametrize(
    "value",
    [
        Ideal([x**2 / 3 - sp.Rational(5, 4), sp.expand((x + y + 1) ** 5)]),
        AlgebraicSet([sp.cbrt(2) * x + sp.Symbol("time (s)") + sp.Rational(1, 2)]),
        AlgebraicSet.from_parametrisation([t / (t**2 + sp.Rational(1, 2)), t], (x, y)),
    ],
    ids=["ideal", "radical", "parametrisation"],
)
def test_a_repr_can_be_pasted_back(value):
    assert eval(repr(value), vars(sp) | {"Ideal": Ideal, "AlgebraicSet": AlgebraicSet, "x": x, "y": y}) == value
