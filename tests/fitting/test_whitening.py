import numpy as np
import pytest

import algset


@pytest.mark.parametrize("seed", range(2))
def test_a_cubic_close_to_a_quadric_is_the_cubic(seed):
    rng = np.random.default_rng(seed)
    dose, level = rng.uniform(0, 8, 400), rng.uniform(0, 10, 400)
    points = rng.normal(np.c_[dose, level, 3 * dose**2 / (4 + dose**2) - level / 4], 0.01)
    assert [each.degrees for each in (algset.fit(points, 3), *algset.decompose(points, 3))] == [(3,), (3,)]


def test_a_rough_quadric_stays_one():
    rng = np.random.default_rng(0)
    places = rng.uniform(-1, 1, (800, 2))
    ripples = 0.004 * np.sin(places @ rng.normal(0, 8, (2, 6)) + range(6)).sum(axis=1) / 2
    assert algset.fit(rng.normal(np.c_[places, places.prod(axis=1) + ripples], 0.003), 3).degrees == (2,)
