"""The search for the mixture of least cost: proposers yield moves, and one function accepts them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..mixture.cloud import Cloud
from ..mixture.objective import Mixture
from .counting import counted
from .loop import descend
from .polishing import polish
from .propose import FIRST, PROPOSERS
from .state import Budget, State
from .thresholds import POINTS_EACH, ROUGH_SHARE

__all__ = ["Budget", "search"]


def search(
    start: Mixture,
    rng: np.random.Generator,
    budget: Budget,
    wanted: int | None = None,
    larger: Callable[[float], Cloud] | None = None,
    available: float = 0,
) -> Mixture:
    """The irreducible components of a cloud, ``wanted`` of them if that is given.

    If the cloud is a sample of more ``available`` rows, ``larger`` gives one of a greater size. The search starts again
    on that as soon as its components turn out to be starved of points.
    """
    state, can_grow = State(start, rng, budget, wanted), larger and available > 1.2 * len(start.cloud)
    starved = lambda state: bool(can_grow) and _shortage(state) > 1
    for proposers in (FIRST, PROPOSERS):
        descend(state, proposers, starved)
        if not state.rules.roughness and (roughness := _roughness(state)) and budget.is_left():
            rough = state.cloud.under(replace(state.rules, roughness=roughness))
            return search(Mixture(rough), rng, budget, wanted, larger, available)
    shortage = _shortage(state) if state.mixture.masses else np.sqrt(available / len(start.cloud))
    if larger and can_grow and shortage > 1 and budget.is_left():
        size = len(start.cloud) * max(shortage, 3 if state.mixture.masses else 8)
        return search(
            Mixture(larger(size).under(state.rules)),
            rng,
            budget,
            wanted,
            larger if state.mixture.masses else None,
            available,
        )
    counted(state)
    if polish(state.mixture) and not wanted:
        descend(state, PROPOSERS)
        polish(state.mixture)
    return state.mixture


def _roughness(state: State) -> float:
    """One if many points are on sets that fit closely but not to the noise. The user's terms are taken to be true."""
    components = state.mixture.components
    rough = sum(len(component) for component in components if component.close and not component.white)
    return float(rough > ROUGH_SHARE * max(sum(map(len, components)), len(state.cloud) / 2) and not state.rules.frame)


def _shortage(state: State) -> float:
    """By what factor the typical component has too few points; one if it has a third as many as it should."""
    sizes = [len(component) for component in state.mixture.masses]
    typical = np.median(sizes if len(sizes) > 11 else np.repeat(sizes, sizes)) if len(sizes) > 3 else np.inf
    return float(POINTS_EACH / typical) if 2.5 * typical < POINTS_EACH else 1.0
