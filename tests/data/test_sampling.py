import numpy as np
import pytest
from scipy import stats

from algset.data.sampling import draw, gumbels, pooled, row_keys, stratify
from algset.data.sources import ArraySource

POINTS = np.random.default_rng(0).uniform(size=(60_000, 3))


def source(points):
    return ArraySource(points, ("x", "y", "z"))


def thirds(points, keys):
    return np.where(points[:, 0] < 0.01, -1, points[:, 0] > 0.5)


def test_a_draw_is_the_rows_with_the_least_keys():
    drawn = draw(source(POINTS), 500, 7)
    assert np.array_equal(drawn.points, POINTS[np.argsort(row_keys(POINTS, 7))[:500]])
    assert (row_keys(POINTS, 7) < drawn.rate).sum() == 500
    assert drawn.eligible == len(POINTS)


def test_order_repeats_and_gaps_do_not_change_a_draw():
    gaps = [[np.nan, 0, 0], [0, np.inf, 0], [0, 0, -np.inf]]
    messy = np.random.default_rng(1).permutation(np.vstack([POINTS, POINTS[:30_000], gaps]))
    drawn = draw(source(messy), 500, 7)
    assert np.array_equal(drawn.points, draw(source(POINTS), 500, 7).points)
    assert (drawn.eligible, drawn.not_finite) == (90_000, 3)
    assert drawn.population == pytest.approx(len(POINTS), rel=0.15)


def test_few_distinct_rows_are_all_drawn_and_the_two_zeros_are_one():
    drawn = draw(source(np.tile([[0.0, 1, 2], [-0.0, 1, 2], [1, 0, 2]], (20_000, 1))), 500, 0)
    assert (len(drawn.points), drawn.rate, drawn.population) == (2, 1, 2)


def test_a_draw_from_a_sorted_grid_is_uniform_and_depends_on_the_seed():
    grid = np.indices((40, 40, 40)).reshape(3, -1).T
    first, second = (draw(source(grid), 4000, seed).points for seed in (0, 1))
    assert all(stats.chisquare(np.bincount(column.astype(int))).pvalue > 1e-3 for column in first.T)
    assert len(np.unique(np.vstack([first, second]), axis=0)) > 7600


def test_each_stratum_is_drawn_at_its_own_rate_up_to_the_limit():
    low, high, rare = stratify(source(POINTS), thirds, [0.01, 1.0, 1.0], 1000, 3)
    strata, keys = thirds(POINTS, None), row_keys(POINTS, 3)
    assert len(low.points) == ((strata == 0) & (keys < 0.01)).sum()
    assert np.array_equal(high.points, draw(source(POINTS[strata == 1]), 1000, 3).points)
    assert len(rare.points) == rare.eligible == (strata == -1).sum()


def test_pooled_strata_are_a_draw_from_their_union():
    strata = stratify(source(POINTS), thirds, [0.5, 1.0, 1.0], 2000, 3)
    assert np.array_equal(pooled(strata, 1000).points, draw(source(POINTS), 1000, 3).points)


def test_the_gumbel_race_draws_by_the_probabilities_even_among_the_least_keys():
    chances, keys = np.array([0.7, 0.25, 0.05]), np.sort(row_keys(POINTS, 0))[:10_000]
    wins = np.bincount((np.log(chances)[:, None] + gumbels(keys, 3)).argmax(axis=0))
    assert stats.chisquare(wins, chances * len(keys)).pvalue > 1e-3
