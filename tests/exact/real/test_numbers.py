import pytest
import sympy as sp
from sympy.abc import x, y, z

from algset import AlgebraicSet
from algset.exact.real.numbers import as_real_root
from algset.exact.real.radicals import to_number


@pytest.mark.parametrize(
    "number",
    [
        sp.cos(sp.pi / 7),
        sp.sin(4 * sp.pi / 9),
        -sp.tan(sp.pi / 7),
        sp.sqrt(2 + sp.sqrt(2)),
        1 / (1 + sp.cbrt(2)),
        sp.GoldenRatio,
        sp.AlgebraicNumber(sp.sqrt(2) + 1),
        sp.sqrt(sp.CRootOf(x**3 - x - 1, 0)),
    ],
)
def test_a_number_is_read_as_the_right_root_of_its_minimal_polynomial(number):
    root = as_real_root(number)
    assert sp.Poly(root.coefficients[::-1], x).monic() == sp.minimal_polynomial(number, x, polys=True).monic()
    assert abs(sp.N(to_number(root, {}), 40) - sp.N(number, 40)) < 1e-35


def test_a_real_number_may_be_written_with_complex_ones():
    cubic = AlgebraicSet([x**3 - 3 * x + 1])
    first, *others = (AlgebraicSet([sp.expand(x - root)]) for root in sp.solve(x**3 - 3 * x + 1))
    assert first < cubic
    assert not any(first == other for other in others)


@pytest.mark.parametrize(
    ("number", "words"),
    [(sp.pi, "algebraic"), (sp.cos(1), "algebraic"), (sp.cbrt(-2), "not real"), (sp.root(2, 20000), "limit")],
)
def test_other_numbers_are_refused(number, words):
    with pytest.raises(ValueError, match=words):
        AlgebraicSet([x - number])


@pytest.mark.parametrize(
    "number", [sp.sqrt(2) + sp.sqrt(3), 1 - sp.cbrt(2), -sp.root(3, 5), sp.sqrt(2 - sp.sqrt(2)), (1 - sp.sqrt(5)) / 2]
)
def test_short_radicals_come_back(number):
    assert to_number(as_real_root(number), {}) == number


@pytest.mark.parametrize(
    "factors",
    [
        [x - sp.cbrt(2) * y - sp.sqrt(3), x - sp.cbrt(2) * y + sp.sqrt(3)],
        [x**2 - y + sp.sqrt(2), y - sp.cos(sp.pi / 7)],
    ],
)
def test_components_are_in_the_radicals_that_were_given(factors):
    assert {part.generators for part in AlgebraicSet([sp.expand(sp.prod(factors))]).components()} == {
        (f,) for f in factors
    }


def test_each_coefficient_of_a_component_is_its_own_number():
    lines = AlgebraicSet([x**2 - 2 * z**2, y**2 - 3 * z**2]).components()
    assert {f for line in lines for f in line.generators} == {
        v + sign * sp.sqrt(k) * z for v, k in ((x, 2), (y, 3)) for sign in (1, -1)
    }


def test_the_trigonometric_roots_of_a_cubic_are_its_points():
    cubic = x**3 - 4 * x + 1
    roots = {as_real_root(root) for root in sp.roots(cubic, trig=True)}
    assert roots == {as_real_root(point) for (point,) in AlgebraicSet([cubic]).points()}
    assert as_real_root(sp.sin(sp.atan(2) / 2)) == as_real_root(sp.sqrt((1 - 1 / sp.sqrt(5)) / 2))
