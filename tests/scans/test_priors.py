"""A search has one prior: its cost only falls, a far object changes nothing near, and the user may choose it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

import algset
from algset.fitting.rules import Rules
from algset.mixture.cloud import Cloud
from algset.scans.priors import PRIORS
from algset.search import Budget, State, acceptance, loop

SEEDS = st.integers(0, 2**32 - 1)
QUICKLY = settings(max_examples=4, deadline=None, derandomize=True, database=None)


def directions(rng, count, columns):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def cup(rng):
    """A cylinder with a flat bottom and a conical rim, and a ball that runs into it."""
    heights, rim = rng.uniform(0, 1, 600), rng.uniform(0, 0.3, 300)
    wall = np.c_[0.6 * directions(rng, 600, 2), heights]
    bottom = np.c_[0.6 * np.sqrt(rng.random((250, 1))) * directions(rng, 250, 2), np.zeros(250)]
    cone = np.c_[(0.6 + rim[:, None]) * directions(rng, 300, 2), 1 + rim]
    return np.vstack([wall, bottom, cone, 0.4 * directions(rng, 300, 3) + rng.normal(0, 0.5, 3)])


@pytest.mark.parametrize("prior", PRIORS)
@QUICKLY
@given(seed=SEEDS)
def test_the_cost_never_rises_unless_a_constraint_demands_it(prior, seed):
    rng, rises, demands = np.random.default_rng(seed), [], []
    points = np.r_[rng.normal(cup(rng), 0.003), rng.uniform(-1, 1.5, (60, 3))]
    state = State.of(Cloud.of(rng.permutation(points), Rules(4, 1e-9)), PRIORS[prior], rng, Budget())
    is_demanded = acceptance._is_demanded

    def watched_demand(state, trial):
        demands.append(is_demanded(state, trial))
        return demands[-1]

    def watched_accept(searched, move):
        before = searched.mixture.cost
        demands.clear()
        taken = acceptance.accept(searched, move)
        if searched is state and not any(demands):
            rises.append(state.mixture.cost - before)
        return taken

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(acceptance, "_is_demanded", watched_demand)
        patch.setattr(loop, "accept", watched_accept)
        loop.run(state, state.prior.proposers)
    assert min(rises) < -100
    assert max(rises) < 1e-6


@QUICKLY
@given(seed=SEEDS, distance=st.floats(3, 30), count=st.integers(300, 1500))
def test_a_far_object_changes_no_near_label(seed, distance, count):
    rng = np.random.default_rng(seed)
    rings = np.c_[np.repeat([[1], [1.05]], 200, axis=0) * directions(rng, 400, 2), np.zeros(400)]
    plane = np.c_[np.full(count, distance), rng.uniform(-2, 2, (count, 2))] @ ortho_group.rvs(3, random_state=rng)
    points = rng.normal(np.r_[rings, plane], 0.002)
    alone, beside = algset.decompose(points[:400]).labels, algset.decompose(points).labels[:400]
    assert len(set(alone)) == 2
    assert np.array_equal(alone == alone[0], beside == beside[0])


def test_the_result_says_which_prior_the_data_chose():
    rng = np.random.default_rng(0)
    places = rng.uniform(-1, 1, (3000, 2))
    ripples = 0.002 * np.sin(places @ rng.normal(0, 15, (2, 6)) + range(6)).sum(axis=1)
    wall = rng.normal(np.c_[places, ripples], 0.0005) @ ortho_group.rvs(3, random_state=rng)
    clouds = algset.datasets.torus_and_cylinder(noise=0.01).points, rng.normal(cup(rng), 0.002), wall
    assert [algset.decompose(points).prior for points in clouds] == ["general", "part", "scan"]


@pytest.mark.parametrize("prior", PRIORS)
def test_the_users_prior_is_kept_whatever_the_data_suggests(prior):
    rng = np.random.default_rng(0)
    result = algset.decompose(rng.normal(cup(rng), 0.002), prior=prior)
    assert (result.prior, result[0].shape.kind) == (prior, "cylinder")


def test_an_unknown_prior_is_refused():
    with pytest.raises(ValueError, match="prior must be one of 'auto', 'general', 'scan', 'part'"):
        algset.decompose(np.eye(5), prior="lidar")
