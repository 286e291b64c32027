from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest
import sympy as sp
from scipy.stats import chisquare, kstest
from sklearn.neighbors import KNeighborsClassifier

from algset import union_erm
from algset.theory import HardFamily, label_count, lower_bound, supervised_errors


def points_in(family, seed=0):
    offsets = np.random.default_rng(seed).integers(-7, 8, (family.balls, 2)).astype(object)
    return np.array(family.centres) + offsets * family.radius / 10


@pytest.mark.parametrize("balls", [2, 9, 128, 512])
def test_the_balls_are_disjoint_and_off_the_axis(balls):
    family = HardFamily(balls)
    assert all(right[0] - left[0] > 2 * family.radius for left, right in pairwise(family.centres))
    assert all(height > family.radius for _, height in family.centres)


def test_two_curves_realise_every_labelling():
    family = HardFamily(5)
    points = points_in(family)
    for labels in product([-1, 1], repeat=5):
        omega = family.coefficients(points, labels)
        assert [sum(c * x**k for k, c in enumerate(omega)) / height for x, height in points] == list(labels)


def test_the_jacobian_equals_differentiation():
    family, labels = HardFamily(3), [1, -1, 1]
    points, (xs, heights) = points_in(family), (sp.symbols("a:3"), sp.symbols("b:3"))
    omega = sp.Matrix(3, 3, lambda i, k: xs[i] ** k).LUsolve(sp.diag(*labels) * sp.Matrix(heights))
    derivative = omega.jacobian([*xs, *heights]).subs(dict(zip([*xs, *heights], points.T.ravel(), strict=True)))
    assert family.jacobian_squared(points, labels) == (derivative * derivative.T).det()


@pytest.mark.parametrize("balls", [2, 4, 6])
def test_the_jacobian_varies_by_less_than_two_over_the_labellings(balls):
    family = HardFamily(balls)
    squares = [family.jacobian_squared(points_in(family), labels) for labels in product([-1, 1], repeat=balls)]
    assert 1 < max(squares) / min(squares) < 4


@pytest.mark.parametrize("balls", [2, 16, 128, 512])
def test_no_labelling_has_a_slope_above_the_bound(balls):
    """The steepest p′ at a node is the 1-norm of its row of the differentiation matrix, times the greatest height."""
    family = HardFamily(balls)
    nodes = points_in(family)[:, 0].astype(float)
    gaps = nodes[:, None] - nodes + np.eye(balls)
    logs = np.log(np.abs(gaps)).sum(axis=1)
    rows = (np.exp(logs[:, None] - logs) / np.abs(gaps)).sum(axis=1) - 1 + np.abs((1 / gaps).sum(axis=1) - 1)
    assert rows.max() * 3 * family.radius < balls**-0.5


@pytest.mark.parametrize("balls", [3, 128])
def test_a_sample_lies_exactly_on_the_curve_and_in_the_ball_of_its_label(balls):
    family = HardFamily(balls)
    member = family.member()
    for point, label in zip(*member.sample(10), strict=True):
        (ball,) = np.flatnonzero(((np.array(family.centres) - point) ** 2).sum(axis=1) <= family.radius**2)
        assert member.labels[ball] == label
        assert [point in curve for curve in member.curves] == [label == 1, label == -1]


def test_a_member_is_the_value_of_f_at_its_own_points():
    family = HardFamily(4)
    member = family.member([1, 1, -1, 1])
    points = member.sample(40)[0]
    one_each = [next(p for p in points if abs(p[0] - x) <= family.radius) for x, _ in family.centres]
    assert family.coefficients(one_each, member.labels) == member.coefficients
    assert [curve.irreducibility().status for curve in member.curves] == ["irreducible"] * 2


def test_the_distribution_is_uniform_over_balls_and_along_each_arc():
    family = HardFamily(4)
    abscissas = family.member().sample(2000)[0][:, 0].astype(float)
    balls = np.abs(abscissas[:, None] - np.array(family.centres, float)[:, 0]).argmin(axis=1)
    assert chisquare(np.bincount(balls)).pvalue > 0.01
    arc = abscissas[balls == 0]
    assert kstest(arc, "uniform", (arc.min(), np.ptp(arc))).pvalue > 0.01


@pytest.mark.parametrize("balls", [8, 32])
def test_supervised_error_stays_above_the_lower_bound(balls):
    def error(labels):
        return supervised_errors(KNeighborsClassifier(1), balls, labels, trials=20, tests=30).mean()

    assert error(3) > lower_bound(balls, 3) > error(5 * balls)


@pytest.mark.parametrize("balls", [8, 128])
def test_the_union_erm_needs_no_more_labels_as_the_family_grows(balls):
    member = HardFamily(balls).member()
    union = union_erm(member.curves, *member.sample(label_count(2, 0.2, 0.1), 1))
    points, labels = member.sample(20, 2)
    assert union.predict(points).tolist() == labels.tolist()


def test_bad_input_is_named():
    family = HardFamily(2)
    with pytest.raises(ValueError, match="one in each ball"):
        family.coefficients([(0, 0), (Fraction(1, 2), 1)], [1, 1])
    with pytest.raises(ValueError, match="-1 or \\+1"):
        family.member([0, 1])
    with pytest.raises(ValueError, match="at most 512"):
        HardFamily(10**6)
