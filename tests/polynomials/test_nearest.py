import numpy as np
import pytest
from scipy.spatial import KDTree
from sympy.abc import x, y, z

import algset

DIRECTIONS = np.random.default_rng(0).normal(size=(300, 3))
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
FLAT = DIRECTIONS * [1, 1, 0] / np.linalg.norm(DIRECTIONS[:, :2], axis=1, keepdims=True)
# For each set its equations, and its farthest point in each direction: the foot of a point that is far away in it.
SETS = {
    "sphere": ([x**2 + y**2 + z**2 - 1], DIRECTIONS),
    "circle": ([x**2 + y**2 - 1, z], FLAT),
    "torus": ([(x**2 + y**2 + z**2 + 3) ** 2 - 16 * (x**2 + y**2)], 2 * FLAT + DIRECTIONS),
}


@pytest.mark.parametrize("distance", [1e3, 1e5, 1e8, 1e12, 1e20])
@pytest.mark.parametrize("name", SETS)
def test_a_far_point_is_projected_onto_the_set(name, distance):
    equations, feet = SETS[name]
    exact = algset.AlgebraicSet(equations, (x, y, z))
    points = feet + distance * DIRECTIONS
    for zeros in (exact, algset.fit(exact.sample(500))):
        assert np.abs(zeros.project(points) - feet).max() < 1e-4
        assert zeros.distances(points) == pytest.approx(distance, rel=1e-9)


def test_a_far_point_has_its_foot_far_along_a_cylinder():
    feet = FLAT + DIRECTIONS * [0, 0, 1e8]
    found = algset.AlgebraicSet([x**2 + y**2 - 1], (x, y, z)).project(feet + 1e8 * FLAT)
    assert np.abs(found - feet)[:, :2].max() < 1e-4
    assert np.abs(found - feet)[:, 2].max() < 10


ANGLES = np.linspace(0, 2 * np.pi, 20_001)
ABSCISSAS = np.linspace(-2.15, 2.15, 20_001)
CURVES = {
    "quintic": (np.c_[ABSCISSAS, ABSCISSAS**5 - 5 * ABSCISSAS**3 + 4 * ABSCISSAS], 5),
    "deltoid": (np.c_[2 * np.cos(ANGLES) + np.cos(2 * ANGLES), 2 * np.sin(ANGLES) - np.sin(2 * ANGLES)], 4),
    "lissajous": (np.c_[np.sin(2 * ANGLES), np.sin(3 * ANGLES)], 6),
}


@pytest.mark.parametrize("name", CURVES)
def test_no_point_of_a_curve_is_nearer_than_its_distance(name):
    curve, degree = CURVES[name]
    points = np.random.default_rng(1).uniform(-2.5, 2.5, (1000, 2))
    excess = algset.fit(curve[::20], degree).distances(points) - KDTree(curve).query(points)[0]
    # The tip of a fitted cusp moves by the cube root of the error of the coefficients.
    assert excess.max() < 1e-3


def test_singular_points_are_on_their_sets():
    angles, heights = np.random.default_rng(0).uniform([0, 5], [2 * np.pi, 9], (600, 2)).T
    cos, sin = np.cos(angles), np.sin(angles)
    cone = algset.fit(np.c_[heights * cos, heights * sin, heights], 2)
    assert cone.distances([[0, 0, 0]])[0] < 1e-6
    figure_of_eight = algset.fit(np.c_[sin, 2 * sin * cos])
    assert figure_of_eight.distances([[0, 0]])[0] < 1e-6
    viviani = algset.fit(np.c_[2 * cos**2, 2 * sin * cos, 2 * sin], 2)
    assert viviani.distances([[2, 0, 0]])[0] < 1e-6
