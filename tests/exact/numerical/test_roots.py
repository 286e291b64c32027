import random
from itertools import combinations_with_replacement

import numpy as np
import pytest
import sympy as sp
from flint import acb
from sympy.abc import w, x, y, z

from algset import BudgetExceeded, Ideal
from algset.exact.numerical import roots
from algset.exact.numerical.krawczyk import KrawczykTest
from algset.exact.precision import working_precision

VARIABLES = (w, x, y, z)
GAP = sp.Rational(1, 10**30)


def dense(variables, degree=2, seed=0):
    rng, words = random.Random(seed), list(combinations_with_replacement([1, *variables], degree))
    return [sp.Add(*(rng.randint(-99, 99) * sp.Mul(*word) for word in words)) for _ in variables]


def changed(change):
    return [f.xreplace(change) for f in dense(VARIABLES)]


def through(point):
    return [f - f.subs(dict(zip(VARIABLES, point, strict=True))) for f in dense(VARIABLES)]


def in_order(zeros):
    return np.array(sorted(zeros, key=lambda zero: [(z.real, z.imag) for z in zero]))


@pytest.mark.parametrize(
    "system",
    [
        dense(VARIABLES),
        dense((x, y), 5),
        changed({x: 10**30 * x, y: y / 10**20}),
        changed({v: v - 10**9 * k for k, v in enumerate(VARIABLES, 1)}),
        through((0, 0, 0, 0)),
        through((1, 0, GAP, 2)),
        [v**2 - k for k, v in zip((-1, 2, -3, 4), VARIABLES, strict=True)],
        [x**4 + y**4 + x * y - 3, x**4 + y**4 + x**3 - 2 * y**3 + y + 1],
    ],
    ids=[
        "quadrics",
        "quintics",
        "unlike units",
        "far",
        "origin",
        "tiny coordinate",
        "real coordinates",
        "some at infinity",
    ],
)
def test_the_roots_are_those_of_exact_algebra(system):
    ideal = Ideal(system)
    found, expected = in_order(roots.certified_roots(ideal._ideal)), in_order(ideal._roots_of_primes())
    np.testing.assert_allclose(found.real, expected.real, rtol=1e-15)
    np.testing.assert_allclose(found.imag, expected.imag, rtol=1e-15)


def test_dense_quadrics_need_no_groebner_basis():
    variables = sp.symbols("x:7")
    ideal = Ideal(dense(variables), variables)
    assert len(np.unique(ideal.roots(), axis=0)) == 128
    assert "basis" not in vars(ideal._ideal)


@pytest.mark.parametrize(("constant", "count", "real"), [(0, 8, 8), (GAP, 16, 16), (-GAP, 16, 0)])
def test_double_and_nearly_double_roots_are_counted_rightly(constant, count, real):
    found = Ideal([w**2 - constant, (x - w) ** 2 - 2, (y + w) ** 2 - 3, z**2 - 5]).roots()
    assert (len(found), (found.imag == 0).all(axis=1).sum()) == (count, real)


def test_a_curve_beside_isolated_roots_is_noticed():
    f, g = dense((x, y), 3)
    with pytest.raises(ValueError, match="dimension 1"):
        Ideal([f * (x + 2 * y - 1), g * (x + 2 * y - 1)]).roots()


@pytest.mark.parametrize("spoil", [lambda found: found[1:], lambda found: found[[1, *range(1, 16)]]])
def test_a_lost_or_repeated_root_does_not_pass(monkeypatch, spoil):
    approximate = roots.approximate_roots
    monkeypatch.setattr(roots, "approximate_roots", lambda system: spoil(approximate(system)))
    ideal = Ideal(dense(VARIABLES))
    assert roots.certified_roots(ideal._ideal) is None
    assert len(np.unique(ideal.roots(), axis=0)) == 16


@pytest.mark.parametrize(
    ("first", "start", "proved"), [(x**2 - 2, 1.41421, True), (x**2 + GAP, 1e-9, False), (x**2, 1e-9, False)]
)
def test_krawczyks_test_proves_simple_roots_only(first, start, proved):
    test = KrawczykTest(Ideal([first, y - 1])._ideal.generators)
    with working_precision(128):
        enclosure = test([acb(start), acb(1)])
    assert (enclosure.proved, enclosure.real) == (proved, proved)


def test_the_budget_holds():
    with pytest.raises(BudgetExceeded):
        Ideal(dense(sp.symbols("x:13"))).roots(budget=0.2)
