"""Proposers of births: moves that add a component for points that have none."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from ...fitting.neighbours import spread, subsample
from ...fitting.noise import EFFECT_SIZE, median
from ...fitting.rules import Rules
from ...mixture.cloud import NEIGHBOURS, Cloud
from ...mixture.component import THIN, Component
from ...mixture.partition import best_fit
from ...polynomials.arrays import Integers, Mask
from ...polynomials.monomials import monomial_count
from ..growth import component_of, grow
from ..patches import QUICK, THOROUGH, Effort, Patch, find_patches
from ..state import Move, State
from ..thresholds import (
    CLUTTERED,
    COARSE,
    FEW_TERMS,
    FILLED,
    FINE,
    FINER,
    MOST_ISLANDS,
    MOST_TRACES,
    NEW_REGION,
    PATIENCE,
    POINTS_EACH,
    VISITS,
)
from ..tracing import can_trace, trace


def everything(state: State) -> Iterator[Move]:
    """Propose all the points as one set with few terms, which settles the commonest cloud at once."""
    if state.is_new("everything") and not state.mixture.masses:
        yield from _as_one_set(state, replace(state.rules, most_parameters=FEW_TERMS))


def costly_sets(state: State) -> Iterator[Move]:
    """Propose sets with many terms, for the points that no cheaper set has explained.

    A bound on the degree that is needlessly high then costs next to nothing.
    """
    cloud, rules = state.cloud, state.rules
    if monomial_count(cloud.points.shape[1], rules.degree) - 1 <= FEW_TERMS or rules.frame or rules.shapes:
        return
    if state.is_new("costly") and not state.mixture.masses:
        yield from _as_one_set(state, rules)
    yield from _islands(state, rules, "costly island")


def _as_one_set(state: State, rules: Rules) -> Iterator[Move]:
    """Propose one set for the whole cloud, if one that the rules allow leaves white noise."""
    rows = np.arange(len(state.cloud))
    fit = best_fit(state.cloud, rows, replace(rules, most_noise=min(_most_noise(state.cloud), COARSE)))
    whole = grow(state.cloud, rows, state.free(), rules, fit.model) if fit and fit.white else None
    if whole and whole.white:
        yield from _propose_or_pool(state, whole)


def _most_noise(cloud: Cloud) -> float:
    """Return an upper bound on the noise, from how close neighbours lie to a hyperplane.

    The bound is infinite if neighbourhoods are not flat, or have too few points to span the space.
    """
    if len(cloud) < POINTS_EACH or 3 * cloud.points.shape[1] > NEIGHBOURS:
        return np.inf
    patches = cloud.points[cloud.neighbours[spread(len(cloud), 50)]]
    extents = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), compute_uv=False) / np.sqrt(NEIGHBOURS)
    flat = FINER * median(extents[:, -1]) < median(extents[:, 0])
    return EFFECT_SIZE * max(median(extents[:, -1]), FINE**3, cloud.rules.floor) if flat else np.inf


def traced_patches(state: State) -> Iterator[Move]:
    """Propose hypersurfaces that are traced from small flat or round patches."""
    return _traced(state, _patches(state, "traced", QUICK))


def islands(state: State) -> Iterator[Move]:
    """Propose each island of the free points as one set, and then all of the free points.

    An island is a connected part of the neighbour graph. This finds sets even where no patch lies on one set alone.
    """
    return _islands(state, replace(state.rules, most_parameters=FEW_TERMS), "island")


def _islands(state: State, rules: Rules, name: str) -> Iterator[Move]:
    """Propose the islands as sets that some rules allow. ``name`` is the key under which they are recorded as tried."""
    cloud, free = state.cloud, state.free()
    if not free.any() or not state.is_new_region(f"all of {name}", free, NEW_REGION):
        return
    for island in [*cloud.islands(free)[:MOST_ISLANDS], None]:
        rows = np.flatnonzero(free) if island is None else island
        if len(rows) < 4 or free[rows].mean() < 0.5:
            continue
        is_new = state.is_new_region(name, cloud.mask(rows), 2 * NEW_REGION)
        fit = best_fit(cloud, rows, rules) if is_new else None
        if fit:
            candidate = grow(cloud, rows, free, rules, fit.model, state.mixture.log_background)
            yield from _propose_or_pool(state, candidate)
            free = state.free()


def grown_patches(state: State) -> Iterator[Move]:
    """Propose sets that are grown from the small patches that cannot be traced, such as sets of several equations."""
    return _grown(state, _patches(state, "grown", QUICK))


def wide_patches(state: State) -> Iterator[Move]:
    """Propose sets traced or grown from many wide balls, in which a sparse set stands out from dense clutter."""
    # A wide ball finds a set only by luck, so where sets have turned up in dense clutter it is tried again.
    attempts = 3 if _is_cluttered(state) else 1
    for attempt in range(attempts):
        before = state.mixture.components
        found = _patches(state, f"wide {attempt}", THOROUGH)
        yield from _traced(state, found)
        yield from _grown(state, found)
        if state.mixture.components != before:
            return


def _is_cluttered(state: State) -> bool:
    """Return whether some components have been found, and yet many points are outliers."""
    return bool(state.mixture.masses) and state.mixture.unexplained.mean() > CLUTTERED


def pooled(state: State) -> Iterator[Move]:
    """Propose the candidates in the pool, beginning with those that describe their points most briefly.

    A candidate is dropped if most of its points now have a component that fits about as well. One with far more noise
    than a candidate just accepted goes back to the pool, so that more sets like the accepted one can be sought first.
    """
    mixture = state.mixture
    waiting = sorted(state.pool, key=_cost_per_point)
    finest = np.inf
    state.pool = []
    for candidate in waiting:
        owners = mixture.owners(subsample(candidate.members, 100))
        if np.mean([owner is not None and owner.noise < 1.3 * candidate.noise for owner in owners]) > 0.7:
            continue
        if candidate.noise > FINER * finest and not candidate.close:
            state.pool.append(candidate)
            continue
        before = mixture.components
        yield Move((), [candidate])
        if mixture.components != before:
            finest = min(finest, candidate.noise)


def _cost_per_point(candidate: Component) -> float:
    """Return the mean nats in which a candidate describes a member, with that member's share of its price."""
    described = candidate.cost / len(candidate)
    return described - candidate.log_density[candidate.own].mean() - np.log(len(candidate))


