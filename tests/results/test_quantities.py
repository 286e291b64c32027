import numpy as np
import pandas as pd
import pytest

import algset
from algset.results.quantities import with_approximation_note

A, B, C = np.random.default_rng(0).uniform(1, 3, (3, 600))


def test_a_product_of_quantities_is_no_saddle():
    def shown(names):
        return repr(algset.fit(pd.DataFrame(np.c_[A, B, A * B], columns=names), degree=2))

    assert "population = area·density" in shown(["area", "density", "population"])
    assert "paraboloid" not in shown(["area", "density", "population"])
    assert "paraboloid" in shown(["x", "y", "z"])


@pytest.mark.parametrize(("names", "noted"), [(["dose", "mass", "age", "effect"], True), (list("xyzw"), False)])
def test_a_long_noisy_equation_between_quantities_is_called_an_approximation(names, noted):
    effect = np.random.default_rng(1).normal(A**0.7 * B**0.3 + C**1.5, 1e-3)
    fitted = algset.fit(pd.DataFrame(np.c_[A, B, C, effect], columns=names), degree=3, method="vca")
    assert any("No short law" in note for note in with_approximation_note(fitted).notes) == noted
