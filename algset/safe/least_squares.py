"""The least-squares classifier that gains most under the worst labelling."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize

from ..polynomials.arrays import Floats
from .improvement import RESOLUTION, SafeImprovement
from .problem import read_alpha, read_sample
from .whitening import whitener


def safe_least_squares(
    labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, *, alpha: float = 1.0, intercept: bool = False
) -> SafeImprovement:
    """Find the least-squares classifier whose risk falls most under the worst labelling of the unlabelled rows.

    Where ``alpha`` is 0 and the supervised weights are not unique, the shortest are taken.

    Parameters
    ----------
    labelled : array-like of shape (n_labelled, n_columns)
        The rows that have a label.
    labels : array-like of shape (n_labelled,)
        −1 or +1 for each of them.
    unlabelled : array-like of shape (n_unlabelled, n_columns)
        The rows that have none.
    alpha : float, default=1.0
        The penalty on the squared norm of the weights.
    intercept : bool, default=False
        Give the weights one more entry, last, which is not penalised.

    Returns
    -------
    SafeImprovement
        The safe improvement of greatest ``gain``, or soft labels that prove that there is none.

    Examples
    --------
    >>> result = safe_least_squares([[1], [-1]], [1, -1], [[4]], alpha=0)
    >>> result.supervised.round(3).tolist(), result.weights.round(3).tolist(), round(result.gain, 3)
    ([1.0], [0.333], 8.0)
    """
    rows, signs, extra = read_sample(labelled, labels, unlabelled)
    penalty = np.sqrt(read_alpha(alpha)) * np.eye(rows.shape[1])
    back = np.eye(rows.shape[1] + intercept)
    if intercept:
        centre = rows.mean(axis=0)
        back[-1, :-1] = -centre
        rows, extra = (np.c_[part - centre, np.ones(len(part))] for part in (rows, extra))
        penalty = np.c_[penalty, np.zeros(len(penalty))]
    known = np.vstack([rows, penalty])
    labelled_root = whitener(known)
    supervised = labelled_root @ (signs @ (rows @ labelled_root))
    scores = extra @ supervised
    inverse_root = whitener(np.vstack([known, extra]))
    whitened = extra @ inverse_root
    targets = _nearest_targets(whitened, scores)
    step = _guaranteed((targets - scores) @ whitened, whitened, scores)
    if (gain := float(step @ step)) > RESOLUTION * (len(rows) + len(scores) + scores @ scores):
        return SafeImprovement(back @ supervised, back @ (supervised + inverse_root @ step), gain)
    return SafeImprovement(back @ supervised, back @ supervised, 0.0, (targets + 1) / 2)


def _nearest_targets(whitened: Floats, scores: Floats) -> Floats:
    """The r in [−1, 1]^U that minimises ‖whitenedᵀ(r − s)‖², by steps that take time linear in U."""

    def objective(targets: Floats) -> tuple[float, Floats]:
        pull = (targets - scores) @ whitened
        return float(pull @ pull) / 2, whitened @ pull

    if np.all(np.abs(scores) <= 1):
        return scores
    options = {"ftol": 0, "gtol": 1e-12, "maxiter": 2000}
    return minimize(objective, scores.clip(-1, 1), jac=True, method="L-BFGS-B", bounds=Bounds(-1, 1), options=options).x


def _guaranteed(step: Floats, whitened: Floats, scores: Floats) -> Floats:
    """The multiple δ of a step whose worst change in risk is least, namely −‖δ‖².

    At the exact solution that is the step itself. So the guarantee does not rest on the solver's tolerance.
    """
    moves = whitened @ step
    fall = -(moves @ scores + np.abs(moves).sum())
    return step * fall / (step @ step) if fall > 0 else np.zeros_like(step)
