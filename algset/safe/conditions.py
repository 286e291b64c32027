"""Conditions that settle safe improvement without a linear program."""

import numpy as np
from numpy.typing import ArrayLike

from .losses import LossName
from .problem import Problem, read_rows, read_vector
from .supervised import supervised_weights


def margin_condition(
    labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, *, loss: LossName = "quadratic", alpha: float = 1.0
) -> bool:
    """Whether Theorem 3 applies, so that a safe improvement exists. False decides nothing.

    It applies when the loss rises beyond margin 1, every unlabelled score is outside [−1, 1], and the labelled risk is
    differentiable at its minimiser. The arguments are those of :func:`safe_improvement`.

    >>> margin_condition([[1], [-1]], [1, -1], [[4], [-2]])
    True
    """
    problem = Problem.read(labelled, labels, unlabelled, loss, alpha)
    weights = supervised_weights(problem)
    sizes = np.abs(problem.unlabelled @ weights)
    outside = len(sizes) > 0 and np.all(sizes > 1)
    smooth = not problem.loss.kinks(np.r_[problem.signed @ weights, sizes]).any()
    return bool(not problem.loss.decreasing and outside and smooth)


def quadratic_condition(unlabelled: ArrayLike, weights: ArrayLike) -> bool | None:
    """Whether the quadratic loss allows a safe improvement on the supervised ``weights``; None if this cannot tell.

    With s the U unlabelled scores, there is none if ‖s‖∞ ≤ 1. Otherwise there is one if the unlabelled rows are
    independent, or if ‖s‖₂² > ‖s‖₁, which ‖s‖₂ > √U implies.

    >>> quadratic_condition([[1, 0], [2, 1]], [0.55, 0]), quadratic_condition([[1, 0], [2, 0]], [0.55, 0])
    (True, None)
    """
    rows = read_rows(unlabelled, "unlabelled")
    sizes = np.abs(rows @ read_vector(weights, "weights", rows.shape[1], "column"))
    if np.all(sizes <= 1):
        return False
    if sizes @ sizes > sizes.sum() or np.linalg.matrix_rank(rows) == len(rows):
        return True
    return None
