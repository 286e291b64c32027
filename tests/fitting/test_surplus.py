import numpy as np
import pytest

import algset


def test_a_fourth_quadric_within_the_noise_does_not_lock_a_four_bar_linkage():
    rng = np.random.default_rng(0)
    crank = 0.1 * np.exp(1j * rng.uniform(0, 2 * np.pi, 600))
    gap = np.abs(0.4 - crank)
    along = (0.35**2 - 0.3**2 + gap**2) / (2 * gap)
    rocker = crank + (0.4 - crank) / gap * (along + 1j * np.sqrt(0.35**2 - along**2))
    found = algset.fit(rng.normal(np.c_[crank.real, crank.imag, rocker.real, rocker.imag], 1e-5), 2)
    assert (found.dimension, found.degrees) == (1, (2, 2, 2))


@pytest.mark.parametrize("noise", [1e-3, (1e-3, 1e-3, 3e-3), (3e-3, 1e-3, 1e-3)])
def test_a_twisted_cubic_keeps_its_third_quadric(noise):
    rng = np.random.default_rng(0)
    t = rng.uniform(-1, 1, 1000)
    assert algset.fit(rng.normal(np.c_[t, t**2, t**3], noise), 2).degrees == (2, 2, 2)
