"""Robust sparse subspace clustering (Soltanolkotabi, Elhamifar and Candès 2014), on the polynomial kernel.

Each point is written as a sparse combination of the others, and the graph of those weights is clustered.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..polynomials.arrays import Floats, Integers
from ..search import Budget
from .budgeting import within_budget
from .subspaces import Kernel, check_counts, spectral_clusters

# A lasso path is followed this far. The method is for subspaces of a much lower dimension.
_MOST_STEPS = 100
# A kernel resolves lengths down to the root of the rounding error, and the Gram systems lose some more.
_LEAST_NOISE = 1e-4
_NOISE_PROBES = 100


class Solution(NamedTuple):
    """The minimiser of ½‖y − Yβ‖² + ``penalty``·‖β‖₁: its ``weights`` on its ``support``, and ‖y − Yβ‖²."""

    penalty: float
    support: Integers
    weights: Floats
    misfit: float


def cluster(
    points: Floats, degree: int, n_components: int | None, rng: np.random.Generator, budget: Budget | None = None
) -> Integers:
    """Return the labels 0 … k − 1 of centred, distinct points. No monomial is built, so any degree will do."""

    def on_sample(sample: Floats, generator: np.random.Generator) -> Integers:
        check_counts(len(sample), n_components, "ssc")
        return cluster_kernel(Kernel.polynomial(sample, degree), n_components, generator)

    return within_budget(on_sample, points, rng, budget)


def cluster_kernel(kernel: Kernel, n_components: int | None, rng: np.random.Generator) -> Integers:
    """Return the labels of the points whose inner products are in ``kernel``."""
    noise = _noise_level(kernel, rng)
    solutions = (two_step_lasso(kernel, row, noise) for row in range(len(kernel)))
    return spectral_clusters(((s.support, np.abs(s.weights)) for s in solutions), n_components, rng)


def two_step_lasso(kernel: Kernel, row: int, noise: float) -> Solution:
    """The data-driven penalty: 1 / (4‖β*‖₁), where β* has the least 1-norm that leaves a residual of 2·noise.

    ‖β*‖₁ estimates the root of the dimension of the point's subspace. Both problems lie on one lasso path. No
    combination of unit vectors reaches a unit vector with a norm below 1, so less than that is shrinkage.
    """
    path = lasso_path(kernel, row)
    knots = [next(path)]
    _follow(path, knots, lambda knot: knot.misfit <= (2 * noise) ** 2)
    size = np.abs(_at_misfit(knots, (2 * noise) ** 2).weights).sum()
    # A point that is far from all others would otherwise have no neighbour.
    penalty = min(1 / (4 * max(size, 1)), knots[0].penalty / 2)
    _follow(path, knots, lambda knot: knot.penalty <= penalty)
    return _at_penalty(knots, penalty)


def _follow(path: Iterator[Solution], knots: list[Solution], far_enough: Callable[[Solution], bool]) -> None:
    """Append knots of the path until the last one is far enough, or the path ends."""
    while not far_enough(knots[-1]):
        knot = next(path, None)
        if knot is None:
            return
        knots.append(knot)


def lasso_path(kernel: Kernel, row: int) -> Iterator[Solution]:
    """The knots of the path of one point on the others, by falling penalty (Osborne, Presnell and Turlach 2000).

    scikit-learn's path copies the whole Gram matrix for each point; this asks only for the rows of the support.
    """
    target = kernel[row]
    correlations = np.where(np.arange(len(kernel)) == row, 0, target)
    support = np.array([np.abs(correlations).argmax()])
    rows, weights, penalty = kernel[support[0]][None], np.zeros(1), float(np.abs(correlations).max())
    for _ in range(_MOST_STEPS):
        yield Solution(penalty, support, weights, 1 - weights @ (target + correlations)[support])
        if penalty <= _LEAST_NOISE**2:
            return
        direction = np.linalg.solve(rows[:, support] + 1e-13 * np.eye(len(support)), np.sign(correlations[support]))
        rates = direction @ rows
        with np.errstate(divide="ignore", invalid="ignore"):
            entries = np.minimum(
                np.where(rates < 1 - 1e-9, (penalty - correlations) / (1 - rates), np.inf),
                np.where(rates > 1e-9 - 1, (penalty + correlations) / (1 + rates), np.inf),
            )
            exits = np.where(weights * direction < 0, -weights / direction, np.inf)
        entries[support] = entries[row] = np.inf
        step = max(min(entries.min(), exits.min(), penalty), 0)
        penalty, weights, correlations = penalty - step, weights + step * direction, correlations - step * rates
        if exits.min() <= step:
            kept = np.arange(len(support)) != exits.argmin()
            support, rows, weights = support[kept], rows[kept], weights[kept]
        elif penalty > 0:
            new = int(entries.argmin())
            support, rows, weights = np.append(support, new), np.vstack([rows, kernel[new]]), np.append(weights, 0)


def _at_penalty(knots: list[Solution], penalty: float) -> Solution:
    """Between knots the weights are linear in the penalty, and the misfit in its square."""
    after = next((index for index, knot in enumerate(knots) if knot.penalty < penalty), 0)
    if not after:
        return knots[0] if penalty >= knots[0].penalty else knots[-1]
    high, low = knots[after - 1], knots[after]
    share = (penalty - low.penalty) / (high.penalty - low.penalty)
    support, places = np.unique(np.r_[high.support, low.support], return_inverse=True)
    weights = np.bincount(places, np.r_[share * high.weights, (1 - share) * low.weights])
    misfit = np.interp(penalty**2, [low.penalty**2, high.penalty**2], [low.misfit, high.misfit])
    return Solution(penalty, support[weights != 0], weights[weights != 0], float(misfit))


def _at_misfit(knots: list[Solution], misfit: float) -> Solution:
    squared = np.interp(misfit, [k.misfit for k in reversed(knots)], [k.penalty**2 for k in reversed(knots)])
    return _at_penalty(knots, float(np.sqrt(squared)))


def _noise_level(kernel: Kernel, rng: np.random.Generator) -> float:
    """The source takes σ as known. Here it is the median distance of a point from the span of its first support."""
    squares = []
    for row in rng.permutation(len(kernel))[:_NOISE_PROBES]:
        support = two_step_lasso(kernel, row, 0.5).support
        gram, target = np.array([kernel[other][support] for other in support]), kernel[row][support]
        squares.append(1 - target @ np.linalg.lstsq(gram, target)[0])
    return float(np.sqrt(max(np.median(squares), _LEAST_NOISE**2)))
