import numpy as np
import pytest
from sklearn.preprocessing import PolynomialFeatures

from algset.polynomials.monomials import monomial_count, monomials

SIZES = pytest.mark.parametrize(("variables", "degree"), [(1, 5), (2, 1), (3, 4), (6, 2)])


def gradients(table, points, step=1e-6):
    """The (variables, points, monomials) central differences."""
    return np.array([table(points + h) - table(points - h) for h in step * np.eye(points.shape[1])]) / (2 * step)


@SIZES
def test_the_values_are_those_of_scikit_learn(variables, degree):
    points = np.random.default_rng(0).normal(size=(7, variables))
    peer, table = PolynomialFeatures(degree).fit(points), monomials(variables, degree)
    assert table.exponents.tolist() == peer.powers_.tolist()
    assert table(points) == pytest.approx(peer.transform(points))
    assert len(table) == monomial_count(variables, degree)


@SIZES
def test_derivatives_equal_differences(variables, degree):
    rng, table = np.random.default_rng(0), monomials(variables, degree)
    points, coefficients = rng.normal(size=(7, variables)), rng.normal(size=(len(table), 2))
    found = table.derivatives(coefficients) @ monomials(variables, degree - 1)(points).T
    assert found.transpose(1, 2, 0) == pytest.approx(gradients(table, points) @ coefficients, abs=1e-6)


@SIZES
def test_multiples_are_products_with_one_and_each_variable(variables, degree):
    rng, table, lower = np.random.default_rng(0), monomials(variables, degree), monomials(variables, degree - 1)
    points, coefficients = rng.normal(size=(7, variables)), rng.normal(size=(len(lower), 2))
    products = np.c_[np.ones(7), points][:, :, None] * (lower(points) @ coefficients)[:, None]
    assert table(points) @ table.multiples(coefficients) == pytest.approx(products.reshape(7, -1))


@SIZES
def test_substitution_is_composition_with_an_affine_map(variables, degree):
    rng, table = np.random.default_rng(0), monomials(variables, degree)
    others, forms = rng.normal(size=(7, 2)), rng.normal(size=(variables, 3))
    composed = table(np.c_[np.ones(7), others] @ forms.T)
    assert monomials(2, degree)(others) @ table.substitution(forms) == pytest.approx(composed)


@SIZES
def test_the_moments_of_gradients_follow_from_those_of_a_degree_lower(variables, degree):
    rng, table = np.random.default_rng(0), monomials(variables, degree)
    points, scales = rng.normal(size=(7, variables)), rng.uniform(1, 3, variables)
    lower, slopes = monomials(variables, degree - 1)(points), gradients(table, points) / scales[:, None, None]
    expected = np.einsum("vpa,vpb->ab", slopes, slopes)
    assert table.gradient_moments(lower.T @ lower, scales) == pytest.approx(expected, rel=1e-6, abs=1e-6)
