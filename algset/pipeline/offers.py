"""Every reason for another search. Each offer looks at an answer and returns a new plan, or None.

An offer is taken at most once, so the two lists here bound the number of searches.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..mixture.cloud import Cloud
from ..mixture.component import THIN, Component
from ..mixture.objective import Mixture
from ..mixture.partition import carried_over
from ..scans.priors import PRIORS
from ..scans.signs import Sign, signs_for
from ..search import GENERAL, Prior, State
from ..search.thresholds import POINTS_EACH
from .deconvolution import another_attempt, without_deconvolution
from .isolated_points import with_points
from .job import DRAWN
from .leftover_rows import leftover_rows
from .plans import Plan, plan_for
from .readings import Reading
from .units import RIVAL_ROWS, other_units
from .unrelated_columns import without_unrelated_columns

# The sample grows to at most so many numbers.
_MOST_NUMBERS = 1_000_000
# The sample does not grow while large sets that are in doubt hold this share of it. They may yet take the small ones
# in.
_IN_DOUBT = 0.21
# Sets with very few points each look like no structure at all, so that is checked on this many times the rows.
_RECHECK = 8

EarlyOffer = Callable[[Plan, State], Plan | None]
"""Looks at a search in progress. If it returns a plan, that search is abandoned."""

LateOffer = Callable[[Reading, np.random.Generator], Plan | None]
"""Looks at the best reading so far."""


def early_offers(prior: str) -> list[EarlyOffer]:
    """Return the offers that may interrupt a search of the sample, given the user's choice of prior."""
    return [*(partial(_scan_settings, sign) for sign in signs_for(prior)), *[_larger_sample] * 4, _recheck_of_nothing]


def late_offers(prior: str) -> list[LateOffer]:
    """Return the offers that look at a finished reading, given the user's choice of prior."""
    heavy_noise = [*[another_attempt] * 3, without_deconvolution]
    # What looks like a scan in one set of units need be none in another, so other units start from the user's prior.
    chosen = PRIORS.get(prior, GENERAL)
    columns: list[LateOffer] = [partial(_other_units, chosen)]
    if chosen is GENERAL:
        columns.append(without_unrelated_columns)
    return [*heavy_noise, *columns, _whole_sample, _count_less_points, *[leftover_rows] * 4]


def _scan_settings(sign: Sign, plan: Plan, state: State) -> Plan | None:
    """Offer the prior, and the added noise, that a sign of a scan or a part calls for."""
    settings = sign(state, plan.pattern)
    if settings is None:
        return None
    cloud = plan.cloud
    if settings.pattern is not plan.pattern:
        cloud = settings.pattern.dithered(cloud.without_dither(), state.rng)
    if settings.surfaces_only:
        cloud = cloud.under(replace(cloud.rules, dimension=2))
    return replace(plan, cloud=cloud, prior=settings.prior, pattern=settings.pattern, start=settings.start)


def _larger_sample(plan: Plan, state: State) -> Plan | None:
    """Offer a larger sample if the typical component, among several, has clearly too few points."""
    mixture, sizes = state.mixture, [len(component) for component in state.mixture.masses]
    if len(sizes) < 4 or not _may_grow(plan):
        return None
    doubtful = [*(c for c in state.pool if c.thickness < THIN), *(c for c in mixture.masses if not state.is_settled(c))]
    if sum(len(c) for c in doubtful if len(c) > POINTS_EACH) > _IN_DOUBT * len(state.cloud):
        return None
    is_crowded = len(sizes) > 11 and not state.prior.prices.allows_misfit
    typical = np.median(sizes if is_crowded else np.repeat(sizes, sizes))
    if 2.5 * typical >= POINTS_EACH:
        return None
    settled = [c for c in mixture.components if state.is_settled(c) and (c.is_pinned_down or not c.white)]
    return _grown(plan, mixture, settled, max(POINTS_EACH / typical, 3) * len(plan.cloud), state.rng)


def _recheck_of_nothing(plan: Plan, state: State) -> Plan | None:
    """Offer a much larger sample if the search has found no component at all."""
    if not state.exhausted or state.mixture.masses or not _may_grow(plan):
        return None
    return _grown(plan, state.mixture, (), _RECHECK * len(plan.cloud), state.rng)


def _may_grow(plan: Plan) -> bool:
    available = min(plan.job.drawn.population, _MOST_NUMBERS / len(plan.job.units))
    return available > 1.2 * len(plan.cloud) and not plan.competes


def _grown(plan: Plan, mixture: Mixture, kept: Sequence[Component], size: float, rng: np.random.Generator) -> Plan:
    """Return the plan on a sample of about this size, which starts from some components of the present mixture."""
    most = max(_MOST_NUMBERS // len(plan.job.units), DRAWN)
    job = plan.job.redrawn(most if 1.3 * size > min(most, plan.job.drawn.population) else int(size))
    cloud = plan.pattern.dithered(Cloud.of(job.inside, plan.cloud.rules, not job.chart.thickness), rng)
    cloud = cloud.priced(plan.prior.prices)
    return replace(plan, job=job, cloud=cloud, start=carried_over(mixture, kept, cloud))


def _other_units(prior: Prior, best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer the other description of the noise, unless the reading leaves no doubt of its own.

    It is tried on few rows. On many, wrong units would take long, and would show detail that only seems to be
    structure.
    """
    plan = best.plan
    units = other_units(best) if plan.is_of_the_sample else None
    if units is None:
        return None
    job = best.job.shortened(RIVAL_ROWS).in_units(units)
    return replace(plan_for(job, prior, False, plan.wanted, rng), competes=True) if job.is_searchable else None


def _whole_sample(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer a sample of the usual size, if a reading of fewer rows has won."""
    plan = best.plan
    if not plan.competes or not plan.is_of_the_sample or plan.job.drawn.rate == 1:
        return None
    return _grown(replace(plan, competes=False), best.mixture, best.mixture.components, DRAWN, rng)


def _count_less_points(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer the user's count of components less the isolated points, which are known only once the other sets are."""
    job, plan = best.job, best.plan
    if not job.piles or job.wanted is None or not plan.is_of_the_sample:
        return None
    total = len(with_points(job, best.findings).parts)
    if total == job.wanted:
        return None
    points = total - len(best.findings.parts)
    wanted = job.wanted - points if job.wanted > points else job.wanted
    return replace(plan, wanted=wanted, start=best.mixture.components, competes=False)
