"""The objective, with no search: the truth must cost less than the wrong answers near it."""

from dataclasses import replace

import numpy as np
import pytest

from algset.fitting.families import General
from algset.fitting.rules import Rules
from algset.fitting.spectrum import Sample, principal_frame, svd_spectrum
from algset.mixture.cloud import Cloud
from algset.mixture.component import build_component
from algset.mixture.evidence import evidence
from algset.mixture.objective import Mixture
from algset.mixture.partition import best_component, from_partition
from algset.mixture.posterior import Posterior
from algset.mixture.prices import GENERAL_PRICES
from algset.polynomials.system import System
from algset.scans.prices import ScanPrices

RULES = Rules(degree=2, floor=1e-9)


def circle(rng, count, centre=(0, 0), radius=1.0):
    angles = rng.uniform(0, 2 * np.pi, count)
    return radius * np.c_[np.cos(angles), np.sin(angles)] + centre


def labelled(rng, parts, noise, outliers=0, rules=RULES):
    points = rng.normal(np.vstack(parts), noise)
    points = np.r_[points, rng.uniform(points.min(axis=0), points.max(axis=0), (outliers, points.shape[1]))]
    order = rng.permutation(len(points))
    return Cloud.of(points[order], rules), np.repeat([*range(len(parts)), -1], [*map(len, parts), outliers])[order]


def hypersurface(cloud, degree):
    """The best one of a degree through all the points, whether or not it is the best set."""
    weights = np.full(len(cloud), 1 / len(cloud))
    frame = principal_frame(cloud.points, weights)
    equation = svd_spectrum(Sample(frame, cloud.points, weights), degree).coefficients[:, :1]
    return build_component(cloud, General(degree).model(System(frame, equation, (degree,), 1)), np.arange(len(cloud)))


def test_a_trial_gains_no_more_than_the_cost_falls_and_nearly_as_much(rng):
    cloud, labels = labelled(rng, [circle(rng, 200), circle(rng, 200, (1, 0))], 0.01, 100)
    mixture = Mixture(cloud)
    for component in from_partition(cloud, labels).components:
        before, trial = mixture.cost, mixture.trial((), [component])
        mixture.apply(trial)
        assert 0.9 * (before - mixture.cost) < trial.gain <= before - mixture.cost + 1e-6


def test_a_trial_touches_only_the_rows_near_it(rng):
    cloud, labels = labelled(rng, [circle(rng, 100, (3 * index, 0)) for index in range(10)], 0.01)
    mixture = from_partition(cloud, labels)
    assert len(mixture.trial(mixture.components[:1], ()).rows) == 100


@pytest.mark.parametrize("degree", [1, 2])
def test_a_density_integrates_to_one_though_it_has_two_sheets(rng, degree):
    cloud, _ = labelled(rng, [np.c_[rng.uniform(-1, 1, 250), np.zeros(250)]], 0.01)
    grid = np.stack(np.meshgrid(np.linspace(-3, 3, 600), np.linspace(-0.1, 0.1, 200)), axis=-1).reshape(-1, 2)
    assert 0.8 < np.exp(hypersurface(cloud, degree).density()(grid)).mean() * 6 * 0.2 < 1.2


def test_a_conic_that_cuts_a_lines_noise_into_layers_costs_more(rng):
    cloud, labels = labelled(rng, [np.c_[rng.uniform(-1, 1, 400), np.zeros(400)]], 0.02)
    assert from_partition(cloud, labels).cost < Mixture(cloud, [hypersurface(cloud, 2)]).cost


def test_two_halves_of_a_circle_cost_more_than_the_circle(rng):
    cloud, labels = labelled(rng, [circle(rng, 400)], 0.01)
    assert from_partition(cloud, labels).cost < from_partition(cloud, (cloud.points[:, 0] > 0).astype(int)).cost


def test_a_curve_costs_less_than_a_surface_through_it(rng):
    cloud, labels = labelled(rng, [np.c_[circle(rng, 300), np.zeros(300)]], 0.01)
    plane = best_component(cloud, np.arange(300), replace(RULES, dimension=2, degree=1))
    assert from_partition(cloud, labels).cost < Mixture(cloud, [plane]).cost


def test_a_set_has_evidence_in_clutter_and_a_slice_of_the_clutter_has_none(rng):
    cloud, labels = labelled(rng, [circle(rng, 80)], 0.01, 400)
    labels[(labels < 0) & (np.abs(cloud.points[:, 0] - cloud.points[:, 1]) < 0.05)] = 1
    mixture = from_partition(cloud, labels)
    true, false = (evidence(mixture, component) for component in mixture.components)
    assert true > 0 > false


@pytest.mark.parametrize(("prices", "degree"), [(GENERAL_PRICES, 2), (ScanPrices(), 1)])
def test_a_slight_sag_is_curvature_in_white_noise_and_not_on_rough_data(rng, prices, degree):
    places = rng.uniform(-1, 1, (1500, 2))
    wall = np.c_[places, 0.002 * (places**2).sum(axis=1)]
    cloud = labelled(rng, [wall], 0.001)[0].priced(prices)
    flat = best_component(cloud, np.arange(1500), replace(RULES, degree=1))
    sphere = best_component(cloud, np.arange(1500), replace(RULES, shapes=frozenset({"sphere"})))
    costs = {component.system.degree: Mixture(cloud, [component]).cost for component in (flat, sphere)}
    assert len(costs) == 2
    assert min(costs, key=costs.get) == degree


def test_prediction_gives_the_labels_of_the_objective_with_or_without_its_index(rng):
    circles = [circle(rng, 120, (index % 4, index // 4), 0.6) for index in range(16)]
    cloud, labels = labelled(rng, circles, 0.005, 200)
    mixture = from_partition(cloud, labels)
    shares = np.r_[list(mixture.masses.values()), mixture.clutter] / len(cloud)
    posterior = Posterior(tuple(c.density() for c in mixture.components), cloud.background, shares, np.ones(2))
    assert np.mean(posterior.labels(cloud.points) == mixture.labels) > 0.98
    queries = rng.uniform(-2, 5, (3000, 2))
    assert np.array_equal(posterior.labels(queries) % 17, posterior.memberships(queries).argmax(axis=1))
