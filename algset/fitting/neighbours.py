"""Nearest neighbours among the landmarks of a set, and the density along it that they give."""

from math import lgamma, log, pi
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from ..polynomials.arrays import Floats, Integers, kernel

# A stored set keeps this many landmarks: enough to follow its ends and gaps.
LANDMARKS = 256
DENSITY_NEIGHBOURS = 8
# Inside a set's support, the ball out to the nearest landmark is expected to hold one, and rarely this many.
_EMPTY = 4.0
GREATEST_TAPER = DENSITY_NEIGHBOURS - _EMPTY
# A landmark on another sheet counts as thirty times as far, which leaves it out wherever the own sheet has enough.
_OTHER_SHEET = 900.0
_BLOCK = 32
_GOLDEN_RATIO = 0.6180339887498949


def spread(count: int, most: int) -> Integers:
    """At most ``most`` evenly spaced indices below ``count``. Rows are kept in random order, so this is a sample."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


def subsample(rows: Integers, most: int) -> Integers:
    """At most ``most`` of some rows."""
    return rows if len(rows) <= most else rows[spread(len(rows), most)]


def quasi_random(rows: Integers) -> Floats:
    """A fixed number between zero and one for each row, by which to draw rows with given probabilities."""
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
    """The nearest landmarks. ``own`` lists the queries that are the landmarks, and so are not their own neighbours.

    ``normals`` are a hypersurface's gradients at the queries and at the landmarks. They point in opposite directions on
    sheets that lie side by side, and a query's neighbours are then sought on its own sheet.
    """
    axis = int(np.argmax(np.ptp(landmarks[:64], axis=0)))
    order, selves = np.argsort(landmarks[:, axis]), np.full(len(queries), -1)
    if own is not None:
        selves[own[order]] = np.arange(len(order))
    columns, none = np.ascontiguousarray(landmarks[order].T), np.empty((0, 0))
    indices, squares = _nearest(
        np.ascontiguousarray(queries),
        columns,
        axis,
        np.searchsorted(columns[axis], queries[:, axis]),
        selves,
        none if normals is None else np.ascontiguousarray(normals[0]),
        none if normals is None else np.ascontiguousarray(normals[1][order]),
        min(count, len(landmarks) - (own is not None)),
    )
    return Neighbours(order[indices], squares)


def density_neighbours(landmarks: int) -> int:
    """How many neighbours give the density. Most of them must be near, even on a small closed set."""
    return min(DENSITY_NEIGHBOURS, max(landmarks // 3, 1))


def log_density_along(squares: Floats, landmarks: int, dimension: int, tapered: bool = True) -> Floats:
    """The log of the density, per unit of the set's own volume, from which some landmarks were drawn.

    ``squares`` are those of ``nearest``. It is Kozachenko and Leonenko's (1987) estimate, whose logarithm is unbiased.
    That alone falls so slowly beyond the ends of the support that its integral diverges, so it is ``tapered`` by the
    chance of so large an empty ball.
    """
    count = squares.shape[1]
    if not count or not dimension:
        return np.zeros(len(squares))
    radii = squares[:, -1] + 1e-300
    unit_ball = dimension / 2 * log(pi) - lgamma(dimension / 2 + 1)
    logs = digamma(count) - digamma(landmarks) - unit_ball - dimension / 2 * np.log(radii)
    return logs - np.maximum(count * (squares[:, 0] / radii) ** (dimension / 2) - _EMPTY, 0) if tapered else logs


def local_dimension(squares: Floats) -> float:
    """The dimension that some points have, from the growth of their balls (Levina and Bickel 2004); inf if too few."""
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
    count: int,
) -> tuple[Integers, Floats]:
    """The landmarks are sorted along an axis, and are searched in blocks outwards from each query's place on it."""
    indices, squares = np.empty((len(queries), count), np.intp), np.empty((len(queries), count))
    block, size = np.empty(_BLOCK), columns.shape[1]
    for i in range(len(queries) if count else 0):
        for k in range(count):
            indices[i, k], squares[i, k] = 0, np.inf
        low = high = max(starts[i] - _BLOCK // 2, 0)
        worst = np.inf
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
            for j in range(width):
                square = block[j]
                if square < worst and first + j != selves[i]:
                    agreement = 0.0
                    for v in range(normals.shape[1]):
                        agreement += normals[i, v] * landmark_normals[first + j, v]
                    if agreement < 0:
                        square *= _OTHER_SHEET
                    if square < worst:
                        place = count - 1
                        while place and squares[i, place - 1] > square:
                            squares[i, place], indices[i, place] = squares[i, place - 1], indices[i, place - 1]
                            place -= 1
                        squares[i, place], indices[i, place] = square, first + j
                        worst = squares[i, count - 1]
    return indices, squares
