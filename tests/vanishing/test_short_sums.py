import numpy as np
import pytest

from algset.vanishing.short_sums import short_sums

ROWS = np.random.default_rng(0).normal(size=(6, 20))
A, B, C, D, E, _ = ROWS


@pytest.mark.parametrize(
    ("last", "coefficients"),
    [(A * B / C, [1, 1]), ((2 * A * B - 1) / C, [1, 1, 2]), ((A * B + C * D - E * E + A - D) / B, [1] * 6)],
)
def test_one_row_gives_an_equation_of_all_the_rows(last, coefficients):
    points = np.column_stack([*ROWS[:5], last])
    f = next(short_sums(points[:1], 2))
    assert sorted(np.abs(f.coefficients)) == coefficients
    assert np.abs(f(points)).max() < 1e-12


def test_a_random_row_gives_none():
    assert not list(short_sums(ROWS.T[:1], 2))
