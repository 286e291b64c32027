import numpy as np
import pandas as pd
import pytest

import algset


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("call", [algset.fit, lambda *arguments: algset.decompose(*arguments)[0]])
def test_a_noisy_law_has_its_own_terms_under_a_generous_bound(call, rng):
    frame = pd.DataFrame(rng.uniform(1, 5, (400, 5)), columns=["q", "p", "r", "u", "v"])
    frame["force"] = frame.q * frame.p / frame.r**2 * rng.normal(1, 0.01, 400)
    found = call(frame, 8)
    (equation,) = found.equations
    assert {str(term.as_coeff_Mul()[1]) for term in equation.as_expr().args} == {"force*r**2", "p*q"}
    assert (found.shape, found.notes) == (None, ())


def test_new_rows_are_labelled_by_their_regime(rng):
    density, kelvin = 10 ** rng.uniform(-2, 1, 500), rng.uniform(200, 900, 500)
    pressure = np.where(np.arange(500) < 300, 287, 189) * density * kelvin * rng.normal(1, 0.003, 500)
    result = algset.decompose(np.c_[density, kelvin, pressure])
    assert result.predict([[1, 300, 287 * 300], [1, 300, 189 * 300], [1, 300, 230 * 300]]).tolist() == [0, 1, -1]


