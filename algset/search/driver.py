"""One search from its start to its answer, under one prior."""

import numpy as np

from ..mixture.component import Component
from ..mixture.objective import Mixture
from .counting import counted
from .exact_flats import within_exact_flats
from .loop import run
from .polishing import polish
from .prior import Prior
from .propose import PROPOSERS, deaths
from .state import State
from .thresholds import SCRAP

GENERAL = Prior("general", PROPOSERS)


def search(state: State) -> Mixture:
    """Take moves until none is left, and return the concluded mixture.

    A caller that wants to watch the search, and perhaps to abandon it, iterates over ``loop.progress`` instead, and
    then calls ``conclude``.
    """
    run(state, state.prior.proposers)
    return conclude(state)


def conclude(state: State) -> Mixture:
    """Meet the wanted number of components, run the last steps of EM, and return the mixture."""
    mixture = state.mixture
    counted(state)
    overlapping = polish(mixture, {component for component in mixture.masses if _is_final(state, component)})
    if overlapping and not state.wanted:
        polished = set(mixture.components)
        state.converged.update(polished)
        run(state, state.prior.proposers)
        polish(mixture, polished)
    if not state.wanted:
        # The last steps of EM may have left a small component that no longer pays for itself.
        run(State(mixture, state.prior, state.rng, state.budget), [deaths])
    inner = within_exact_flats(state)
    return inner if inner and state.wanted in (None, len(inner.masses)) else mixture


def _is_final(state: State, component: Component) -> bool:
    """Return whether EM has converged on a well-determined named set that has hardly a point in doubt."""
    shares = state.mixture.responsibilities(component)[component.own]
    return component in state.converged and component.is_sure and bool(np.mean(shares < 0.9) < SCRAP)
