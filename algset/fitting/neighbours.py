"""Nearest neighbours among the landmarks of a set, and the density along it that they give."""

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from ..polynomials.arrays import Floats, Integers, kernel

# A stored set keeps this many landmarks: enough to follow its ends and gaps.
LANDMARKS = 256
# The density along a set is estimated from this many nearest landmarks.
DENSITY_NEIGHBOURS = 8
# Inside a set's support, the ball out to the nearest landmark is expected to hold one, and rarely this many.
_EMPTY = 4.0
# The most nats by which the taper of ``log_density_along`` can lower a log density.
GREATEST_TAPER = DENSITY_NEIGHBOURS - _EMPTY
# A landmark on another sheet counts as thirty times as far, which leaves it out wherever the own sheet has enough.
_OTHER_SHEET = 900.0
# The number of neighbours by which the end of a curve is recognised.
END_NEIGHBOURS = 24
# A point is an end if the length of their ``lopsidedness`` is above this.
_ONE_SIDED = 0.93
# The search measures this many landmarks at a time.
_BLOCK = 48
# The squared distance to a query's last neighbour is seldom this many times that of the queries before it.
_AMPLE = 2.0
_GOLDEN_RATIO = 0.6180339887498949


def spread(count: int, most: int) -> Integers:
    """Return at most ``most`` evenly spaced indices below ``count``.

    Rows are kept in random order, so these indices are a random sample.
    """
    return np.arange(count) if count <= most else np.arange(most) * count // most


def subsample(rows: Integers, most: int) -> Integers:
    """Return at most ``most`` evenly spaced entries of ``rows``."""
    return rows if len(rows) <= most else rows[spread(len(rows), most)]


def quasi_random(rows: Integers) -> Floats:
    """Return a fixed number between zero and one for each row, by which to draw rows with given probabilities."""
    return np.mod((rows + 1) * _GOLDEN_RATIO, 1.0)


class Neighbours(NamedTuple):
    """The (queries, count) indices of the nearest landmarks, nearest first, and their squared distances."""

    indices: Integers
    squares: Floats


def nearest(
    queries: Floats,
    landmarks: Floats,
    count: int,
    own: Integers | None = None,
    normals: tuple[Floats, Floats] | None = None,
) -> Neighbours:
    """Find the ``count`` nearest landmarks of each query. Both are (points, columns) arrays.

    If the landmarks are among the queries, ``own`` has their indices there, and none is then its own neighbour.
    ``normals`` are a hypersurface's gradients at the queries and at the landmarks. They point in opposite directions on
    sheets that lie side by side, and a query's neighbours are then sought on its own sheet.
    """
    axis = int(np.argmax(np.ptp(landmarks[:64], axis=0)))
    order = np.argsort(landmarks[:, axis])
    selves = np.full(len(queries), -1)
    if own is not None:
        selves[own[order]] = np.arange(len(order))
    columns = np.ascontiguousarray(landmarks[order].T)
    none = np.empty((0, 0))
    available = len(landmarks) if own is None else len(landmarks) - 1
    count = min(count, available)
    indices, squares = np.empty((len(queries), count), np.intp), np.empty((len(queries), count))
    block, best = np.empty(_BLOCK), np.empty(count)
    _nearest(
        np.ascontiguousarray(queries),
        columns,
        axis,
        np.searchsorted(columns[axis], queries[:, axis]),
        selves,
        none if normals is None else np.ascontiguousarray(normals[0]),
        none if normals is None else np.ascontiguousarray(normals[1][order]),
        (indices, squares),
        (block, block.view(np.int64), best, best.view(np.int64), np.empty(_BLOCK + 1, np.intp)),
    )
    return Neighbours(order[indices], squares)


