"""The default method: climb to a good mixture and, where noise leaves room for doubt, again by other routes."""

import logging
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from .cloud import Cloud
from .counted import counted
from .grain import dithered, sharpened
from .interaction import as_independent_flats
from .mixture import Mixture
from .moves import ROUGH, Climb
from .seams import touching
from .simplify import rough_share, typical_noise

_log = logging.getLogger(__name__)
_MOST_CLIMBS = 4
# No further climb begins once the candidates, times the points that each was measured on, are this many.
_MOST_WORK = 400_000
_FINER, _BLOB = 4, 10
# Two mixtures agree if they have the same kinds of sets, and part this share of the points alike.
_AGREEMENT = 0.93


def search(
    cloud: Cloud,
    rng: np.random.Generator,
    count: int | None = None,
    tick: Callable[[], object] = lambda: None,
    start: Mixture | None = None,
) -> Mixture:
    """The irreducible components of a cloud, ``count`` of them if that is given. ``tick`` is called for each candidate."""
    best = _best_climb(start or Mixture(dithered(cloud, rng)), rng, tick)
    best = _without_blobs(best)
    if start is None and not _complete(best, count):
        best = as_independent_flats(best, count, rng)
    if count is not None and (start is None or len(best.components) > count):
        best = counted(best, count, rng)
    return sharpened(best, cloud)


def _best_climb(start: Mixture, rng: np.random.Generator, tick: Callable[[], object]) -> Mixture:
    candidates = 0

    def counting() -> None:
        nonlocal candidates
        candidates += 1
        tick()

    best = Climb(start.cloud, rng, start, counting).run()
    if rough_share(best) > ROUGH:
        # What is far finer than the surfaces is the pattern in which they were sampled, such as the plane of one sweep.
        rules = start.cloud.rules
        cloud = start.cloud.under(replace(rules, rough=True, floor=max(rules.floor, typical_noise(best) / _FINER)))
        return Climb(cloud, rng, Mixture(cloud, start.components), tick).run()
    for attempt in range(1, _MOST_CLIMBS):
        if candidates * len(best.cloud) > _MOST_WORK or _beyond_doubt(best):
            break
        other = _climb_again(start, rng, counting, low_first=attempt % 2 == 1)
        _log.debug("climb %d: %.0f %s", attempt, other.gain_across(best), other.components)
        agreed = _agree(best, other)
        best, other = (other, best) if other.gain_across(best) > 0 else (best, other)
        if agreed:
            break
        best = _crossed(best, other, rng, counting)
    return best


def _without_blobs(mixture: Mixture) -> Mixture:
    """Beside crisp components, one that is hardly thinner than the cloud is only the uneven density of the outliers."""
    if not mixture.components or not mixture.cloud.is_crisp(typical_noise(mixture)):
        return mixture
    blobs = [c for c in mixture.components if not mixture.cloud.is_crisp(c.noise / _BLOB)]
    return mixture.replaced(blobs, []) if blobs else mixture


def _complete(mixture: Mixture, count: int | None) -> bool:
    """Whether the components are as many as they should be, and leave nothing but noise."""
    explained = np.mean(mixture.labels < 0) < 0.01 and all(component.fit.white for component in mixture.components)
    return explained and count in (None, len(mixture.components))


def _beyond_doubt(mixture: Mixture) -> bool:
    """Whether every component is crisp, or they are simple sets that leave only noise and do not run into each other."""
    cloud, components = mixture.cloud, mixture.components
    if all(cloud.is_crisp(component.noise) for component in components):
        return True
    simple = all(c.fit.white and not cloud.is_coarse(c.noise) and c.system.degree <= 2 for c in components)
    curved = any(c.system.dimension == 1 < c.system.rank for c in components)
    cluttered = np.mean(mixture.labels < 0) > 0.3 and cloud.points.shape[1] == 2
    return simple and not curved and not cluttered and not any(map(touching, combinations(components, 2)))


def _climb_again(start: Mixture, rng: np.random.Generator, tick: Callable[[], object], low_first: bool) -> Mixture:
    """Start from patches. Quadrics, which cannot wander from one set to another, may be found ``low_first``."""
    cloud = start.cloud
    if low_first and cloud.rules.degree > 2 and not cloud.rules.frame:
        low = cloud.under(replace(cloud.rules, degree=2))
        start = Mixture(
            cloud, Climb(low, rng, Mixture(low, start.components), tick, whole_first=False).run(1).components
        )
    return Climb(cloud, rng, start, tick, whole_first=False).run()


def _crossed(best: Mixture, other: Mixture, rng: np.random.Generator, tick: Callable[[], object]) -> Mixture:
    """The better mixture, with whatever the other can add to it."""
    climb = Climb(best.cloud, rng, best, tick)
    return climb.run(2) if any([climb.offer_together([component]) for component in other.components]) else best


def _agree(first: Mixture, second: Mixture) -> bool:
    if sorted(c.system.kind for c in first.components) != sorted(c.system.kind for c in second.components):
        return False
    table = np.zeros((len(first.components) + 1,) * 2)
    np.add.at(table, (first.labels, second.labels), 1)
    return bool(table.max(axis=1).sum() > _AGREEMENT * table.sum())
