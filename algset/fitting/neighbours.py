"""Nearest neighbours among a few hundred landmarks, and the density along a set that they give."""

from math import lgamma, log, pi

import numpy as np
from scipy.special import digamma

from ..polynomials.arrays import Floats, Integers, kernel

# Enough to follow the ends and gaps of a set, and few enough that a search through all of them beats a tree.
LANDMARKS = 256
DENSITY_NEIGHBOURS = 8
_GOLDEN_RATIO = 0.6180339887498949


def spread(count: int, most: int) -> Integers:
    """At most ``most`` evenly spaced indices below ``count``. Rows are kept in random order, so this is a sample."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


def lots(count: int) -> Floats:
    """Numbers spread evenly between zero and one, by which to draw rows with given probabilities and no generator."""
    return np.mod(np.arange(count) * _GOLDEN_RATIO, 1.0)


def nearest(queries: Floats, landmarks: Floats, count: int) -> tuple[Integers, Floats]:
    """The (queries, count) indices of the nearest landmarks, nearest first, and their squared distances."""
    return _nearest(np.ascontiguousarray(queries), np.ascontiguousarray(landmarks.T), min(count, len(landmarks)))


def log_density_along(feet: Floats, landmarks: Floats, dimension: int, own: Integers | None = None) -> Floats:
    """The log of the probability density, per unit of the set's own volume, from which the landmarks were drawn.

    It is Kozachenko and Leonenko's (1987) estimate, whose logarithm is unbiased. ``own`` lists the feet that are
    themselves landmarks, and so must not count as their own neighbours.
    """
    count = min(DENSITY_NEIGHBOURS, len(landmarks) - 1)
    if count < 1 or not dimension:
        return np.zeros(len(feet))
    squares = nearest(feet, landmarks, count + 1)[1]
    radii = squares[:, count - 1]
    if own is not None:
        radii[own] = squares[own, count]
    unit_ball = dimension / 2 * log(pi) - lgamma(dimension / 2 + 1)
    return digamma(count) - digamma(len(landmarks)) - unit_ball - dimension / 2 * np.log(radii + 1e-300)


@kernel
def _nearest(queries: Floats, columns: Floats, count: int) -> tuple[Integers, Floats]:
    indices, squares = np.zeros((len(queries), count), np.intp), np.full((len(queries), count), np.inf)
    row = np.empty(columns.shape[1])
    for i in range(len(queries)):
        for j in range(len(row)):
            row[j] = 0.0
        for v in range(len(columns)):
            column, value = columns[v], queries[i, v]
            for j in range(len(row)):
                row[j] += (column[j] - value) ** 2
        worst = np.inf
        for j in range(len(row)):
            if row[j] < worst:
                place = count - 1
                while place and squares[i, place - 1] > row[j]:
                    squares[i, place], indices[i, place] = squares[i, place - 1], indices[i, place - 1]
                    place -= 1
                squares[i, place], indices[i, place] = row[j], j
                worst = squares[i, count - 1]
    return indices, squares
