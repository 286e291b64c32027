import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from sympy.abc import x, y, z

from algset import AlgebraicSet, BudgetExceeded, union_erm
from algset.exact.budget import limit
from algset.learn.cover import best_cover


def plane_sets(*polynomials):
    return [AlgebraicSet([f], (x, y)) for f in polynomials]


def grid(size):
    return plane_sets(*(x - i for i in range(size)), *(y - i for i in range(size)))


def test_the_union_is_the_best_of_all_and_has_no_idle_set():
    curves = [x, y, x - 1, y - 2, x - y, x + y - 2, x * y - 2, y - x**2, x**2 + y**2 - 5, x - 7]
    sets, rng = plane_sets(*curves), np.random.default_rng(1)
    picks = np.array(list(product([0, 1], repeat=len(curves))))
    for count in (1, 3, 10, 30, 90) * 5:
        points, labels = rng.integers(-1, 4, (count, 2)), rng.choice([-1, 1], count)
        on = np.array(sp.lambdify((x, y), curves)(*points.T)) == 0
        errors = ((picks @ on > 0) != (labels > 0)).sum(axis=1)
        union = union_erm(sets, points, labels)
        assert union.errors == np.sum(union.predict(points) != labels) == errors.min()
        smaller = ~np.delete(picks, list(union.chosen), axis=1).any(axis=1) & (picks.sum(axis=1) < len(union.chosen))
        assert np.all(errors[smaller] > union.errors)


def test_a_crossing_overrules_the_majority():
    """Both axes have a positive majority, but the origin needs only one of them."""
    union = union_erm(plane_sets(x, y), [(0, 0)] * 3 + [(0, 1)] * 2 + [(1, 0)], [1, 1, 1, -1, -1, -1])
    assert (union.chosen, union.errors) == ((1,), 1)


def test_two_hundred_coupled_sets_are_recovered():
    rng = np.random.default_rng(0)
    truth, points = rng.random(200) < 0.3, rng.integers(0, 100, (1500, 2))
    labels = np.where(truth[points[:, 0]] | truth[100 + points[:, 1]], 1, -1)
    assert union_erm(grid(100), points, labels).chosen == tuple(np.flatnonzero(truth))


def test_an_unproved_minimum_is_not_returned():
    rng = np.random.default_rng(0)
    with pytest.raises(BudgetExceeded, match="budget="):
        union_erm(grid(20), rng.integers(0, 20, (300, 2)), rng.choice([-1, 1], 300), budget=0)


def test_the_integer_program_runs_in_a_process_that_the_budget_ends():
    rng = np.random.default_rng(0)
    with pytest.raises(BudgetExceeded, match="Contradictory labels"), limit(1):
        best_cover(rng.random((3000, 300)) < 0.01, rng.choice([-1.0, 1.0], 3000))


def test_a_fractional_relaxation_is_no_answer(monkeypatch):
    """Half of each of three sets would cover all three crossings. The child process copes with a Path in sys.path."""
    monkeypatch.setattr(sys, "path", [*sys.path, Path("folder")])
    on = np.array([[1, 1, 0], [0, 1, 1], [1, 0, 1]] * 3 + [[1, 0, 0], [0, 1, 0], [0, 0, 1]] * 2, dtype=bool)
    assert best_cover(on, np.repeat([1.0, -1.0], [9, 6])).sum() == 2


def test_membership_is_exact():
    on, off = (Fraction(3, 5), Fraction(4, 5)), (Fraction(3, 5), Fraction(4, 5) + Fraction(1, 10**40))
    assert union_erm(plane_sets(x**2 + y**2 - 1), [on], [1]).predict([on, off]).tolist() == [1, -1]


def test_irrational_sets_hold_their_rational_points():
    union = union_erm(plane_sets(x - 1 - sp.sqrt(2) * y, x), [(1, 0), (0, 1)], [1, -1])
    assert union.predict([(1, 0), (1, 1)]).tolist() == [1, -1]


def test_the_union_is_an_algebraic_set():
    sets = plane_sets(x, y, x**2 + y**2 - 1)
    assert union_erm(sets, [(0, 2), (2, 0), (1, 0)], [1, -1, 1]).algebraic_set == sets[0] | sets[2]
    assert union_erm(sets, [(0, 2)], [-1]).algebraic_set.dimension == -1


def test_a_union_of_space_curves_has_few_generators():
    lines = [AlgebraicSet([x - i, y - i**2], (x, y, z)) for i in range(12)]
    union = union_erm(lines, [(i, i**2, 0) for i in range(12)], [1] * 12).algebraic_set
    assert len(union.generators) < 12
    assert [point in union for point in [(11, 121, 5), (11, 120, 5), (12, 144, 5)]] == [True, False, False]


def test_float_points_need_a_tolerance():
    sets, points = plane_sets(x**2 + y**2 - 1, x), [(0.6, 0.8), (0.0, 3.0)]
    with pytest.raises(TypeError, match="tolerance="):
        union_erm(sets, points, [1, -1])
    assert union_erm(sets, points, [1, -1], tolerance=1e-9).predict([(0.8, 0.6), (0.8, 0.61)]).tolist() == [1, -1]
    assert union_erm(sets, points[1:], [1]).chosen == (1,)


def test_columns_are_matched_by_name():
    assert union_erm(plane_sets(x, y), pd.DataFrame({"y": [5], "x": [0]}), [1]).chosen == (0,)


@pytest.mark.parametrize(
    ("sets", "points", "labels", "cause"),
    [
        (plane_sets(x), [(0, 0), (1, 1)], [1], "2 labelled points"),
        (plane_sets(x), [(0, 0), (1, 1)], [0, 1], "-1 or \\+1"),
        (plane_sets(x), [(0, 0)], [None], "-1 or \\+1"),
        (plane_sets(x), [], [], "no labelled points"),
        (plane_sets(x), [(0, 0, 0)], [1], "3 coordinates"),
        ([], [(0, 0)], [1], "no sets"),
        ([x], [(0, 0)], [1], "AlgebraicSets or fitted sets"),
        ([AlgebraicSet([x]), AlgebraicSet([y])], [(0,)], [1], "different variables"),
    ],
)
def test_bad_input_is_named(sets, points, labels, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        union_erm(sets, points, labels)
