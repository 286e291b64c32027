import pytest
import sympy as sp
from sympy.abc import t, x, y

from algset import AlgebraicSet, Ideal
from algset.exact.groebner.interpolation import vanishing_generators
from algset.strategies import polynomials

u, v = sp.symbols("x y", real=True)


@pytest.mark.parametrize("kind", [Ideal, AlgebraicSet])
def test_a_variable_is_its_name(kind):
    real, plain = kind([u**2 + v**2 - 1]), kind([x**2 + y**2 - 1])
    assert real == plain <= real
    assert hash(real) == hash(plain)
    assert kind([u**2 + y**2 - 1, x - y]).variables == (x, y)
    assert kind([sp.Poly(u - v, v, u), sp.Poly(x, y, x)]).variables == (v, u)
    assert (real & kind([x - y])).variables == (u, v)


def test_answers_are_in_the_symbols_that_were_given():
    assert [part.generators for part in AlgebraicSet([x * y], (u, v)).components()] in ([(u,), (v,)], [(v,), (u,)])


def test_operands_are_matched_by_name():
    ideal = Ideal([x * y, y - 1])
    assert u in ideal
    assert ideal.normal_form(u + v) == 1
    assert ideal.eliminate([v]) == Ideal([u])
    assert Ideal([x * y]).saturation(u) == Ideal([y], (x, y))
    assert Ideal.from_parametrisation([t, sp.Symbol("t", real=True)], (x, y)) == Ideal([x - y])


def test_one_name_cannot_be_two_variables():
    with pytest.raises(ValueError, match="distinct in name"):
        Ideal([x], (x, u))


@pytest.mark.parametrize("assumption", ["positive", "nonzero", "integer", "rational", "imaginary", "nonnegative"])
@pytest.mark.parametrize(
    "call",
    [
        lambda p: AlgebraicSet([p**2 - 1]),
        lambda p: AlgebraicSet([p**2 - 1], (x,)),
        lambda p: AlgebraicSet([x**2 - 1], (p,)),
        lambda p: Ideal([sp.Poly(p**2 - 1)]),
        lambda p: p in Ideal([x]),
        lambda p: Ideal([x, y]).eliminate([p]),
        lambda p: Ideal.from_points([(1,)], [p]),
        lambda p: vanishing_generators([(1,)], 1, [p]),
        lambda p: polynomials([p]),
    ],
)
def test_an_assumption_that_would_change_the_set_is_refused(call, assumption):
    with pytest.raises(ValueError, match="The symbol x assumes"):
        call(sp.Symbol("x", **{assumption: True}))
