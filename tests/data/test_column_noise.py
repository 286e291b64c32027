import numpy as np
import pytest

from algset.data.column_noise import ColumnNoise, read_rounding

VALUES = np.random.default_rng(0).lognormal(2, 2, 400)


def test_the_three_parts_add_as_variances():
    noise = ColumnNoise(np.array([np.sqrt(12)]), np.array([2.0]), np.array([0.1]))
    assert noise.deviations(np.array([[-20.0]])) == pytest.approx(3)


@pytest.mark.parametrize("decimals", [0, 1, 2, 6])
def test_decimal_steps_are_read_despite_gaps(decimals):
    rounding = read_rounding(np.r_[VALUES.round(decimals), np.nan][:, None])
    assert rounding.step == pytest.approx(10.0**-decimals)
    assert rounding.relative < 1e-14


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e25])
@pytest.mark.parametrize("store", [np.float32, lambda value: f"{value:.5g}"])
def test_limited_digits_are_a_relative_error_of_the_right_size(unit, store):
    stored = np.array([float(store(value)) for value in VALUES * unit])[:, None]
    errors = (stored[:, 0] - VALUES * unit) / read_rounding(stored).deviations(stored)[:, 0]
    assert 0.5 < errors.std() < 1.5


def test_numbers_with_all_their_digits_have_no_step():
    assert read_rounding(np.c_[VALUES, VALUES * 1e-20, VALUES * 1e20]).step.tolist() == [0, 0, 0]
