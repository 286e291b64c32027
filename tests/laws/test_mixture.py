import numpy as np
import pytest

from algset.data.column_noise import ColumnNoise
from algset.laws.mixture import find_laws


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def terms(law):
    return set(map(tuple, law.polynomial.exponents.tolist()))


def only_law(mixture):
    (component,) = mixture.components
    (law,) = component.laws
    return law


def test_a_rational_law_is_found_beside_an_unrelated_column(rng):
    a, b, other = rng.uniform(1, 5, (3, 300))
    law = only_law(find_laws(np.c_[a, b, other, a * b / (a + b)] * rng.normal(1, 1e-3, (300, 4)), 6, rng))
    assert terms(law) == {(1, 1, 0, 0), (1, 0, 0, 1), (0, 1, 0, 1)}


def test_a_square_root_is_found_in_single_precision_across_sixty_decades(rng):
    a, b = 10 ** rng.uniform(-1, 1, (2, 300))
    points = np.c_[a * 1e-30, b * 1e30, np.hypot(a, b)].astype(np.float32).astype(float)
    assert terms(only_law(find_laws(points, 8, rng))) == {(2, 0, 0), (0, 2, 0), (0, 0, 2)}


def test_wrong_rows_go_to_the_background(rng):
    a, b = rng.uniform(1, 5, (2, 400))
    y = rng.normal(a * b**2, 0.01)
    y[:100] = rng.permutation(y)[:100]
    mixture = find_laws(np.c_[a, b, y], 4, rng)
    assert terms(only_law(mixture)) == {(1, 2, 0), (0, 0, 1)}
    assert np.mean(mixture.memberships.argmax(axis=1) == (np.arange(400) < 100)) > 0.98


def test_three_rates_are_three_components_and_not_their_product(rng):
    price, quantity = rng.lognormal(2, 1, 600).round(2), rng.integers(1, 9, 600)
    total = (price * quantity * rng.choice([1.0, 1.1, 1.25], 600)).round(2)
    laws = [law for own in find_laws(np.c_[price, quantity, total], 6, rng).components for law in own.laws]
    rates = sorted(-law.polynomial.coefficients[0] / law.polynomial.coefficients[1] for law in laws)
    assert rates == pytest.approx([1.0, 1.1, 1.25], abs=1e-3)


def test_a_shared_value_is_a_component_where_its_rows_obey_no_law(rng):
    a, b = rng.uniform(1, 5, (2, 400))
    components = find_laws(np.c_[a, b, np.maximum(a * a - b * b, 0)], 2, rng).components
    assert sorted(len(component.laws[0].polynomial) for component in components) == [1, 3]


def test_a_law_cut_off_at_zero_is_not_merged_with_the_zeros(rng):
    a, b, c = rng.uniform(1, 5, (3, 500))
    components = find_laws(np.c_[a, b, c, np.maximum(a * b - 3 * c, 0).round(3)], 4, rng).components
    assert sorted(len(component.laws[0].polynomial) for component in components) == [1, 3]


def test_a_loose_equation_does_not_blur_an_exact_one(rng):
    a, b, c = rng.uniform(1, 5, (3, 300))
    (component,) = find_laws(np.c_[a, b, c, a * b, c / a * rng.normal(1, 0.02, 300)], 4, rng).components
    exact, loose = component.laws
    assert (terms(exact), exact.is_exact) == ({(1, 1, 0, 0, 0), (0, 0, 0, 1, 0)}, True)
    assert (terms(loose), loose.is_exact) == ({(1, 0, 0, 0, 1), (0, 0, 1, 0, 0)}, False)


def test_independent_columns_with_popular_values_have_no_law(rng):
    points = rng.lognormal(1, 1, (500, 4)).round(2) * (rng.random((500, 4)) < [0.05, 0.1, 0.6, 1])
    assert find_laws(points, 4, rng).components == ()


def test_standard_errors_match_the_scatter_of_repeated_samples(rng):
    scores = []
    for _ in range(20):
        x = rng.uniform(1, 9, 100)
        law = only_law(find_laws(np.c_[x, rng.normal(3 * x**2, 0.5)], 2, rng, effort=0.1))
        coefficients = law.polynomial.coefficients
        scores.append(np.log(-coefficients[0] / coefficients[1] / 3) / np.sqrt(np.trace(law.covariance)))
    assert 0.6 < np.sqrt(np.mean(np.square(scores))) < 1.5


def test_declared_noise_is_kept(rng):
    x = 10 ** rng.uniform(0, 3, 200)
    declared = ColumnNoise(np.zeros(2), np.zeros(2), np.array([0, 0.01]))
    law = only_law(find_laws(np.c_[x, 3 * x * rng.normal(1, 0.01, 200)], 4, rng, noise=declared))
    assert law.noise.relative == pytest.approx([0, 0.01], abs=1e-9)


def test_a_polynomial_near_an_exponential_is_marked_approximate(rng):
    x = rng.uniform(1, 5, 200)
    (component,) = find_laws(np.c_[x, np.exp(x)], 2, rng).components
    assert component.approximate