def density_neighbours(landmarks: int) -> int:
    """Return how many neighbours to estimate the density from, given the number of landmarks.

    Most of those neighbours must be near, even on a small closed set.
    """
    return min(DENSITY_NEIGHBOURS, max(landmarks // 3, 1))


def log_density_along(squares: Floats, landmarks: int, dimension: int, tapered: bool = True) -> Floats:
    """Estimate at each query the log density of the landmarks, per unit of the set's own volume.

    ``squares`` has the (queries, neighbours) squared distances from ``nearest``, and ``landmarks`` is their total
    number. The estimate is Kozachenko and Leonenko's (1987), whose logarithm is unbiased. That alone falls so slowly
    beyond the ends of the support that its integral diverges, so it is ``tapered`` by the chance of so large an empty
    ball.
    """
    count = squares.shape[1]
    if not count or not dimension:
        return np.zeros(len(squares))
    radii = squares[:, -1] + 1e-300
    unit_ball = dimension / 2 * log(pi) - lgamma(dimension / 2 + 1)
    logs = digamma(count) - digamma(landmarks) - unit_ball - dimension / 2 * np.log(radii)
    return logs - np.maximum(count * (squares[:, 0] / radii) ** (dimension / 2) - _EMPTY, 0) if tapered else logs


def lopsidedness(offsets: Floats) -> Floats:
    """Return the mean of each point's (points, neighbours, columns) offsets, over their mean length.

    The result is near zero inside a set, and is the unit vector that points inward at the end of a curve.
    """
    return offsets.sum(axis=1) / (np.linalg.norm(offsets, axis=2).sum(axis=1, keepdims=True) + 1e-300)


def curve_ends(feet: Floats, neighbours: Integers) -> tuple[Integers, Floats]:
    """Return the indices of the feet at which a curve ends, one for each end, and the direction inward at each.

    ``neighbours`` has a few of each foot's nearest others. By chance those can all lie on one side, so more are asked.
    """
    sides = lopsidedness(feet[neighbours] - feet[:, None])
    suspects = np.flatnonzero(np.linalg.norm(sides, axis=1) > _ONE_SIDED)
    if not len(suspects) or len(feet) <= END_NEIGHBOURS:
        return suspects[:0], sides[:0]
    indices = nearest(feet[suspects], feet, END_NEIGHBOURS).indices
    sides = lopsidedness(feet[indices] - feet[suspects, None])
    lengths, ends = np.linalg.norm(sides, axis=1), list[int]()
    for place in np.argsort(-lengths):
        if lengths[place] > _ONE_SIDED and not any(suspects[place] in indices[end] for end in ends):
            ends.append(place)
    return suspects[ends], sides[ends] / lengths[ends, None]


def local_dimension(squares: Floats) -> float:
    """Estimate the intrinsic dimension of points from the (points, neighbours) squared distances of ``nearest``.

    The estimate is Levina and Bickel's (2004), and is infinite if there are fewer than three neighbours.
    """
    if squares.shape[1] < 3:
        return np.inf
    return 2 / (float(np.log((squares[:, -1:] + 1e-300) / (squares[:, :-1] + 1e-300)).mean()) + 1e-9)


@kernel
def _nearest(
    queries: Floats,
    columns: Floats,
    axis: int,
    starts: Integers,
    selves: Integers,
    normals: Floats,
    landmark_normals: Floats,
    results: tuple,
    scratch: tuple,
) -> None:
    """Fill the ``results`` with the (queries, count) indices and squared distances of the nearest landmarks.

    ``columns`` has the (columns, landmarks) coordinates, sorted along ``axis``. They are searched in blocks outwards
    from each query's position in that order, ``starts``. ``selves`` has each query's own index among the landmarks, or
    -1.

    Mispredicted branches would take most of the time. So the search first looks only a little further than the last
    queries had to, and is repeated without that limit if it finds too few. It also sorts keys without branches. A key
    is a squared distance whose last bits are replaced by the landmark's index.
    """
    indices, squares = results
    block, block_keys, best, best_keys, within = scratch
    count, size = len(best), columns.shape[1]
    index_bits, guess, i, again = 1, np.inf, 0, False
    while index_bits < size:
        index_bits = 2 * index_bits + 1
    while count and i < len(queries):
        for k in range(count):
            best[k] = np.inf
        low = high = max(starts[i] - _BLOCK // 2, 0)
        worst = np.inf if again else guess
        while True:
            below = max(queries[i, axis] - columns[axis, low - 1], 0.0) if low > 0 else np.inf
            above = max(columns[axis, high] - queries[i, axis], 0.0) if high < size else np.inf
            if not min(below, above) ** 2 < worst:
                break
            if above <= below:
                first, high = high, min(high + _BLOCK, size)
                width = high - first
            else:
                width = min(_BLOCK, low)
                first = low = low - width
            for j in range(width):
                block[j] = 0.0
            for v in range(len(columns)):
                value, column = queries[i, v], columns[v, first : first + width]
                for j in range(width):
                    block[j] += (column[j] - value) ** 2
            if first <= selves[i] < first + width:
                block[selves[i] - first] = np.inf
            found = 0
            for j in range(width):
                within[np.uintp(found)] = j
                found += block[j] < worst
            for j in within[:found]:
                agreement = 0.0
                for v in range(normals.shape[1]):
                    agreement += normals[i, v] * landmark_normals[first + j, v]
                block[j] *= _OTHER_SHEET if agreement < 0 else 1.0
                key = block_keys[j] & ~index_bits | first + j
                for k in range(count):
                    best_keys[k], key = min(best_keys[k], key), max(best_keys[k], key)
            worst = min(worst, best[-1])
        again = not again and best[-1] >= guess
        if not again:
            for k in range(count):
                indices[i, k] = best_keys[k] & index_bits
                best_keys[k] &= ~index_bits
                squares[i, k] = best[k]
            guess, i = min(0.7 * guess + 0.3 * _AMPLE * best[-1], 2 * _AMPLE * best[-1]), i + 1
