"""Bring a mixture to the number of components that the user gave."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from .growth import grow
from .irreducible import split
from .mixture import Mixture
from .partition import best_effort
from .patches import THOROUGH, find_patches
from .polish import polished

# Each step tries to join or divide only so many components.
_TRIED = 5


def counted(mixture: Mixture, count: int, rng: np.random.Generator) -> Mixture:
    """The best mixture of ``count`` components that single steps lead to, or the nearest if the points are too few."""
    while surplus := len(mixture.components) - count:
        trials = _fewer(mixture, rng) if surplus > 0 else _more(mixture, rng)
        size = len(mixture.components) - np.sign(surplus)
        settled = [trial for trial in (polished(trial, 4) for trial in trials) if _owning(trial) == size]
        if not settled:
            break
        mixture = max(settled, key=lambda trial: trial.score)
    return mixture


def _owning(mixture: Mixture) -> int:
    """How many components win some points."""
    return int((np.bincount(mixture.labels + 1, minlength=2)[1:] > 3).sum())


def _fewer(mixture: Mixture, rng: np.random.Generator) -> Iterator[Mixture]:
    """Drop the weakest component, or join two small ones."""
    cloud, components = mixture.cloud, mixture.components
    yield mixture.replaced([components[min(range(len(components)), key=mixture.evidence)]], [])
    for pair in combinations(sorted(components, key=lambda c: len(c.members))[:_TRIED], 2):
        whole = best_effort(cloud, np.union1d(pair[0].members, pair[1].members))
        if whole is not None and not split(cloud, whole, pair, rng):
            yield mixture.replaced(pair, [whole])


def _more(mixture: Mixture, rng: np.random.Generator) -> Iterator[Mixture]:
    """Add a set among the outliers, however weak, or divide a large component across its widest axis."""
    cloud, free = mixture.cloud, mixture.labels < 0
    if free.sum() > 8:
        seeds = [patch.rows for patch in find_patches(cloud, np.flatnonzero(free), THOROUGH, rng)[:_TRIED]]
        for new in (
            best_effort(cloud, np.flatnonzero(free)),
            *(grow(cloud, rows, free, cloud.rules) for rows in seeds),
        ):
            if new is not None:
                yield mixture.replaced([], [new])
    for whole in sorted(mixture.components, key=lambda c: -len(c.members))[:_TRIED]:
        side = whole.system.frame.coordinates(cloud.points[whole.members])[:, 0]
        halves = [best_effort(cloud, whole.members[(side > np.median(side)) == upper]) for upper in (False, True)]
        if halves[0] is not None and halves[1] is not None:
            yield mixture.replaced([whole], [halves[0], halves[1]])
