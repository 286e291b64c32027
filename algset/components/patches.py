"""Patches that are flatter or rounder than chance, from which regions grow."""

from math import frexp, log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import xlogy

from ..polynomials.arrays import Floats, Integers, Mask, kernel
from .cloud import Cloud
from .component import Component

_HIGHEST_DIMENSION = 16
_HIGHEST_SPHERE = 3
# Distances are counted in bins. The k-th ends at 2^(−k/2) of the ball's radius.
_BINS = 24
# The first bin that counts as thin.
_THIN = 8
# The points within a width are compared with those within widths this many bins larger.
_WINDOWS = np.array([3, 6, 12, _BINS])


class Patch(NamedTuple):
    """Some points near one flat or sphere, and the nats by which that is more than chance.

    They are within ``width`` of it.
    """

    surprise: float
    rows: Integers
    width: float


class Effort(NamedTuple):
    """How many balls of each size are drawn, how many trials each gets, and how many of its points count."""

    balls: int
    trials: int
    points: int

    @property
    def chance(self) -> float:
        """The surprise that the best of all the trials reaches by luck."""
        return log(4 * self.balls * self.trials)


GLANCE, QUICK, THOROUGH = Effort(16, 15, 150), Effort(40, 16, 0), Effort(200, 45, 700)


