"""The outer loop, which runs every search of one call of ``decompose``."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ..mixture.objective import Mixture
from ..mixture.partition import from_partition
from ..scans.priors import PRIORS, SCAN
from ..search import GENERAL, Budget, State, conclude
from ..search.loop import progress
from .deconvolution import deconvolution_plan
from .job import Job
from .offers import EarlyOffer, early_offers, late_offers
from .plans import Plan, cloud_of, plan_for
from .readings import Reading, preferred
from .units import in_first_units


def best_reading(job: Job, prior: str, rng: np.random.Generator, budget: Budget) -> Reading:
    """Search the job under one plan after another, and return the reading that is preferred.

    Each search after the first uses up an offer. So there are at most 23 searches, and most clouds take one or two.
    """
    job = in_first_units(job)
    if not job.is_searchable:
        return _without_search(job)
    early, late = early_offers(prior), late_offers(prior)
    best, plan = None, _first_plan(job, prior, rng)
    while True:
        state = plan.state(rng, budget)
        revised = _search_until_revised(plan, state, early)
        if revised is not None:
            plan = revised
            continue
        best = preferred(best, Reading(*plan.outcome(conclude(state))))
        offered = _take_offer(late, best, rng) if budget.is_left() else None
        if offered is None:
            return best
        plan = offered


def clustered_reading(job: Job, method: str, rng: np.random.Generator, budget: Budget) -> Reading:
    """Return the reading that a clustering method of the literature gives."""
    if not job.is_searchable:
        return _without_search(job)
    cloud, cluster = cloud_of(job), import_module(f"..baselines.{method}", __package__).cluster
    labels = cluster(cloud.points, job.rules.degree, job.wanted, rng, budget)
    return Reading(Plan(job, cloud), from_partition(cloud, labels))


def _first_plan(job: Job, prior: str, rng: np.random.Generator) -> Plan:
    # The isolated points count towards the user's number, and it is not yet known how many there are.
    wanted = None if job.piles else job.wanted
    plan = plan_for(job, PRIORS.get(prior, GENERAL), prior in ("auto", SCAN.name), wanted, rng)
    return deconvolution_plan(plan, rng) or plan


def _search_until_revised(plan: Plan, state: State, offers: list[EarlyOffer]) -> Plan | None:
    """Run a search to its end and return None, unless an offer has a better plan before then."""
    for _ in progress(state, plan.prior.proposers):
        revised = _take_offer(offers, plan, state) if plan.is_of_the_sample else None
        if revised is not None:
            return revised
    return None


def _take_offer(offers: list[Callable[..., Plan | None]], *arguments: Any) -> Plan | None:
    """Return the first plan that one of the offers has, and remove that offer from the list."""
    for offer in dict.fromkeys(offers):
        plan = offer(*arguments)
        if plan is not None:
            offers.remove(offer)
            return plan
    return None


def _without_search(job: Job) -> Reading:
    cloud = cloud_of(job)
    return Reading(Plan(job, cloud), Mixture(cloud))
