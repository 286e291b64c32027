import pytest
import sympy as sp
from sympy.abc import t, x, y

from algset import AlgebraicSet, Ideal

S, T = sp.Dummy("t"), sp.Dummy("t")
HUGE = 10**5000


@pytest.mark.parametrize(
    "value",
    [
        Ideal([x**2 / 3 - sp.Rational(5, 4), sp.expand((x + y + 1) ** 5)]),
        AlgebraicSet([sp.cbrt(2) * x + sp.Symbol("time (s)") + sp.Rational(1, 2)]),
        AlgebraicSet.from_parametrisation([t / (t**2 + sp.Rational(1, 2)), t], (x, y)),
        AlgebraicSet([x**3 - x * y**2 - y**3]).components()[0],
        AlgebraicSet([y - sp.CRootOf(t**5 - t - 1, 0) * x]),
        Ideal([S * T - 1], (S, T)),
        Ideal([sp.Symbol("lambda") - x]),
        Ideal([x - HUGE * y + sp.Rational(1, HUGE + 1)]),
    ],
    ids=["ideal", "radical", "parametrisation", "found root", "given root", "dummies", "keyword", "long integer"],
)
def test_a_repr_can_be_pasted_back(value):
    assert eval(repr(value), vars(sp) | {"Ideal": Ideal, "AlgebraicSet": AlgebraicSet, "x": x, "y": y}) == value


def test_dummies_of_one_name_stay_apart():
    ideal = Ideal([S * T**2 - t], (S, T, t))
    assert ideal.export("singular") == "ring R = 0, (t1, t2, t), dp;\nideal I = t1*t2^2 - t;\n"
    assert "t_{1} t_{2}^{2} - t" in ideal.export("latex")
    assert "t1 t2² − t" in ideal._repr_html_()
    assert str(Ideal([S - t], (S, T, t))) == "Ideal([_t1 - t], variables=(_t1, _t2, t))"


def test_parameters_of_one_name_stay_apart_in_a_sample():
    points = AlgebraicSet.from_parametrisation([S, T], (x, y)).sample(20)
    assert (points[:, 0] != points[:, 1]).all()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Ideal([x - HUGE * y]),
        lambda: Ideal([x - y / HUGE]),
        lambda: AlgebraicSet([x - HUGE * sp.sqrt(2) * y]),
        lambda: AlgebraicSet([x - sp.sqrt(2) / HUGE]),
    ],
)
def test_a_coefficient_of_5000_digits_is_written_in_every_format(make):
    value = make()
    for text in (str(value), value._repr_html_(), *map(value.export, ("latex", "singular", "macaulay2"))):
        assert "1" + "0" * 5000 in text


def test_the_error_for_a_float_says_what_rounding_does():
    with pytest.raises(TypeError, match="Rounded numbers describe a different set"):
        AlgebraicSet([x**2 + y**2 - 0.3])
