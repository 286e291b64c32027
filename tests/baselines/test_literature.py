"""The three methods of the literature, each on the data that its source has in mind."""

import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import PolynomialFeatures

from algset import decompose
from algset.baselines import gpca, greedy, ssc
from algset.baselines.subspaces import MOST_POINTS, Kernel, homogeneous, unit_rows
from algset.search import Budget


def flats(dimensions, columns, noise=0.0, each=100):
    rng = np.random.default_rng(0)
    pieces = [rng.normal(size=columns) + rng.normal(size=(each, d)) @ rng.normal(size=(d, columns)) for d in dimensions]
    points = np.vstack(pieces) + noise * rng.normal(size=(each * len(pieces), columns))
    return points - points.mean(axis=0), np.repeat(range(len(pieces)), each)


def agreement(method, points, truth, degree=1, n_components=None):
    labels = method.cluster(points, degree, n_components, np.random.default_rng(0))
    assert set(labels) == set(range(labels.max() + 1))
    return adjusted_rand_score(truth, labels)


@pytest.mark.parametrize("method", [ssc, greedy])
@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("n_components", [3, None])
def test_flats_are_clustered_and_counted(method, noise, n_components):
    assert agreement(method, *flats([6, 7, 8], 30, noise), n_components=n_components) > 0.98


@pytest.mark.parametrize("n_components", [3, None])
def test_gpca_separates_planes(n_components):
    assert agreement(gpca, *flats([2, 2, 2], 3), n_components=n_components) == 1


def test_gpca_separates_mixed_dimensions():
    assert agreement(gpca, *flats([1, 1, 2], 3), n_components=3) == 1


def test_greedy_separates_crossing_circles():
    angles, truth = np.random.default_rng(0).uniform(0, 2 * np.pi, 300), np.arange(300) % 2
    assert agreement(greedy, np.c_[np.cos(angles) + truth - 0.5, np.sin(angles)], truth, degree=2) > 0.95


def test_ssc_runs_at_degree_6_in_40_variables():
    points, truth = flats([2, 2, 2], 40, 0.01)
    assert agreement(ssc, points, truth, degree=6, n_components=3) > 0.98
    assert [found.dimension for found in decompose(points, 6, n_components=3, method="ssc")] == [2, 2, 2]


@pytest.mark.parametrize("method", ["ssc", "greedy", "gpca"])
def test_decompose_copes_with_any_partition(method):
    """Without a count, the clusters of noisy curves are poor. Each set that comes back must still hold points."""
    rng = np.random.default_rng(0)
    angles = np.r_[np.pi / 2, np.pi / 2, rng.uniform(0, 2 * np.pi, 398)]
    points = np.c_[np.cos(angles) + np.arange(400) % 2, np.sin(angles)] + rng.normal(0, 0.01, (400, 2))
    result = decompose(points, 2, method=method)
    assert set(result.labels) - {-1} == set(range(len(result)))


def test_the_kernel_spans_what_the_monomials_span():
    points = flats([2], 2, each=30)[0]
    kernel, features = Kernel.polynomial(points, 3), PolynomialFeatures(3).fit_transform(points)
    gram = np.array([kernel[row] for row in range(30)])
    scaled = features * homogeneous(points)[:, :1] ** 3
    assert np.diag(gram) == pytest.approx(1)
    assert np.linalg.matrix_rank(gram) == np.linalg.matrix_rank(np.c_[gram, scaled]) == 10


def test_the_path_is_that_of_the_lasso():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(60, 12)) * 0.7 ** np.arange(12))
    kernel = Kernel(vectors, 1)
    solutions = [knot for knot in ssc.lasso_path(kernel, 0) if knot.penalty > 1e-3]
    assert np.diff([len(knot.support) for knot in solutions]).min() == -1
    for solution in [*solutions, ssc.two_step_lasso(kernel, 0, 0.05)]:
        peer = Lasso(solution.penalty / 12, fit_intercept=False, tol=1e-12, max_iter=10**6)
        weights = peer.fit(vectors[1:].T, vectors[0]).coef_
        assert np.bincount(solution.support - 1, solution.weights, 59) == pytest.approx(weights, abs=1e-6)
        assert solution.misfit == pytest.approx(np.sum((vectors[0] - weights @ vectors[1:]) ** 2), abs=1e-6)


def test_the_penalty_falls_as_the_root_of_the_dimension():
    def penalty(dimension):
        kernel = Kernel(unit_rows(np.random.default_rng(0).normal(size=(5 * dimension, dimension))), 1)
        return np.median([ssc.two_step_lasso(kernel, row, 0.01).penalty for row in range(20)])

    assert penalty(10) / penalty(40) == pytest.approx(2, rel=0.2)


@pytest.mark.parametrize(
    ("method", "shape", "degree", "cause"),
    [
        (ssc, (MOST_POINTS + 1, 2), 1, "Pass a sample"),
        (greedy, (MOST_POINTS + 1, 2), 1, "Pass a sample"),
        (ssc, (4, 2), 1, "at least 7"),
        (gpca, (100, 40), 6, "9,366,819 monomials"),
        (gpca, (50, 3), 2, "number of points"),
    ],
)
def test_sizes_past_the_limits_are_refused(method, shape, degree, cause):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=cause):
        method.cluster(rng.normal(size=shape), degree, 3, rng)


@pytest.mark.parametrize("method", [ssc, greedy])
@pytest.mark.parametrize("count", [3, 7])
def test_a_handful_of_collinear_points_gets_labels(method, count):
    points = np.outer(np.linspace(-1, 1, count), [1, 2])
    assert len(method.cluster(points, 1, None, np.random.default_rng(0))) == count


@pytest.mark.parametrize("method", [ssc, greedy, gpca])
def test_a_spent_budget_labels_every_point_from_a_small_sample(method, monkeypatch):
    (points, truth), budget, sizes = flats([3, 4], 12, each=3000), Budget.of(0), []
    monkeypatch.setattr(method, "check_counts", lambda count, *_: sizes.append(count))
    labels = method.cluster(points, 1, 2, np.random.default_rng(0), budget)
    assert budget.spent
    assert max(sizes) < 500
    assert adjusted_rand_score(truth, labels) > 0.9


@pytest.mark.parametrize("method", [ssc, greedy, gpca])
def test_an_ample_budget_changes_nothing(method):
    points, budget = flats([1, 2], 6, noise=0.01, each=230)[0], Budget.of(1e6)
    with_budget, without = (method.cluster(points, 1, 2, np.random.default_rng(0), each) for each in (budget, None))
    assert not budget.spent
    assert with_budget.tolist() == without.tolist()
