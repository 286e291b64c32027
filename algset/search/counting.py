"""Bring a mixture to the number of components that the user gave."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np

from ..fitting.spectrum import principal_frame
from ..mixture.component import Component
from ..mixture.evidence import evidence
from ..mixture.partition import best_effort
from .acceptance import refitted_near
from .growth import grow
from .irreducibility import are_pieces
from .patches import THOROUGH, find_patches
from .propose.interaction import independent_flats
from .state import Move, State

# Each step tries to join or divide only so many components.
_TRIED = 5


def counted(state: State) -> None:
    """Bring the mixture to the wanted number of components, if there is one.

    The user may have given the number. For few points on flats in many columns, a clear eigengap of their shape
    interaction matrix gives it too.
    """
    found = state.mixture.components
    flats, clear = independent_flats(state)
    misfitting_flats = not any(component.system.rank for component in found) and not all(c.white for c in found)
    count = state.wanted or (len(flats) if clear and misfitting_flats else None)
    if count:
        reach_count(state, count)
        trial = state.mixture.trial(state.mixture.components, flats)
        if len(flats) == count and (trial.gain > 0 or misfitting_flats or len(state.mixture.masses) != count):
            state.mixture.apply(trial)


def reach_count(state: State, count: int) -> None:
    """Take the cheapest step towards the count until it is met, or until the points are too few for another."""
    mixture = state.mixture
    while len(mixture.masses) != count and state.budget.is_left():
        surplus = len(mixture.masses) - count
        moves = list(_fewer(state) if surplus > 0 else _more(state))
        trials = [*(refitted_near(mixture, move)[0] for move in moves), *(mixture.trial(*move) for move in moves)]
        trials = [trial for trial in trials if len(trial.removed) - len(trial.added) == np.sign(surplus)]
        if not trials:
            break
        mixture.apply(max(trials, key=lambda trial: trial.gain))


def _fewer(state: State) -> Iterator[Move]:
    """Yield moves that drop the weakest component, or join two small ones."""
    components = state.mixture.components
    yield Move([min(components, key=partial(evidence, state.mixture))], [])
    for pair in combinations(sorted(components, key=len)[:_TRIED], 2):
        whole = best_effort(state.cloud, np.union1d(pair[0].members, pair[1].members))
        if whole is not None and not are_pieces(whole, pair):
            yield Move(pair, [whole])


def _more(state: State) -> Iterator[Move]:
    """Yield moves that add a set among the outliers, however weak, or cut a large component in two."""
    cloud, free = state.cloud, state.mixture.unexplained
    rows = np.flatnonzero(free)
    if len(rows) > 8:
        seeds = [patch.rows for patch in find_patches(cloud, rows, THOROUGH, state.rng)[:_TRIED]]
        for new in filter(None, [best_effort(cloud, rows), *(grow(cloud, seed, free, state.rules) for seed in seeds)]):
            yield Move([], [new])
    for whole in sorted(state.mixture.components, key=len, reverse=True)[:_TRIED]:
        parts = _cut_in_two(whole)
        if len(parts) == 2:
            yield Move([whole], parts)


def _cut_in_two(whole: Component) -> list[Component]:
    """Return the components that fit the two halves of a component, which is cut across its widest axis."""
    points = whole.cloud.points[whole.members]
    side = points @ principal_frame(points, np.full(len(points), 1 / len(points))).axes[:, 0]
    parts = (best_effort(whole.cloud, whole.members[(side > np.median(side)) == upper]) for upper in (False, True))
    return list(filter(None, parts))