@pytest.mark.parametrize("decades", [2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_a_line_with_relative_noise_is_one_component(decades, seed):
    rng = np.random.default_rng(seed)
    x = 10 ** rng.uniform(0, decades, 300)
    (line,) = algset.decompose(np.c_[x, 3 * x * rng.normal(1, 0.01, 300)])
    assert line.degrees == (1,)


def test_a_sphere_at_the_origin_keeps_its_name(rng):
    points = rng.normal(size=(400, 3))
    points = rng.normal(points / np.linalg.norm(points, axis=1, keepdims=True), 0.003)
    assert [component.shape.kind for component in algset.decompose(points)] == ["sphere"]


def test_a_variety_of_binomials_keeps_all_its_generators(rng):
    matrices = rng.normal(size=(200, 2, 1)) * rng.normal(size=(200, 1, 3))
    assert [component.degrees for component in algset.decompose(matrices.reshape(200, 6), 2)] == [(2, 2, 2)]


def printed(fitted):
    return [line.strip() for line in str(fitted).splitlines()[3:]]


@pytest.mark.parametrize("seed", range(3))
def test_rounded_shares_lie_on_one_plane_and_not_on_three(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame((100 * rng.dirichlet([4, 3, 2], 300)).round(1), columns=["sand", "silt", "clay"])
    assert printed(algset.fit(frame.assign(depth=rng.uniform(5, 100, 300).round(1)))) == [
        "sand + silt + clay − 100 = 0"
    ]
    (plane,) = algset.decompose(frame)
    assert (plane.degrees, plane.notes) == ((1,), ())
    assert 0.02 < plane.noise < 0.04


@pytest.mark.parametrize("seed", range(4))
def test_the_bias_of_rounding_does_not_hide_round_coefficients(seed):
    rng = np.random.default_rng(seed)
    celsius = rng.normal(12, 9, 400).round(1)
    frame = pd.DataFrame({"c": celsius, "f": (1.8 * celsius + 32).round(1), "wind": rng.gamma(2, 3, 400).round(1)})
    assert printed(algset.fit(frame)) == ["f = 1.8c + 32"]


@pytest.mark.parametrize("decimals", [2, 3])
def test_finely_rounded_columns_of_like_spread_keep_their_law(decimals, rng):
    celsius = rng.normal(12, 9, 400).round(decimals)
    frame = pd.DataFrame({"c": celsius, "f": (1.8 * celsius + 32).round(decimals)})
    assert printed(algset.fit(frame)) == ["f = 1.8c + 32"]


def test_a_law_does_not_gain_terms_by_averaging_two_measurements(rng):
    current, resistance, time = 10 ** rng.uniform(-1, 2, (3, 500))
    frame = pd.DataFrame({"i": current, "r": resistance, "v": current * resistance}) * rng.normal(1, 0.002, (500, 3))
    assert sorted(printed(algset.fit(frame.assign(t=time, q=current * time)))) == ["q = it", "v = ir"]


def test_columns_that_grow_together_add_no_loose_equations_to_a_sum(rng):
    parts = rng.lognormal(6, 1.5, (200, 1)) * rng.normal(1, 0.17, (200, 4)) * [0.6, 0.2, 0.2, 0.3]
    frame = pd.DataFrame(parts, columns=list("cigx")).assign(y=parts.sum(axis=1)).round(1)
    assert printed(algset.fit(frame)) == ["y = c + i + g + x"]


@pytest.mark.parametrize("seed", range(3))
def test_a_regime_keeps_no_term_that_only_reaches_rows_of_another(seed):
    rng = np.random.default_rng(seed)
    hours, rate = rng.uniform(20, 60, 800).round(1), rng.uniform(15, 50, 800).round(2)
    frame = pd.DataFrame({"h": hours, "r": rate, "pay": (rate * (hours + np.maximum(hours - 40, 0) / 2)).round(2)})
    assert sorted(len(component.equations[0].terms()) for component in algset.decompose(frame)) == [2, 3]


def test_a_column_of_a_few_vast_numbers_makes_no_isolated_points(rng):
    force, length = rng.uniform(100, 1e4, 400), rng.uniform(1, 6, 400)
    modulus = rng.choice([1e10, 7e10, 1.1e11, 2e11], 400)
    (law,) = algset.decompose(np.c_[force, length, modulus, force * length**3 / modulus * rng.normal(1, 0.01, 400)])
    assert (law.dimension, len(law.equations[0].terms())) == (3, 2)


def test_an_unrelated_column_of_tiny_numbers_is_not_taken_for_zero(rng):
    field, other = 10 ** rng.uniform(0, 2, 500), 10 ** rng.uniform(-25, -23, 500)
    (law,) = algset.decompose(np.c_[field, other, 8.854e-12 * field**2].astype(np.float32))
    assert (law.dimension, law.degrees) == (2, (2,))


def test_two_exact_planes_are_not_their_product_however_unevenly_they_are_filled():
    rng = np.random.default_rng(1)
    loss, deductible = rng.lognormal(6, 1, 800).round(2), rng.uniform(100, 700, 800).round(2)
    result = algset.decompose(np.c_[loss, deductible, np.maximum(loss - deductible, 0).round(2)], random_state=1)
    assert [component.degrees for component in result] == [(1,), (1,)]


def test_an_exact_plane_on_a_grid_is_not_squared_by_rows_of_another():
    rng = np.random.default_rng(3)
    km, minutes = rng.lognormal(1, 0.7, 900).round(1), rng.integers(3, 60, 900)
    fare = (np.where(rng.random(900) < 0.35, 2.4, 1.6) * km + 0.3 * minutes + 3.5).round(2)
    result = algset.decompose(np.c_[km, minutes, fare], random_state=3)
    assert [component.degrees for component in result] == [(1,), (1,)]


def test_the_law_of_a_lens_keeps_its_terms_although_it_is_a_cone(rng):
    near, far = rng.uniform(1, 5, (2, 1000))
    (law,) = algset.decompose(np.c_[near, far, rng.normal(near * far / (near + far), 0.014)])
    assert len(law.equations[0].terms()) == 3


@pytest.mark.parametrize("others", [4, 30])
def test_two_tariffs_are_found_among_many_unrelated_columns(others, rng):
    weight, express = rng.lognormal(3, 0.5, 600).round(1), rng.random(600) < 0.5
    price = np.where(express, 9 + 0.8 * weight, 4 + 0.5 * weight).round(2)
    result = algset.decompose(np.c_[weight, price, rng.lognormal(3, 0.6, (600, others)).round(2)])
    assert [component.dimension for component in result] == [others + 1] * 2
    assert (result.labels == result.labels[express][0]).tolist() == express.tolist()


def test_two_laws_of_different_forms_are_not_left_as_their_product(rng):
    first, second = 10 ** rng.uniform(1, 3, (2, 1000))
    total = np.where(rng.random(1000) < 0.5, first + second, first * second / (first + second))
    result = algset.decompose(
        np.c_[first, second, total * rng.normal(1, 0.005, 1000), rng.lognormal(3, 0.6, (1000, 4))]
    )
    assert sorted(component.degrees for component in result) == [(1,), (2,)]


def test_a_long_equation_for_a_logarithm_says_that_it_is_an_approximation(rng):
    wage = rng.lognormal(2, 0.6, 120).astype(np.float32)
    fitted = algset.fit(pd.DataFrame({"wage": wage, "log_wage": np.log(wage), "age": rng.uniform(20, 60, 120)}))
    assert "approximation" in " ".join(fitted.notes)


@pytest.mark.parametrize("zeros", [0.1, 0.6])
def test_rows_of_zeros_hide_no_law_and_make_no_violations(zeros, rng):
    amount = rng.lognormal(5, 1, 500).round(2) * (rng.random(500) > zeros)
    frame = pd.DataFrame({"amount": amount, "size": rng.lognormal(5, 1, 500).round(2)})
    frame["rate"] = rng.uniform(0.01, 0.2, 500).round(3)
    frame["fee"], frame["ratio"] = (amount * frame.rate).round(2), (amount / frame["size"]).round(4)
    (law,) = algset.decompose(frame)
    assert [len(equation.terms()) for equation in law.equations] == [2, 2]
    assert [relation.share for relation in algset.relations(frame)] == [1, 1]


def test_the_planets_are_enough_for_the_law_of_kepler():
    distance = [0.387, 0.723, 1.0, 1.524, 5.203, 9.537, 19.19, 30.07]
    period = [0.241, 0.615, 1.0, 1.881, 11.86, 29.46, 84.01, 164.8]
    (law,) = algset.decompose(np.c_[distance, period])
    assert set(law.equations[0].monoms()) == {(3, 0), (0, 2)}


def test_a_row_number_is_not_taken_for_the_noise_of_larger_sums(rng):
    credit, debit = rng.normal(0, 2e5, (2, 400)).round(2)
    (law,) = algset.decompose(np.c_[np.arange(1, 401), credit, debit, (credit - debit).round(2)])
    assert (law.dimension, len(law.equations[0].terms())) == (3, 3)


def test_a_column_that_often_copies_another_hides_no_further_law(rng):
    price, count = rng.lognormal(3, 0.7, 600).round(2), rng.uniform(1, 30, 600).round(1)
    weight, volume = rng.lognormal(2, 0.5, (2, 600)).round(3)
    listed = np.where(rng.random(600) < 0.6, price, rng.lognormal(3, 0.7, 600).round(2))
    density = weight / volume * rng.normal(1, 0.01, 600)
    (law,) = algset.decompose(np.c_[price, count, (price * count).round(2), listed, weight, volume, density])
    assert [len(equation.terms()) for equation in law.equations] == [2, 2]


@pytest.mark.parametrize("column", [0, 2])
def test_a_lone_zero_breaks_a_law_with_relative_noise(column, rng):
    first, second = rng.lognormal(2, 1.2, (2, 600))
    points = np.c_[first, second, first * second * rng.normal(1, 0.01, 600)]
    points[:6, column] = 0
    result = algset.decompose(points)
    assert result.labels.tolist() == [-1] * 6 + [0] * 594
    assert result.predict([[3, 4, 0], [0, 4, 12], [0, 4, 0]]).tolist() == [-1, -1, 0]
