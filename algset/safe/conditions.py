"""Conditions that settle safe improvement without a linear program."""

import numpy as np
from numpy.typing import ArrayLike

from .losses import LossName
from .problem import Problem, read_rows, read_vector
from .supervised import supervised_weights


def margin_condition(
    labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, *, loss: LossName = "quadratic", alpha: float = 1.0
) -> bool:
    """Test whether Theorem 3 of Krijthe and Loog guarantees a safe improvement.

    It does when the loss rises beyond margin 1, every unlabelled score is outside [−1, 1], and the labelled risk is
    differentiable at its minimiser.

    Parameters
    ----------
    labelled : array-like of shape (n_labelled, n_columns)
        The rows that have a label.
    labels : array-like of shape (n_labelled,)
        −1 or +1 for each of them.
    unlabelled : array-like of shape (n_unlabelled, n_columns)
        The rows that have none.
    loss : {"quadratic", "logistic", "exponential", "hinge", "absolute"}
        The loss φ of the margin.
    alpha : float, default=1.0
        The penalty on the squared norm of the weights.

    Returns
    -------
    bool
        True if a safe improvement exists by the theorem. False decides nothing.

    Examples
    --------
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
    """Test whether the quadratic loss allows a safe improvement, from the unlabelled scores alone.

    With s the U unlabelled scores, there is none if ‖s‖∞ ≤ 1. Otherwise there is one if the unlabelled rows are
    independent, or if ‖s‖₂² > ‖s‖₁, which ‖s‖₂ > √U implies.

    Parameters
    ----------
    unlabelled : array-like of shape (n_unlabelled, n_columns)
        The rows that have no label.
    weights : array-like of shape (n_columns,)
        The weights of the supervised classifier.

    Returns
    -------
    bool or None
        Whether a safe improvement exists, or None if these conditions cannot tell.

    Examples
    --------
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
