"""Distances to zero sets, against closed forms and against dense samples of parametrised curves."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from scipy.spatial import KDTree
from scipy.stats import ortho_group
from sympy.abc import x, y, z

from algset.polynomials.monomials import monomials
from algset.polynomials.nearest import project, sample
from algset.polynomials.system import Frame, System

T = np.linspace(-1.6, 1.6, 200_001)
CURVES = {
    "node": ([y**2 - x**2 * (x + 1)], [T**2 - 1, T**3 - T]),
    "cusp": ([y**2 - x**3], [T**2, T**3]),
    "tacnode": ([y**2 - x**4], [np.r_[T, T], np.r_[T**2, -(T**2)]]),
    "triple point": (
        [(x**2 + y**2) ** 2 - x**3 + 3 * x * y**2],
        [np.cos(3 * T) * np.cos(T), np.cos(3 * T) * np.sin(T)],
    ),
    "twisted cubic": ([y - x**2, z - x * y, x * z - y**2], [T, T**2, T**3]),
}


def system(equations, columns, rank=1):
    polys = [sp.Poly(f, (x, y, z)[:columns]) for f in equations]
    degrees = tuple(f.total_degree() for f in polys)
    exponents = monomials(columns, max(degrees)).exponents.tolist()
    coefficients = np.array([[float(f.nth(*powers)) for f in polys] for powers in exponents])
    return System(Frame(np.zeros(columns), np.eye(columns), np.ones(columns)), coefficients, degrees, rank)


def curve(name):
    equations, columns = CURVES[name]
    return system(equations, len(columns), len(columns) - 1), np.transpose(columns)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("spread", [0.02, 0.3])
def test_distances_near_a_singular_point_are_true(name, spread):
    zeros, dense = curve(name)
    points = np.random.default_rng(0).normal(0, spread, (300, dense.shape[1]))
    feet, distances, _ = project(zeros, points, dense[::200])
    assert distances == pytest.approx(KDTree(dense).query(points)[0], abs=spread / 100, rel=0.02)
    assert np.linalg.norm(points - feet, axis=1) == pytest.approx(distances, abs=1e-9)
    assert np.abs(zeros.values(feet)).max() < 1e-7


@pytest.mark.parametrize("name", CURVES)
def test_the_singular_point_is_on_its_set(name):
    zeros, dense = curve(name)
    assert zeros.descend(np.zeros((1, dense.shape[1]))).distances.tolist() == [0]


def test_the_distance_to_a_cone_is_true_up_to_its_apex():
    points = np.random.default_rng(0).normal(size=(300, 3)) * np.logspace(-6, 0, 300)[:, None]
    expected = np.abs(np.hypot(points[:, 0], points[:, 1]) - np.abs(points[:, 2])) / np.sqrt(2)
    found = system([x**2 + y**2 - z**2], 3).descend(points, tolerance=1e-8).distances
    assert found == pytest.approx(expected, rel=1e-5)


def test_the_distance_to_a_torus_is_true_from_near_and_far():
    rng, torus = np.random.default_rng(0), system([(x**2 + y**2 + z**2 + 8) ** 2 - 36 * (x**2 + y**2)], 3)
    u, v = rng.uniform(0, 2 * np.pi, (2, 500))
    anchors = np.c_[(3 + np.cos(v)) * np.cos(u), (3 + np.cos(v)) * np.sin(u), np.sin(v)]
    points = rng.normal(size=(300, 3)) * np.logspace(0, 3, 300)[:, None]
    expected = np.abs(np.hypot(np.hypot(points[:, 0], points[:, 1]) - 3, points[:, 2]) - 1)
    assert project(torus, points, anchors).distances == pytest.approx(expected, rel=1e-4)


def test_an_anchor_rescues_a_point_without_a_gradient():
    circle, centre = system([x**2 + y**2 - 1], 2), np.zeros((1, 2))
    assert circle.descend(centre).distances.tolist() == [np.inf]
    assert project(circle, centre, np.array([[0.6, 0.8]])).distances == pytest.approx(1)


def test_a_set_without_real_points_is_infinitely_far():
    points = np.random.default_rng(0).normal(size=(20, 2))
    assert np.isinf(system([x**2 + y**2 + 1], 2).descend(points).distances).all()


def test_a_circle_in_a_far_tilted_frame_keeps_its_distances():
    rng, axes = np.random.default_rng(0), ortho_group.rvs(4, random_state=0)
    frame = Frame(np.full(4, 1e8), axes[:, :2], np.array([2.0, 1.0]))
    circle, local = replace(system([4 * x**2 + y**2 - 9], 2), frame=frame), rng.normal(size=(50, 4))
    expected = np.hypot(np.hypot(*local.T[:2]) - 3, np.hypot(*local.T[2:]))
    assert circle.kind == (1, (1, 1, 2))
    assert circle.descend(local @ axes.T + 1e8, tolerance=1e-8).distances == pytest.approx(expected, abs=1e-6)


def test_a_change_of_frame_keeps_the_values_and_turns_the_gradients():
    rng, axes, cubic = np.random.default_rng(0), ortho_group.rvs(3, random_state=0), curve("twisted cubic")[0]
    moved, points = cubic.moved_to(Frame(rng.normal(size=3), axes, np.array([3, 1, 0.2]))), rng.normal(size=(9, 3))
    assert moved.values(points) == pytest.approx(cubic.values(points))
    assert moved.jacobians(points) == pytest.approx(cubic.jacobians(points) @ axes)


def test_samples_are_new_points_of_the_set_near_the_anchors():
    node, dense = curve("node")
    points = sample(node, dense[::2000], 200, np.random.default_rng(0))
    gaps = KDTree(dense[::2000]).query(points)[0]
    assert np.abs(node.values(points)).max() < 1e-7
    assert np.median(gaps) > 1e-3
    assert gaps.max() < 0.5


@pytest.mark.parametrize("name", ["node", "cusp", "triple point"])
@pytest.mark.parametrize("noise", [0, 1e-3, 0.05])
def test_the_descent_in_blocks_agrees_with_that_of_single_points(name, noise):
    zeros, dense = curve(name)
    points = np.random.default_rng(0).normal(dense[::199], noise)
    in_blocks, singly = zeros.descend(points), zeros.descend(points, starts=points)
    assert np.mean(np.isclose(in_blocks.distances, singly.distances, rtol=0.03, atol=1e-9)) > 0.99
    assert np.median(np.abs(zeros.values(in_blocks.feet))) < 1e-2 * noise + 1e-12
