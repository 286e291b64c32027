"""Clouds on which a greedy search goes astray."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import ortho_group

import algset
from algset.mixture.component import Component


def circle(rng, count, centre=(0, 0), radius=1.0):
    angles = rng.uniform(0, 2 * np.pi, count)
    return radius * np.c_[np.cos(angles), np.sin(angles)] + centre


def segment(rng, count, start, end):
    return np.add(start, np.outer(rng.random(count), np.subtract(end, start)))


def with_clutter(rng, points, count):
    return np.r_[points, rng.uniform(points.min(axis=0), points.max(axis=0), (count, points.shape[1]))]


def degrees(result):
    return sorted(component.degrees for component in result)


def test_a_sparse_circle_is_not_bent_by_the_dense_one_that_it_crosses():
    rng = np.random.default_rng(2)
    points = rng.normal(np.r_[circle(rng, 1500), circle(rng, 50, (1.2, 0.2), 0.7)], 0.03)
    dense, sparse = algset.decompose(points, 4)
    assert (dense.shape.radius, sparse.shape.radius) == pytest.approx((1, 0.7), abs=0.03)


@pytest.mark.parametrize("seed", [0, 2])
def test_two_lines_in_heavy_noise_are_no_hyperbola(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(np.r_[segment(rng, 150, (-2, 0.5), (2, 1.5)), segment(rng, 150, (-2, -0.5), (2, -1.5))], 0.1)
    assert degrees(algset.decompose(points, 2)) == [(1,), (1,)]


@pytest.mark.parametrize("seed", range(3))
def test_the_tails_of_heavy_noise_are_no_outliers(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(np.r_[circle(rng, 200), circle(rng, 200, (1, 0))], 0.1)
    assert algset.decompose(points, 2).outliers == 0


def test_a_secant_is_cut_off_a_twisted_cubic():
    rng = np.random.default_rng(0)
    t = rng.uniform(-1.3, 1.3, 250)
    points = rng.normal(np.r_[np.c_[t, t**2, t**3], segment(rng, 150, (-1.5, 1, -1.5), (1.5, 1, 1.5))], 0.03)
    assert degrees(algset.decompose(points, 4)) == [(1, 1), (2, 2, 2)]


def test_no_equation_is_given_up_to_take_in_an_outlier():
    rng = np.random.default_rng(4)
    turns = ortho_group.rvs(3, 400, random_state=rng)
    rotations = (turns * np.linalg.det(turns)[:, None, None]).reshape(-1, 9)
    assert degrees(algset.decompose(with_clutter(rng, rng.normal(rotations, 0.01), 100), 2)) == [(2,) * 20]


def test_a_line_is_not_the_cubes_of_its_equations():
    data = algset.datasets.random_union(noise=0.001, random_state=1125)
    assert degrees(algset.decompose(data.points)) == sorted(data.degrees)


def directions(rng, count, columns):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def rank_one(rng, count, columns):
    return np.einsum("pi,pj->pij", directions(rng, count, 2), rng.normal(size=(count, columns))).reshape(count, -1)


@pytest.mark.parametrize("degree", [2, 4])
def test_level_sets_in_six_columns_are_not_the_set_that_they_lie_on(rng, degree):
    """A heavy top: a unit vector, and a momentum with one of three components along it."""
    up, momentum = directions(rng, 1500, 3), rng.normal(size=(1500, 3))
    momentum += (np.repeat([-0.5, 0.1, 0.6], 500) - np.sum(up * momentum, axis=1))[:, None] * up
    result = algset.decompose(np.c_[up, momentum], degree)
    assert [(each.dimension, each.degrees, each.count) for each in result] == [(4, (2, 2), 500)] * 3


def test_noisy_adjacent_minors_are_split_into_their_components(rng):
    points = np.r_[rank_one(rng, 400, 3), rng.normal(size=(400, 6)) * [1, 0, 1, 1, 0, 1]]
    assert degrees(algset.decompose(rng.normal(points, 0.0007), 2)) == [(1, 1), (2, 2, 2)]


def test_a_complete_intersection_keeps_the_points_near_its_singular_ones(rng):
    turns = ortho_group.rvs(3, 1000, random_state=rng)
    nilpotent = turns @ np.triu(rng.normal(size=(1000, 3, 3)), 1) @ turns.transpose(0, 2, 1)
    (found,) = algset.decompose(rng.normal(nilpotent.reshape(-1, 9), 0.0005), 3)
    assert found.degrees == (1, 2, 3)
    assert found.count > 975
    assert found.noise == pytest.approx(0.0005, rel=0.1)


def test_the_exact_faces_of_a_ring_are_found_though_a_quartic_is_close_to_all(rng):
    corners = [(20, 12.6), (20, 14.5), (21.5, 16), (28.5, 16), (30, 14.5), (30, 1.5), (28.5, 0), (21.5, 0), (20, 1.5)]
    edges = pairwise(np.array([*corners, (20, 3.4)]))
    profile = [segment(rng, int(110 * np.linalg.norm(end - start)), start, end) for start, end in edges]
    angles = rng.uniform(-1.16, 1.16, 1150)
    profile = np.vstack([*profile, (18, 8) + 5 * np.c_[np.cos(angles), np.sin(angles)]])
    points = np.c_[profile[:, :1] * directions(rng, len(profile), 2), profile[:, 1]].astype(np.float32)
    kinds = sorted(each.shape.kind for each in algset.decompose(points))
    assert kinds == ["cone"] * 4 + ["cylinder"] * 2 + ["plane"] * 2 + ["torus"]


def test_the_answer_does_not_depend_on_where_components_lie_in_memory(rng, monkeypatch):
    circles = [circle(rng, 120, centre, 0.7) for centre in np.indices((3, 3)).reshape(2, -1).T]
    points, results = with_clutter(rng, rng.normal(np.vstack(circles), 0.015), 100), []
    for salt in range(3):
        monkeypatch.setattr(Component, "__hash__", lambda self, salt=salt: hash((salt, id(self))))
        result = algset.decompose(points, 2)
        results.append([result.labels.tolist(), [each.evidence for each in result]])
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "curve",
    [
        lambda t: np.c_[2 * np.cos(t) + np.cos(2 * t), 2 * np.sin(t) - np.sin(2 * t)] / 2,
        lambda t: (1 - np.cos(t))[:, None] * np.c_[np.cos(t), np.sin(t)],
        lambda t: np.c_[np.cos(t), np.sin(t) * (1 - np.cos(t)) / 2],
    ],
    ids=["deltoid", "cardioid", "teardrop"],
)
def test_a_quartic_with_cusps_is_not_its_arcs(curve, seed):
    rng = np.random.default_rng(seed)
    points = np.r_[curve(rng.uniform(0, 2 * np.pi, 600)), circle(rng, 200, (-0.5, 0.4), 0.6)]
    assert degrees(algset.decompose(rng.normal(points, 0.008))) == [(2,), (4,)]


def test_one_line_with_two_noise_levels_and_a_gap_is_one_component(rng):
    near, far = segment(rng, 600, (0, 0), (1, 0.5)), segment(rng, 600, (2, 1), (3, 1.5))
    assert degrees(algset.decompose(np.r_[rng.normal(near, 0.004), rng.normal(far, 0.008)], 2)) == [(1,)]


def test_a_set_with_many_terms_is_found_after_the_cheap_ones_have_failed(rng):
    matrices = rng.normal(size=(1500, 3, 2)) @ rng.normal(size=(1500, 2, 3))
    assert degrees(algset.decompose(rng.normal(matrices.reshape(-1, 9), 1e-4), 3)) == [(3,)]