def _patches(state: State, name: str, effort: Effort) -> list[Patch]:
    """Return the patches among the outliers that beat chance; none if much the same rows were searched before."""
    left = state.mixture.unexplained
    if left.sum() < effort.fewest or not state.is_new_region(name, left, NEW_REGION):
        return []
    if effort is not QUICK or state.patches[0] is None or (left != state.patches[0]).any():
        found = find_patches(state.cloud, np.flatnonzero(left), effort, state.rng)
        state.patches = left, [patch for patch in found if patch.surprise > effort.chance]
    return state.patches[1]


def _is_traceable(state: State, patch: Patch) -> bool:
    """Return whether a patch is of a hypersurface, and the rules allow it to be traced."""
    return patch.dimension == state.cloud.points.shape[1] - 1 and can_trace(state.cloud, state.rules)


def _traced(state: State, patches: list[Patch]) -> Iterator[Move]:
    """Propose the hypersurfaces that are traced from some patches.

    All are traced before any is proposed, so that the best go first. No place is traced too often.
    """
    patches = [patch for patch in patches if _is_traceable(state, patch)]
    if not patches:
        return
    cloud = state.cloud
    free = state.free()
    log_clutter = state.mixture.log_background
    traces = []
    visits, failures = np.zeros(len(cloud)), 0
    fresh = (p for p in patches if 2 * np.count_nonzero(visits[p.rows] >= VISITS) < len(p.rows))
    for patch in islice(fresh, MOST_TRACES):
        traced = trace(cloud, patch.rows, free, state.rules, log_clutter)
        if traced:
            visits[np.union1d(traced.members, patch.rows)] += VISITS if traced.plain else 1
            traces.append(traced)
            failures = 0
        else:
            # A patch of most of the points that are left is only their bulk, and says little of any place.
            failures += VISITS if 2 * len(patch.rows) > free.sum() else 1
        if (failures > VISITS * PATIENCE and not _is_cluttered(state)) or not state.budget.is_left():
            break
    traces.sort(key=lambda traced: -traced.merit)
    yield from _offered(state, [(t.members, partial(component_of, cloud, t)) for t in traces])


def _grown(state: State, patches: list[Patch]) -> Iterator[Move]:
    """Propose the sets that are grown from those of some patches that cannot be traced."""

    def grown(seed: Integers, free: Mask, rules: Rules) -> Component | None:
        return grow(state.cloud, seed, free, rules, log_clutter=state.mixture.log_background)

    patches = [
        p for p in patches if not _is_traceable(state, p) and state.prior.permits_seed(state, p.rows, p.dimension)
    ]
    return _offered(state, [(patch.rows, partial(grown, patch.rows)) for patch in patches])


def _offered(state: State, seeds: list[tuple[Integers, Callable[[Mask, Rules], Component | None]]]) -> Iterator[Move]:
    """Propose a candidate for each seed whose rows are not yet covered, until too many in a row have come to nothing.

    A seed is some rows, and a function that builds its candidate from the free rows and the rules.
    """
    covered, failures = ~state.mixture.unexplained, 0
    for waiting in state.pool:
        covered[waiting.members] |= waiting.close and waiting.filling > FILLED
    for rows, candidate_of in seeds:
        if covered[rows].mean() > 0.6:
            continue
        before = state.mixture.components
        candidate = candidate_of(state.free(), state.rules)
        yield from _propose_or_pool(state, candidate)
        covered |= ~state.mixture.unexplained
        if candidate is None or candidate.thickness < THIN:
            covered[rows if candidate is None else candidate.members] = True
        waits = candidate is not None and candidate.close and not candidate.white
        failures = 0 if waits or state.mixture.components != before else failures + 1
        if failures >= PATIENCE or not state.budget.is_left():
            return


def _propose_or_pool(state: State, candidate: Component | None) -> Iterator[Move]:
    """Propose a settled candidate at once, and put any other in the pool, since a loose fit would hide better ones."""
    if candidate is not None and state.is_new("born", candidate.members.tobytes(), candidate.model.parameters):
        if state.is_settled(candidate) and not state.prior.postpones(candidate):
            yield Move((), [candidate])
        else:
            state.pool.append(candidate)
