"""The risk of a linear classifier on labelled and unlabelled rows."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..polynomials.arrays import Floats
from .losses import Loss, LossName, named


@dataclass(frozen=True, eq=False)
class Problem:
    """R(w) = Σ φ(y·xᵀw) + α‖w‖², and the ``unlabelled`` rows.

    ``signed`` holds the rows y·x, and ``penalties`` the α of each column, which differ after a change of units.
    """

    signed: Floats
    unlabelled: Floats
    loss: Loss
    penalties: Floats

    @classmethod
    def read(cls, labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, loss: str, alpha: float) -> "Problem":
        rows, signs, extra = read_sample(labelled, labels, unlabelled)
        return cls(signs[:, None] * rows, extra, named(loss), np.full(rows.shape[1], read_alpha(alpha)))

    @property
    def penalty_rows(self) -> Floats:
        """The rows whose squared scores add up to the penalty."""
        return np.diag(np.sqrt(self.penalties))

    def labelled_risk(self, weights: Floats) -> float:
        return float(self.loss.value(self.signed @ weights).sum() + self.penalties @ weights**2)

    def labelled_gradient(self, weights: Floats) -> Floats:
        """A subgradient of R, with the least slope at each kink."""
        return self.loss.slope(self.signed @ weights) @ self.signed + 2 * self.penalties * weights

    def on_kinks(self, weights: Floats) -> Floats:
        """The signed rows at which the loss has no derivative."""
        return self.signed[self.loss.kinks(self.signed @ weights)]

    def unlabelled_losses(self, weights: Floats) -> Floats:
        """The (2, unlabelled) losses under the labels +1 and −1."""
        return self.loss.value(np.outer([1, -1], self.unlabelled @ weights))

    def gain(self, old: Floats, new: Floats) -> float:
        """The least fall in risk over all responsibilities. Each row's worst label is found alone."""
        falls = self.unlabelled_losses(old) - self.unlabelled_losses(new)
        return self.labelled_risk(old) - self.labelled_risk(new) + float(falls.min(axis=0).sum())


def risk(
    weights: ArrayLike,
    labelled: ArrayLike,
    labels: ArrayLike,
    unlabelled: ArrayLike,
    responsibilities: ArrayLike,
    *,
    loss: LossName = "quadratic",
    alpha: float = 1.0,
) -> float:
    """Return the penalised loss of a linear classifier, summed over labelled and softly labelled rows.

    It is R(w, q) = Σ φ(y·xᵀw) + α‖w‖² + Σ [q·φ(xᵀw) + (1 − q)·φ(−xᵀw)], with the last sum over the unlabelled rows.

    Parameters
    ----------
    weights : array-like of shape (n_columns,)
        The weights w.
    labelled : array-like of shape (n_labelled, n_columns)
        The rows that have a label.
    labels : array-like of shape (n_labelled,)
        −1 or +1 for each of them.
    unlabelled : array-like of shape (n_unlabelled, n_columns)
        The rows that have none.
    responsibilities : array-like of shape (n_unlabelled,)
        The weight q on the label +1 for each unlabelled row.
    loss : {"quadratic", "logistic", "exponential", "hinge", "absolute"}
        The loss φ of the margin.
    alpha : float, default=1.0
        The penalty on the squared norm of the weights.

    Returns
    -------
    float
        The risk.

    Examples
    --------
    >>> risk([1], [[1]], [1], [[2]], [0.5], loss="hinge", alpha=0)
    1.5
    """
    problem = Problem.read(labelled, labels, unlabelled, loss, alpha)
    w = read_vector(weights, "weights", problem.signed.shape[1], "column")
    q = read_vector(responsibilities, "responsibilities", len(problem.unlabelled), "unlabelled row")
    return problem.labelled_risk(w) + float((np.array([q, 1 - q]) * problem.unlabelled_losses(w)).sum())


def read_sample(labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike) -> tuple[Floats, Floats, Floats]:
    rows, extra = read_rows(labelled, "labelled"), read_rows(unlabelled, "unlabelled")
    if not len(rows):
        raise ValueError("There are no labelled rows.")
    if rows.shape[1] != extra.shape[1]:
        raise ValueError(f"The labelled rows have {rows.shape[1]} columns, and the unlabelled ones {extra.shape[1]}.")
    return rows, read_signs(labels, len(rows)), extra


def read_signs(labels: ArrayLike, count: int) -> Floats:
    """Labels in the papers' convention, one for each of ``count`` points."""
    given: np.ndarray = np.ma.asarray(labels)
    if given.shape != (count,):
        raise ValueError(f"There are {count} labelled points, but the labels have shape {given.shape}.")
    others = [label for label in given.tolist() if not (isinstance(label, Real) and abs(label) == 1)]
    if others:
        raise ValueError(f"Each label must be -1 or +1, not {others[0]!r}. Leave out the points that have none.")
    return np.asarray(given, dtype=float)


def read_rows(rows: ArrayLike, name: str) -> Floats:
    array: Floats = np.ma.filled(np.ma.asarray(rows, dtype=float), np.nan)
    if array.ndim != 2 or not array.shape[1]:
        raise ValueError(f"{name} must have shape (rows, columns), not {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN, infinity or a masked value.")
    return array


def read_vector(values: ArrayLike, name: str, count: int, each: str) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.shape != (count,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be {count} finite numbers, one for each {each}; their shape is {array.shape}.")
    return array


def read_alpha(alpha: float) -> float:
    if not (isinstance(alpha, Real) and 0 <= float(alpha) < np.inf):
        raise ValueError(f"alpha must be a finite number of at least 0, not {alpha!r}.")
    return float(alpha)
