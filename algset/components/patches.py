"""Small flat patches, from which regions grow."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..fitting.neighbours import nearest
from ..polynomials.arrays import Floats, Integers
from .cloud import Cloud
from .component import Component

_TRIALS = 10
_HIGHEST_DIMENSION = 16
# A patch gets no credit for being thinner than this share of its width: on a grid, every row is an exact line.
_THINNEST = 0.01


class Patch(NamedTuple):
    """Some points near one flat, and the nats by which that is more than chance."""

    surprise: float
    rows: Integers


def flat_patches(
    cloud: Cloud, among: Integers, count: int, rng: np.random.Generator, inside: Component | None = None
) -> list[Patch]:
    """About ``count`` patches of each of several sizes, the most surprising per point first.

    Chance means that the points fill space or, ``inside`` a component, that they fill the component and its noise.
    """
    columns = cloud.points.shape[1]
    smallest = 10 + 3 * min(columns, _HIGHEST_DIMENSION) // 2
    sizes = {min(size, len(among)) for size in (smallest, 2 * smallest, 4 * smallest, len(among) // 8)}
    sizes = {size for size in sizes if size >= max(min(smallest, len(among)), 6)}
    ranked = []
    for size in sorted(sizes):
        # A wide ball is thinned out, so that heavy noise is seen at the scale at which it is thin.
        pool = among[:: max(size // (4 * smallest), 1)]
        size = min(size, 4 * smallest)
        centres = rng.choice(pool, min(count, 2 * len(pool) // size + 8, len(pool)), replace=False)
        balls = pool[nearest(cloud.points[centres], cloud.points[pool], size)[0]]
        ranked += [(patch.surprise / size**0.5, patch) for patch in _flattest(cloud, balls, rng, inside)]
    return [patch for _, patch in sorted(ranked, key=lambda pair: -pair[0])]


def _flattest(cloud: Cloud, balls: Integers, rng: np.random.Generator, inside: Component | None) -> list[Patch]:
    """For each ball, the points near the most surprising of some random flats through its centre."""
    (count, size), columns = balls.shape, cloud.points.shape[1]
    offsets = cloud.points[balls] - cloud.points[balls[:, :1]]
    radii = np.linalg.norm(offsets[:, -1], axis=1)[:, None, None]
    residuals = np.repeat(offsets[:, None] / radii[..., None], _TRIALS, axis=1)
    spanning = 1 + np.argsort(rng.random((count, _TRIALS, size - 1)), axis=2)
    ball, trial = np.arange(count), np.arange(_TRIALS)
    best, members = np.zeros(count), np.zeros((count, size), bool)
    given = cloud.rules.dimension
    for dimension in range(1, min(given or _HIGHEST_DIMENSION, columns - 1, size // 3) + 1):
        axis = residuals[ball[:, None], trial, spanning[:, :, dimension - 1]]
        axis /= np.linalg.norm(axis, axis=2, keepdims=True) + 1e-300
        residuals -= (residuals @ axis[..., None]) * axis[:, :, None]
        if given not in (None, dimension):
            continue
        distances = np.sqrt(np.einsum("btpv,btpv->btp", residuals, residuals))
        widths = np.maximum(np.sort(distances, axis=2)[:, :, dimension + 1 :], _THINNEST)
        surprises = _surprises(_log_chances(widths, radii, dimension, columns, inside)).reshape(count, -1)
        winner = surprises.argmax(axis=1)
        better = surprises[ball, winner] > best
        near = distances[ball, winner // widths.shape[2]] <= widths.reshape(count, -1)[ball, winner, None]
        best[better], members[better] = surprises[ball, winner][better], near[better]
    return [Patch(float(best[b]), balls[b, members[b]]) for b in ball if best[b] > 0]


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


def _surprises(log_chances: Floats) -> Floats:
    """Chernoff's bound, in nats, on finding j points within the j-th width."""
    total = log_chances.shape[-1]
    share = np.arange(1, total + 1) / total
    chances = np.exp(log_chances)
    divergence = xlogy(share, share) + xlogy(1 - share, 1 - share) - share * log_chances
    divergence -= (1 - share) * np.log1p(-np.minimum(chances, 0.999))
    return np.where((share > chances) & (share * total >= 4), total * divergence, 0)
