import numpy as np
import pytest

import algset
from algset.mixture.skew import Skewed

TABLES = {
    "gamma": lambda rng: rng.gamma(0.7, size=(800, 2)),
    "beta": lambda rng: rng.beta(0.6, 2, (600, 3)),
    "student": lambda rng: rng.standard_t(3, (400, 5)),
    "correlated lognormal": lambda rng: np.exp(0.7 * rng.normal(size=(500, 3)) + 0.5 * rng.normal(size=(500, 1))),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_skewed_or_heavy_tailed_table_has_no_components(name):
    assert not list(algset.decompose(TABLES[name](np.random.default_rng(0))))


def test_the_density_integrates_to_one():
    rng = np.random.default_rng(0)
    shared = rng.normal(size=2000)
    density = Skewed.around(np.c_[np.exp(shared / 2), shared + rng.standard_t(4, 2000)], 4.0)
    grid = np.stack(np.meshgrid(np.arange(-1, 12, 0.01), np.arange(-30, 30, 0.1)), axis=-1).reshape(-1, 2)
    assert np.exp(density.log_density(grid)).sum() * 0.01 * 0.1 == pytest.approx(1, abs=0.02)


def test_gaussian_columns_need_none():
    assert Skewed.around(np.random.default_rng(0).normal(size=(2000, 3)), 4.0) is None


def test_a_circle_in_skewed_clutter_is_found_and_saved_whole(tmp_path):
    rng = np.random.default_rng(0)
    angles = rng.uniform(0, 2 * np.pi, 200)
    points = np.r_[rng.normal(np.c_[2 + np.cos(angles), 2 + np.sin(angles)], 0.01), rng.lognormal(size=(600, 2))]
    result = algset.decompose(points, 2)
    assert [each.shape.kind for each in result] == ["circle"]
    skewed = result._posterior.background.skewed
    assert not np.isin(skewed.frame.origin, points).any()
    result.save(tmp_path / "circle.algset")
    assert np.array_equal(algset.load(tmp_path / "circle.algset").memberships(points), result.memberships(points))
