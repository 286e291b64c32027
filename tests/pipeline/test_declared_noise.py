"""The user may declare each column's noise, and a result tells it in each column's own units."""

import numpy as np
import pandas as pd
import pytest

import algset


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ellipse(rng, count=600):
    angles = rng.uniform(0, 2 * np.pi, count)
    return np.c_[2 * np.cos(angles + 0.5) + 5, np.sin(angles) + 3]


@pytest.mark.parametrize("factor", [1, 1000])
def test_the_noise_of_each_column_is_estimated_in_its_own_units(rng, factor):
    (found,) = algset.decompose(rng.normal(ellipse(rng), (0.004, 0.016)) * (1, factor), 2)
    assert found.column_noise["absolute"].tolist() == pytest.approx([0.004, 0.016 * factor], rel=0.3)


def test_columns_with_the_same_noise_get_one_level(rng):
    (found,) = algset.decompose(rng.normal(ellipse(rng), 0.01), 2)
    assert found.column_noise["absolute"].tolist() == [found.noise] * 2


@pytest.mark.parametrize("noise", ["0.5%", ["0.5%", "0.5 %"], {"b": "0.5%", "a": "0.5%"}])
def test_a_relative_error_can_be_declared(rng, noise):
    table = pd.DataFrame(ellipse(rng) * rng.normal(1, 0.005, (600, 2)) * (1, 1e6), columns=["a", "b"])
    (found,) = algset.decompose(table, 2, noise=noise)
    assert (found.degrees, found.notes) == ((2,), ())
    assert found.column_noise["relative"].tolist() == [0.005, 0.005]


def test_a_column_without_noise_does_not_slice_a_curve(rng):
    doses = np.repeat(np.linspace(-1, 1, 7), 50)
    (found,) = algset.decompose(np.c_[doses, rng.normal(doses**2, 0.02)], noise=[0, 0.02])
    assert found.degrees == (2,)
    assert found.column_noise["absolute"].tolist() == pytest.approx([0, 0.02], rel=0.2)


@pytest.mark.parametrize(
    ("noise", "message"),
    [({"x0": 1}, "but the columns are x0, x1"), ("much%", "a percentage"), ("-1%", "not negative")],
)
def test_noise_that_cannot_be_read_is_refused_with_its_cause(rng, noise, message):
    with pytest.raises((TypeError, ValueError), match=message):
        algset.decompose(ellipse(rng), noise=noise)
