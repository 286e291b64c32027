import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine, make_circles, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from algset.classification.fallback import Fallback, Sample


def few(truth, each, seed=0):
    rng, codes = np.random.default_rng(seed), np.full(len(truth), -1)
    for code in np.unique(truth):
        codes[rng.choice(np.flatnonzero(truth == code), each, replace=False)] = code
    return codes


def fitted(points, codes):
    sample = Sample.draw(points, codes, np.random.default_rng(0))
    return Fallback.fit(sample, np.zeros((len(sample.rows), 0)), None)


def accuracy(model, points, truth):
    return np.mean(model.predict(points)[0].argmax(axis=1) == truth)


def test_flats_lead_where_classes_are_flat_and_the_graph_where_they_are_curved():
    points, truth = load_iris(return_X_y=True)
    model = fitted(points, few(truth, 1))
    assert model.shares["flats"] > 0.6
    assert accuracy(model, points, truth) > 0.95
    points, truth = make_circles(400, noise=0.05, factor=0.5, random_state=0)
    model = fitted(points, few(truth, 1))
    assert model.shares["flats"] < 0.05
    assert accuracy(model, points, truth) > 0.95


def test_atypical_labels_do_not_swap_two_flats():
    (points, truth), codes = load_iris(return_X_y=True), np.full(150, -1)
    codes[[43, 72, 119]] = 0, 1, 2
    assert accuracy(fitted(points, codes), points, truth) > 0.95


def test_a_column_in_large_units_does_not_drown_the_others():
    points, truth = load_wine(return_X_y=True)
    assert accuracy(fitted(points, few(truth, 2)), points, truth) > 0.9


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e7)])
def test_a_common_unit_and_the_origin_do_not_matter(scale, offset):
    points, truth = make_classification(200, 6, random_state=0)
    plain, moved = (fitted(rows, few(truth, 3)).predict(rows)[0] for rows in (points, scale * points + offset))
    assert moved == pytest.approx(plain, abs=1e-3)


def test_many_labels_teach_a_boundary_that_the_rows_do_not_show():
    points = np.random.default_rng(0).uniform(-1, 1, (1000, 4))
    truth = (points[:, 0] * points[:, 1] > 0).astype(int)
    scores = [accuracy(fitted(points[:600], few(truth[:600], n)), points[600:], truth[600:]) for n in (5, 250)]
    assert scores[1] > max(scores[0] + 0.1, 0.9)


def test_labels_that_are_pure_chance_give_odds_near_even():
    rng = np.random.default_rng(0)
    probabilities, _ = fitted(rng.normal(size=(400, 3)), rng.integers(2, size=400)).predict(rng.normal(size=(200, 3)))
    assert probabilities.max(axis=1).mean() < 0.6


def test_no_label_speaks_for_a_far_row_or_a_cluster_apart():
    points = np.random.default_rng(0).normal(size=(300, 2)) + np.repeat([[0, 0], [9, 0], [0, 50]], 100, axis=0)
    codes = np.full(300, -1)
    codes[[0, 100]] = 0, 1
    support = fitted(points, codes).predict(np.array([[0, 0], [9, 0], [0, 50], [1e300, 0]]))[1]
    assert support == pytest.approx([1, 1, 0, 0], abs=0.01)


@pytest.mark.parametrize("distinct", [1, 2, 4])
def test_repeated_rows_keep_their_labels(distinct):
    points, truth = np.tile(np.eye(4)[:distinct], (50, 1)), np.arange(50 * distinct) % distinct
    assert accuracy(fitted(points, few(truth, 1)), points, truth) == 1


def test_a_sample_of_many_rows_keeps_a_rare_class():
    codes = np.r_[1, np.zeros(20_000, int), np.full(20_000, -1)]
    sample = Sample.draw(np.random.default_rng(0).normal(size=(len(codes), 2)), codes, np.random.default_rng(0))
    assert np.bincount(sample.codes + 1).tolist() == [4000, 4000, 1]
    assert not sample.tested[sample.codes != 0].any()


@pytest.mark.parametrize("counts", [(20, 1), (2, 60)])
def test_the_shares_of_the_labels_are_not_taken_for_those_of_the_classes(counts):
    rng, truth, codes = np.random.default_rng(1), np.repeat([0, 1], 300), np.full(600, -1)
    points = rng.normal(size=(600, 4)) + np.outer(truth, [5, 0, 0, 0])
    codes[: counts[0]], codes[-counts[1] :] = 0, 1
    model = fitted(points, codes)
    assert min(accuracy(model, points[truth == code], code) for code in (0, 1)) > 0.93


def test_labels_drawn_at_random_keep_their_shares():
    rng, truth = np.random.default_rng(0), (np.arange(2000) % 10 == 0).astype(int)
    points = rng.normal(size=(2000, 4)) + np.outer(truth, [3, 0, 0, 0])
    sample = Sample.draw(points, np.where(np.arange(2000) < 200, truth, -1), rng)
    assert sample.shares == pytest.approx([0.9, 0.1], abs=0.04)


def test_clusters_that_are_not_the_classes_do_no_harm():
    """The first column tells the class, with much overlap. Three others hold clusters that say nothing of it."""
    rng, truth, gains = np.random.default_rng(0), np.arange(400) % 2, []
    points = scale(rng.normal(size=(400, 4)) + np.c_[2 * truth, 4 * (rng.random((400, 3)) < 0.4)])
    for seed in range(8):
        codes = few(truth, 5, seed)
        rival = LogisticRegression().fit(points[codes >= 0], codes[codes >= 0])
        gains.append(accuracy(fitted(points, codes), points, truth) - rival.score(points, truth))
    assert np.mean(gains) > -0.03
