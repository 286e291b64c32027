import numpy as np
import pytest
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
