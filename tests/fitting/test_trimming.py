"""The points on the set that most points are on."""

import numpy as np

from algset.fitting.rules import Rules
from algset.fitting.trimming import inliers


def test_two_arcs_of_a_circle_lose_the_strays_that_lie_ahead_of_them():
    rng = np.random.default_rng(0)
    arcs = [np.c_[np.cos(t), np.sin(t)] for t in (rng.uniform(0, 2, 100), rng.uniform(3, 5, 60))]
    strays = [np.c_[np.linspace(-0.7, -1, 6), np.linspace(1, 1.1, 6)], np.c_[np.linspace(0.7, 1, 4), np.full(4, -1.0)]]
    groups = [rng.normal(np.r_[arc, ahead], 0.005) for arc, ahead in zip(arcs, strays, strict=True)]
    for kept, arc in zip(inliers(groups, Rules(degree=2, floor=1e-9)), arcs, strict=True):
        assert kept[: len(arc)].mean() > 0.95
        assert not kept[len(arc) :].any()


def test_too_few_points_have_no_inliers():
    assert inliers([np.array([[0.0, 0.0], [1.0, 2.0]])], Rules(degree=2, floor=1e-9)) is None
