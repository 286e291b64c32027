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


def test_a_sphere_at_the_origin_keeps_its_name(rng):
    points = rng.normal(size=(400, 3))
    points = rng.normal(points / np.linalg.norm(points, axis=1, keepdims=True), 0.003)
    assert [component.shape.kind for component in algset.decompose(points)] == ["sphere"]


def test_a_variety_of_binomials_keeps_all_its_generators(rng):
    matrices = rng.normal(size=(200, 2, 1)) * rng.normal(size=(200, 1, 3))
    assert [component.degrees for component in algset.decompose(matrices.reshape(200, 6), 2)] == [(2, 2, 2)]
