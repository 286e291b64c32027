"""One search: the loop, with the two things that must be estimated as it goes, the roughness and the sample's size."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..mixture.cloud import Cloud
from ..mixture.component import THIN, Component
from ..mixture.objective import Mixture
from ..mixture.partition import carried_over
from .counting import counted
from .loop import descend
from .polishing import polish
from .propose import PROPOSERS, deaths, higher_degrees
from .state import Budget, State
from .thresholds import POINTS_EACH, ROUGH_SHARE, SCRAP


class Sampler(NamedTuple):
    """The cloud is a sample of so many ``available`` rows, and ``draw`` gives one of about another size.

    ``blur`` gives the same sample with so much noise added, as every later one will be. It is told if rays swept cones.
    """

    available: float
    draw: Callable[[float], Cloud]
    blur: Callable[[float, bool], Cloud]


def search(
    start: Mixture, rng: np.random.Generator, budget: Budget, wanted: int | None = None, sampler: Sampler | None = None
) -> Mixture:
    """The irreducible components of a cloud, ``wanted`` of them if that is given. It may end on a larger sample."""
    state = State(start, rng, budget, wanted)
    may_grow = sampler is not None and sampler.available > 1.2 * len(start.cloud)
    may_blur = sampler is not None and not start.cloud.rules.swept
    state = _descended(state, lambda s: (may_grow and _shortage(s) > 1) or (may_blur and s.sweep_scatter > 0))
    if sampler and may_blur and state.sweep_scatter:
        curved = any(sheet.system.rank for sheet, _ in state.sheets)
        return search(Mixture(sampler.blur(state.sweep_scatter, curved)), rng, budget, wanted, sampler)
    found = bool(state.mixture.masses)
    if sampler and may_grow and (not found or _shortage(state) > 1) and budget.is_left():
        # Sets with very few points each look like no structure at all, so that is checked once on many more.
        larger = sampler.draw(len(start.cloud) * (max(_shortage(state), 3) if found else 8))
        sure = [c for c in state.mixture.components if state.is_settled(c) and (c.is_pinned_down or not c.white)]
        start = carried_over(state.mixture, sure, larger.under(state.rules))
        return search(start, rng, budget, wanted, sampler if found else None)
    counted(state)
    if polish(state.mixture, {c for c in state.mixture.masses if _is_final(state, c)}) and not wanted:
        state.converged.update(polished := set(state.mixture.components))
        descend(state, PROPOSERS)
        polish(state.mixture, polished)
    if not wanted:
        # The last steps of EM may have left a scrap that no longer pays.
        descend(State(state.mixture, rng, budget), [deaths])
    return state.mixture


def _is_final(state: State, component: Component) -> bool:
    """Whether EM has converged on a sure set that has hardly a point in doubt."""
    shares = state.mixture.responsibilities(component)[component.own]
    return component in state.converged and component.is_sure and bool(np.mean(shares < 0.9) < SCRAP)


def _descended(state: State, starved: Callable[[State], bool]) -> State:
    """The loop, under the prices for roughness if the cloud turns out to be rough.

    Without them a rough surface is cut up until its pieces look smooth, so the loop starts again at the first sign of
    roughness. A wrong set gives that sign too, but it does not last.
    """
    smooth = not state.rules.roughness

    def stop(state: State) -> bool:
        return starved(state) or (smooth and _is_rough(state.mixture))

    descend(state, PROPOSERS, stop)
    if smooth and _is_rough(state.mixture):
        # A lone set has no others to show whether the cloud is rough, so its misfit may be that of too low a degree.
        descend(state, [higher_degrees])
        descend(state, PROPOSERS, stop)
    if smooth and _is_rough(state.mixture):
        start = Mixture(state.cloud.under(replace(state.rules, roughness=1.0)))
        rough = State(start, state.rng, state.budget, state.wanted)
        descend(rough, PROPOSERS, starved)
        if _is_rough(rough.mixture):
            return rough
        descend(state, PROPOSERS, starved)
    return state


def _is_rough(mixture: Mixture) -> bool:
    """Whether many points are on sets that fit closely but not to the noise. The user's terms are taken to be true.

    In a room the walls take in what hangs on them and are not close, so several named surfaces that misfit count too.
    """
    misfits = [component for component in mixture.masses if not component.white]
    thin = THIN if mixture.cloud.rules.roughness else THIN / 10
    walls = [c for c in misfits if c.system.dimension > 1 and c.model.family.irreducible and c.thickness < thin]
    count = sum(len(c) for c in misfits if c.close or (len(walls) > 2 and c in walls))
    explained = max(sum(map(len, mixture.masses)), len(mixture.cloud) / 2)
    return count > ROUGH_SHARE * explained and mixture.cloud.rules.frame is None


def _shortage(state: State) -> float:
    """By what factor the typical component has too few points; one unless that is clearly so, of several."""
    mixture, sizes = state.mixture, [len(component) for component in state.mixture.masses]
    # Large sets that wait, or that misfit, may yet take the small ones in.
    doubtful = [*(c for c in state.pool if c.thickness < THIN), *(c for c in mixture.masses if not state.is_settled(c))]
    if sum(len(c) for c in doubtful if len(c) > POINTS_EACH) > ROUGH_SHARE / 2 * len(state.cloud):
        return 1.0
    crowded = len(sizes) > 11 and not mixture.cloud.rules.roughness
    typical = np.median(sizes if crowded else np.repeat(sizes, sizes)) if len(sizes) > 3 else np.inf
    return float(POINTS_EACH / typical) if 2.5 * typical < POINTS_EACH else 1.0
