import numpy as np
import pytest

from algset.polynomials.sparse import SparsePolynomial, SparseSystem


def polynomial(*terms):
    return SparsePolynomial(np.array([term[1:] for term in terms]), np.array([term[0] for term in terms], float))


def test_values_and_gradients_agree_with_the_formula_at_zeros_too():
    points = np.random.default_rng(0).integers(-2, 3, (60, 3)).astype(float)
    x, _, z = points.T
    cubic = polynomial((3, 2, 0, 1), (-5, 0, 0, 1), (0.5, 1, 0, 0))
    assert cubic(points) == pytest.approx(3 * x**2 * z - 5 * z + x / 2)
    assert cubic.gradients(points) == pytest.approx(np.c_[6 * x * z + 0.5, 0 * x, 3 * x**2 - 5])


def test_the_distance_from_a_circle_is_the_difference_of_radii():
    points = np.random.default_rng(0).normal([1, 1], 0.2, (50, 2))
    circle = SparseSystem((polynomial((1, 2, 0), (1, 0, 2), (-2, 0, 0)),), 1)
    assert circle.descend(points).distances == pytest.approx(np.abs(np.hypot(*points.T) - np.sqrt(2)), abs=1e-6)


def test_distances_in_deviations_survive_terms_beyond_the_range_of_floats():
    law = SparseSystem((polynomial((1, 8, 0), (-1e100, 0, 5)),), 1)
    projection = law.descend(np.array([[1.03e50, 1e60]]), deviations=lambda rows: rows * [0.01, 0])
    assert projection.distances == pytest.approx(3, rel=1e-3)
    assert projection.feet[0] == pytest.approx([1e50, 1e60])


def test_three_quadrics_of_rank_two_project_onto_the_twisted_cubic():
    quadrics = [((1, 2, 0, 0), (-1, 0, 1, 0)), ((1, 1, 1, 0), (-1, 0, 0, 1)), ((1, 0, 2, 0), (-1, 1, 0, 1))]
    curve = SparseSystem(tuple(polynomial(*terms) for terms in quadrics), 2)
    t = np.linspace(-1, 1, 20)
    feet = curve.descend(np.random.default_rng(0).normal(np.c_[t, t**2, t**3], 0.01)).feet
    assert curve.kind == (1, (2, 2, 2))
    assert np.abs(curve.values(feet)).max() < 1e-7


def test_a_point_that_reaches_no_zero_is_infinitely_far():
    empty = SparseSystem((polynomial((1, 2, 0), (1, 0, 2), (1, 0, 0)),), 1)
    assert empty.descend(np.array([[0.3, 0.2]])).distances == np.inf
