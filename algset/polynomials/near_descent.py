"""The projection of points that are near a hypersurface, in blocks that the processor can vectorise."""

import numpy as np

from .arrays import Floats, Integers, kernel

_BLOCK, _STEPS = 64, 3


def descend_near(
    targets: Floats,
    scales: Floats,
    parents: Integers,
    factors: Integers,
    coefficients: Floats,
    derivatives: Floats,
    tolerance: float,
    cutoff: float,
) -> tuple[Floats, Floats, Floats]:
    """Return what ``descent.descend`` does for one equation, with a distance of NaN where a few steps do not settle.

    Each step projects the target onto the zeros of the equation's linear part at the last foot.
    """
    count, width = targets.shape
    results = np.empty((count, width)), np.empty(count), np.empty(count)
    scratch = np.empty((len(parents), _BLOCK)), np.empty((width, _BLOCK)), np.empty((width + 1, _BLOCK))
    _descend_near(targets, scales, parents, factors, coefficients, derivatives, tolerance, cutoff, results, scratch)
    return results


@kernel
def _descend_near(
    targets: Floats,
    scales: Floats,
    parents: Integers,
    factors: Integers,
    coefficients: Floats,
    derivatives: Floats,
    tolerance: float,
    cutoff: float,
    results: tuple,
    scratch: tuple,
) -> None:
    """The loops of ``descend_near``, which fill the ``results``."""
    count, width = targets.shape
    feet, distances, slopes = results
    powers, at, sums = scratch
    size, vanishing = 0.0, 0.0
    for v in range(width):
        size = max(size, scales[v])
    for j in range(len(parents)):
        vanishing += 1e-26 * coefficients[j] ** 2
    for first in range(0, count, _BLOCK):
        block = min(_BLOCK, count - first)
        left = block
        for i in range(block):
            distances[first + i] = np.nan
            powers[0, i] = 1.0
            for v in range(width):
                feet[first + i, v] = targets[first + i, v]
                at[v, i] = targets[first + i, v] / scales[v]
        for step in range(_STEPS):
            for j in range(1, len(parents)):
                power, parent, factor = powers[j], powers[parents[j]], at[factors[j]]
                for i in range(block):
                    power[i] = parent[i] * factor[i]
            for v in range(width + 1):
                total, weights = sums[v], derivatives[v] if v < width else coefficients
                for i in range(block):
                    total[i] = 0.0
                for j in range(len(weights)):
                    weight, power = weights[j], powers[j]
                    for i in range(block):
                        total[i] += weight * power[i]
            for i in range(block):
                row, value, slope, moved = first + i, sums[width, i], 1e-300, 0.0
                if distances[row] >= 0:
                    continue
                if value * value < vanishing:
                    value = 0.0
                for v in range(width):
                    value += sums[v, i] * (targets[row, v] - feet[row, v])
                    slope += sums[v, i] ** 2
                pull, slopes[row] = value / slope, np.sqrt(slope)
                for v in range(width):
                    foot = targets[row, v] - pull * sums[v, i]
                    moved += (foot - feet[row, v]) ** 2
                    feet[row, v], at[v, i] = foot, foot / scales[v]
                distance = abs(pull) * slopes[row]
                settled = distance < size and moved <= (tolerance * distance + 1e-13 * size) ** 2
                if settled or (not step and cutoff < distance < np.inf):
                    distances[row], left = distance, left - 1
            # The few that are left are done sooner one at a time.
            if 8 * left <= block:
                break
