"""A time limit for clustering methods, which have no answer until they have seen every point."""

import time
from collections.abc import Callable

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from ..polynomials.arrays import Floats, Integers
from ..search import Budget

# The first sample has at least this many points, and each later one this many times as many.
_FIRST_SAMPLE, _GROWTH = 150, 3


class TooFewPoints(ValueError):
    """A method cannot cluster so few points."""


def within_budget(
    cluster: Callable[[Floats, np.random.Generator], Integers],
    points: Floats,
    rng: np.random.Generator,
    budget: Budget | None,
) -> Integers:
    """Return the labels that ``cluster`` gives to all the points or, if the budget is too short, to a sample of them.

    Under a budget the method runs on ever larger samples, for as long as the next one would end in time if its cost
    grew with the square of the points. A point outside the last sample gets the label of its nearest one inside.
    """
    if budget is None or budget.deadline == np.inf:
        return cluster(points, rng)
    # The samples have a generator of their own, so that an ample budget gives the same answer as none.
    own = np.random.default_rng(0)
    shuffled = own.permutation(points)
    for size in _sample_sizes(len(points)):
        sample, start = shuffled[:size], time.monotonic()
        try:
            labels = cluster(sample, own)
        except TooFewPoints:
            continue
        now = time.monotonic()
        if now + _GROWTH**2 * (now - start) > budget.deadline:
            budget.spent = True
            return labels[pairwise_distances_argmin(points, sample)]
    return cluster(points, rng)


def _sample_sizes(count: int) -> list[int]:
    """Return the ascending sizes of the samples that lead up to ``count`` points."""
    smaller = count // _GROWTH
    return [*_sample_sizes(smaller), smaller] if smaller >= _FIRST_SAMPLE else []