def find_patches(
    cloud: Cloud, among: Integers, effort: Effort, rng: np.random.Generator, inside: Component | None = None
) -> list[Patch]:
    """The best patch of each of some random balls of several sizes, the most surprising first.

    Chance means that the points fill space or, ``inside`` a component, that they fill the component and its noise.
    """
    columns = cloud.points.shape[1]
    smallest = 10 + 3 * min(columns, _HIGHEST_DIMENSION) // 2
    wide = (len(among) // 3, len(among)) if effort.points and columns < 5 else ()
    sizes = {min(size, len(among)) for size in (smallest, 2 * smallest, 4 * smallest, len(among) // 8, *wide)}
    most, ranked = max(effort.points if wide else 0, 4 * smallest), []
    for size in sorted(size for size in sizes if size >= max(min(smallest, len(among)), 6)):
        # A wide ball is thinned out, so that heavy noise is seen at the scale at which it is thin.
        pool, size = among[:: max(size // most, 1)], min(size, most)
        count = effort.balls if effort.points else min(effort.balls, 2 * len(pool) // size + 8)
        count = min(count * 4 // max(columns, 4), len(pool))
        centres = cloud.points[rng.choice(pool, max(count, min(8, len(pool))), replace=False)]
        balls = pool[KDTree(cloud.points[pool]).query(centres, size)[1]]
        # The best patch of a wide ball is often just its dense middle, so half of them look for thin ones only.
        thin = len(balls) // 2 if effort is THOROUGH and size > 4 * smallest else 0
        patches = _best_patches(cloud, balls, effort.trials, rng, inside, thin)
        # Small balls are the likelier to hold one set alone.
        ranked += [(patch.surprise / sqrt(min(size, 4 * smallest)), patch) for patch in patches]
    return [patch for _, patch in sorted(ranked, key=lambda pair: -pair[0])]


def _best_patches(
    cloud: Cloud, balls: Integers, trials: int, rng: np.random.Generator, inside: Component | None, thin: int
) -> list[Patch]:
    (count, size), columns, rules = balls.shape, cloud.points.shape[1], cloud.rules
    offsets = cloud.points[balls] - cloud.points[balls[:, :1]]
    radii = np.linalg.norm(offsets[:, -1], axis=1) + 1e-300
    highest = min(rules.dimension or _HIGHEST_DIMENSION, columns - 1, size // 3)
    widths = np.maximum(2 ** (-np.arange(_BINS) / 2), rules.floor / radii[:, None])
    volumes = np.stack([_log_chances(widths, radii[:, None], d, columns, inside) for d in range(highest + 1)], axis=1)
    windows = np.maximum(np.arange(_BINS)[:, None] - _WINDOWS, 0)
    log_chances = np.minimum(volumes[..., None] - volumes[:, :, windows], -1e-3)
    log_chances[:thin, :, :_THIN] = -1e-9
    picks = rng.integers(1, size, (count, trials, highest + 1))
    counts = np.arange(size + 1.0)
    surprises, limits, near = _try_samples(
        np.ascontiguousarray((offsets / radii[:, None, None]).transpose(0, 2, 1)),
        picks,
        rules.dimension or 1,
        _HIGHEST_SPHERE if rules.degree > 1 and rules.dimension in (None, 1, 2) else 0,
        windows,
        log_chances,
        np.log(-np.expm1(log_chances)),
        xlogy(counts, counts),
    )
    return [Patch(surprises[b], balls[b, near[b]], sqrt(limits[b]) * radii[b]) for b in np.flatnonzero(surprises > 0)]


def _log_chances(widths: Floats, radii: Floats, dimension: int, columns: int, inside: Component | None) -> Floats:
    """The log of the chance that a point of the ball is within each relative width of a flat."""
    along = np.log(np.minimum(1.5 * widths, 1))
    if inside is None:
        return (columns - dimension) * along
    system = inside.system
    if dimension > system.dimension:
        return np.zeros_like(widths)
    across = np.log(np.minimum(widths * radii / inside.noise, 1))
    return (system.dimension - dimension) * along + system.codimension * across


@kernel
def _try_samples(
    offsets: Floats,
    picks: Integers,
    lowest: int,
    highest_sphere: int,
    windows: Integers,
    log_chances: Floats,
    log_misses: Floats,
    entropies: Floats,
) -> tuple[Floats, Floats, Mask]:
    """For each ball of (columns, points) ``offsets``, the best surprise, its squared width and its points.

    A trial adds its ``picks`` one at a time. With the centre, j of them span a flat of dimension j, and in it a
    sphere of dimension j − 1, whose ``powers`` are zero on it.
    """
    count, columns, size = offsets.shape
    best, limits, members = np.zeros(count), np.zeros(count), np.zeros((count, size), np.bool_)
    residuals, axis, within = np.empty((columns, size)), np.empty(columns), np.empty(_BINS, np.intp)
    heights, powers, flat, round_ = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    for b in range(count):
        for t, trial in enumerate(picks[b]):
            # The last trials pick among the best points so far, which are far likelier to lie on one set.
            if 3 * t >= 2 * picks.shape[1] and best[b] > 0:
                chosen = np.flatnonzero(members[b])[1:]
                trial[:] = chosen[trial % len(chosen)]
            residuals[:], powers[:], radius = offsets[b], 0.0, 0.0
            for j in range(1, len(trial) + (len(trial) - 1 <= highest_sphere)):
                pick = trial[j - 1]
                length = sqrt(np.sum(residuals[:, pick] ** 2))
                if length < 1e-7:
                    break
                axis[:], heights[:], flat[:] = residuals[:, pick] / length, 0.0, 0.0
                for v in range(columns):
                    for p in range(size):
                        heights[p] += axis[v] * residuals[v, p]
                for v in range(columns):
                    for p in range(size):
                        residuals[v, p] -= axis[v] * heights[p]
                        flat[p] += residuals[v, p] ** 2
                centre = (powers[pick] + length**2) / (2 * length)
                radius += centre**2
                for p in range(size):
                    powers[p] += heights[p] * (heights[p] - 2 * centre)
                    round_[p] = flat[p] + powers[p] ** 2 / (4 * radius)
                for dimension, squares in ((j, flat), (j - 1, round_)):
                    if dimension < lowest or dimension >= len(trial) or (dimension < j and dimension > highest_sphere):
                        continue
                    surprise, limit = _surprise(
                        squares, j + 1, within, windows, log_chances[b, dimension], log_misses[b, dimension], entropies
                    )
                    if surprise > best[b]:
                        best[b], limits[b], members[b] = surprise, limit, squares < limit
    return best, limits, members


@kernel
def _surprise(
    squares: Floats,
    spanning: int,
    within: Integers,
    windows: Integers,
    log_chances: Floats,
    log_misses: Floats,
    entropies: Floats,
) -> tuple[float, float]:
    """Chernoff's bound, in nats, on so many of a window's points being in its core; and the core's squared width.

    The ``spanning`` points are in it by construction, and do not count.
    """
    within[:] = 0
    for square in squares:
        within[min(max(-frexp(square + 1e-30)[1], 0), _BINS - 1)] += 1
    within[-1] -= spanning
    for k in range(_BINS - 2, -1, -1):
        within[k] += within[k + 1]
    best, limit = 0.0, 0.0
    for k in range(1, _BINS):
        hits = within[k]
        if hits < 4:
            break
        for w in range(windows.shape[1]):
            total = within[windows[k, w]]
            surprise = entropies[hits] + entropies[total - hits] - entropies[total]
            surprise -= hits * log_chances[k, w] + (total - hits) * log_misses[k, w]
            if surprise > best and hits > total * np.exp(log_chances[k, w]):
                best, limit = surprise, 0.5**k
    return best, limit
