"""The least-squares classifier that gains most under the worst labelling."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize

from ..polynomials.arrays import Floats
from .improvement import RESOLUTION, SafeImprovement
from .problem import read_alpha, read_sample
from .whitening import whitener

# With more unlabelled rows than this, the gain may fall short of the greatest by this share, since its last digits
# would take most of the time. The guarantee holds wherever the solver stops.
_MANY_ROWS, _GAP = 2000, 1e-3


def safe_least_squares(
    labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, *, alpha: float = 1.0, intercept: bool = False
) -> SafeImprovement:
    """Find the least-squares classifier whose risk falls most under the worst labelling of the unlabelled rows.

    Where ``alpha`` is 0 and the supervised weights are not unique, the shortest are taken. With over 2,000
    unlabelled rows, the gain is within a thousandth of the greatest.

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
    gain = float(step @ step)
    if gain > RESOLUTION * (len(rows) + len(scores) + scores @ scores):
        return SafeImprovement(back @ supervised, back @ (supervised + inverse_root @ step), gain)
    return SafeImprovement(back @ supervised, back @ supervised, 0.0, (targets + 1) / 2)


def _nearest_targets(whitened: Floats, scores: Floats) -> Floats:
    """Return the r in [−1, 1]^U that minimises ‖whitenedᵀ(r − s)‖², by steps that take time linear in U."""

    def objective(targets: Floats) -> tuple[float, Floats]:
        pull = (targets - scores) @ whitened
        return float(pull @ pull) / 2, whitened @ pull

    def stop_if_near_best(targets: Floats) -> None:
        """No gain exceeds the squared pull of any targets, so the two bound the greatest gain from both sides."""
        pull = (targets - scores) @ whitened
        step = _guaranteed(pull, whitened, scores)
        if len(scores) > _MANY_ROWS and step @ step > (1 - _GAP) * (pull @ pull):
            raise StopIteration

    if np.all(np.abs(scores) <= 1):
        return scores
    options = {"ftol": 0, "gtol": 1e-12, "maxiter": 2000}
    start, bounds = scores.clip(-1, 1), Bounds(-1, 1)
    return minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options, callback=stop_if_near_best
    ).x


def _guaranteed(step: Floats, whitened: Floats, scores: Floats) -> Floats:
    """Return the multiple δ of a step whose worst change in risk is least, namely −‖δ‖².

    At the exact solution that is the step itself. So the guarantee does not rest on the solver's tolerance.
    """
    moves = whitened @ step
    fall = -(moves @ scores + np.abs(moves).sum())
    return step * fall / (step @ step) if fall > 0 else np.zeros_like(step)
