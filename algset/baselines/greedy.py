"""Greedy subspace clustering (Park, Caramanis and Sanghavi 2014), on the polynomial kernel.

It is the source's variant for noisy data: nearest subspace neighbours (NSN), then spectral clustering.
"""

from collections.abc import Callable

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..search import Budget
from .budgeting import within_budget
from .subspaces import Kernel, check_counts, spectral_clusters

# The source sets both the dimension of the span and the number of neighbours to that of the subspaces, which it takes
# as known. A larger value does little harm while the span stays short of the whole space.
_NEIGHBOURS = 40
# A squared distance from a span that is rounding alone.
_INSIDE = 1e-12


def cluster(
    points: Floats, degree: int, n_components: int | None, rng: np.random.Generator, budget: Budget | None = None
) -> Integers:
    """Return the labels 0 … k − 1 of centred, distinct points. No monomial is built, so any degree will do."""

    def on_sample(sample: Floats, generator: np.random.Generator) -> Integers:
        check_counts(len(sample), n_components, "greedy")
        return cluster_kernel(Kernel.polynomial(sample, degree), n_components, generator)

    return within_budget(on_sample, points, rng, budget)


def cluster_kernel(
    kernel: Kernel, n_components: int | None, rng: np.random.Generator, neighbours: int = _NEIGHBOURS
) -> Integers:
    """Return the labels of the points whose inner products are in ``kernel``."""
    neighbours = max(min(neighbours, len(kernel) // (2 * (n_components or 4))), 1)
    rank = _grow(kernel, 0, neighbours + 1, neighbours + 1, np.nanargmax)[1]
    found = (subspace_neighbours(kernel, row, neighbours, max(rank - 1, 1)) for row in range(len(kernel)))
    return spectral_clusters(((rows, np.ones(len(rows))) for rows in found), n_components, rng)


def subspace_neighbours(kernel: Kernel, row: int, count: int, dimension: int) -> Integers:
    """NSN: collect, ``count`` times, the point nearest to the span of those collected, which stops at ``dimension``.

    Points inside the final span are neighbours too.
    """
    squares = _grow(kernel, row, count, dimension, np.nanargmin)[0]
    collected = np.isnan(squares)
    # Once the span is complete the distances stay as they are, so the other points are collected all at once.
    lacking = count + 1 - int(collected.sum())
    collected[np.argpartition(squares, lacking)[:lacking]] = True
    return np.flatnonzero(collected | (squares < _INSIDE))


def _grow(kernel: Kernel, row: int, count: int, dimension: int, pick: Callable) -> tuple[Floats, int]:
    """Each point's squared distance from a span grown by ``pick``, NaN for those picked, and the span's dimension.

    The picking ends when the span has the ``dimension``, or after ``count`` steps. This is Gram–Schmidt by inner
    products alone: a pivoted Cholesky factorisation.
    """
    squares, coordinates, rank = np.ones(len(kernel)), np.empty((dimension, len(kernel))), 0
    for _ in range(count):
        if squares[row] > _INSIDE:
            coordinates[rank] = (kernel[row] - coordinates[:rank, row] @ coordinates[:rank]) / np.sqrt(squares[row])
            squares -= coordinates[rank] ** 2
            rank += 1
        squares[row] = np.nan
        row = pick(squares)
        if rank == dimension:
            break
    squares[row] = np.nan
    return squares, rank
