import numpy as np
import pytest

from algset.laws.marginals import Marginal


def test_the_probabilities_of_all_rounded_values_add_to_one():
    rng = np.random.default_rng(0)
    column = np.where(rng.random(1000) < 0.3, 0, rng.lognormal(3, 1, 1000).round(2))
    probabilities = np.exp(Marginal.of(column, 0.01, 1e-11)(np.arange(-(10**4), 10**6) / 100)) * 0.01
    assert probabilities.sum() == pytest.approx(1, abs=0.02)
    assert probabilities[10**4] == pytest.approx(np.mean(column == 0), abs=0.01)
