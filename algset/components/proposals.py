"""Propose sets for the points that have none: from whole regions, and by growing patches."""

from collections.abc import Iterator

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.selection import choose
from .component import Component
from .growth import grow
from .patches import QUICK, THOROUGH, Effort, Patch, find_patches
from .state import State

# Patches are given up after this many have failed in a row; and after so many, those that are no finer.
_PATIENCE, _PATIENCE_PER_SCALE = 12, 5
_MOST_DRAWS = 6
_MOST_ISLANDS = 30


def propose(state: State, whole_first: bool = True) -> bool:
    """Offer what can be found, and say whether any of it helped. Loose fits come last, as they would hide better ones.

    Trying the ``whole_first`` settles clean data at once, but in heavy noise a loose fit can then pass for true.
    """
    loose: list[Component] = []
    progress = bool(whole_first or state.mixture.components) and _from_regions(state, loose)
    progress |= _from_patches(state, QUICK, loose)
    # With nothing finer in sight, the noise is simply heavy.
    if not state.mixture.components:
        progress |= _offer_loose(state, loose)
    progress |= _comb(state, loose)
    reserve, state.reserve = state.reserve, []
    if len(reserve) > 1:
        progress |= state.offer_together(reserve)
    if progress and state.cloud.is_crisp(state.mixture.typical_noise):
        loose = [candidate for candidate in loose if state.cloud.is_crisp(candidate.noise)]
    return _offer_loose(state, loose) or progress


def _comb(state: State, loose: list[Component]) -> bool:
    """Look thoroughly among the outliers, unless that has been done in vain."""
    left = state.mixture.labels < 0
    if np.sum(left ^ state.combed) < 0.15 * left.sum():
        return False
    # Candidates that nearly passed are the scent of a set that a luckier patch will grow into.
    found = _from_patches(state, THOROUGH, loose) or (len(state.reserve) > 1 and _from_patches(state, THOROUGH, loose))
    if not found:
        state.combed = left
    return found


def _offer_loose(state: State, loose: list[Component]) -> bool:
    candidates, loose[:] = sorted(loose, key=lambda c: (not c.fit.white, c.noise)), []
    return sum(map(state.offer, candidates)) > 0


def _is_loose(state: State, candidate: Component) -> bool:
    """Whether a candidate is far less close than the components so far, or than the first should be."""
    if not state.mixture.components:
        return state.cloud.is_coarse(candidate.noise)
    return not state.cloud.is_crisp(candidate.noise) and candidate.noise > 4 * state.mixture.typical_noise


def _from_regions(state: State, loose: list[Component]) -> bool:
    """Try all the free points as one set, and then each island of them. That settles clean and sparse data."""
    cloud, progress, free = state.cloud, False, state.free()
    enough = 600 if cloud.points.shape[1] <= 3 else 2500
    for rows in [np.flatnonzero(free), *cloud.islands(free)[:_MOST_ISLANDS]]:
        # A few points less can turn a small region into one set, but not a large one.
        region, change = cloud.mask(rows), max(len(rows) - 300, 0) / 10
        if len(rows) < 4 or free[rows].mean() < 0.5 or any(np.sum(region ^ old) <= change for old in state.regions):
            continue
        state.regions.append(region)
        fit = choose(cloud.points[rows[spread(len(rows), enough)]], cloud.rules)
        candidate = fit and grow(cloud, rows, free, cloud.rules, fit.system)
        if candidate and candidate.fit.white and not _is_loose(state, candidate):
            progress |= state.offer(candidate)
            free = state.free()
        elif candidate:
            loose.append(candidate)
    return progress


def _from_patches(state: State, effort: Effort, loose: list[Component]) -> bool:
    """Grow from patches, best first. Wide ones are often mere density, so each scale has its own patience."""
    cloud, progress, left, failures = state.cloud, False, np.sum(state.mixture.labels < 0), list[float]()
    for patch in _seeds(state, effort):
        wide = cloud.is_coarse(patch.width / 2) and (state.mixture.components or effort is THOROUGH)
        if sum(width < 1.5 * patch.width for width in failures) >= (1 if wide else _PATIENCE_PER_SCALE):
            continue
        waiting, candidate = len(state.reserve), grow(cloud, patch.rows, state.free(), cloud.rules)
        if candidate is not None and _is_loose(state, candidate):
            loose.append(candidate)
            failures.append(patch.width)
        elif state.offer(candidate):
            progress, failures = True, [width for width in failures if width > 2 * patch.width]
        # A near miss counts as a third of a failure.
        elif len(state.reserve) == waiting or len(state.reserve) % 3 == 0:
            failures.append(patch.width)
        if len(failures) >= _PATIENCE:
            break
        if (now := np.sum(state.mixture.labels < 0)) < 0.75 * left:
            left = now
            progress |= _from_regions(state, loose)
    return progress


def _seeds(state: State, effort: Effort) -> Iterator[Patch]:
    """Patches among the outliers, without those that are mostly inside one as fine that came before."""
    finest = np.full(len(state.cloud), np.inf)
    for _ in range(_MOST_DRAWS):
        among = np.flatnonzero(state.mixture.labels < 0)
        if len(among) < (6 if effort is QUICK else 30):
            return
        for patch in find_patches(state.cloud, among, effort, state.rng):
            covered = (finest[patch.rows] < 1.5 * patch.width) | (state.mixture.labels[patch.rows] >= 0)
            if patch.surprise > effort.chance and covered.mean() < 0.5:
                finest[patch.rows] = np.minimum(finest[patch.rows], patch.width)
                yield patch
        if np.sum(state.mixture.labels < 0) > 0.98 * len(among):
            return
