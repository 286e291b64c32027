"""Whether a safe improvement exists, with a witness either way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linprog

from ..polynomials.arrays import Floats
from .losses import LossName
from .problem import Problem
from .supervised import supervised_weights
from .whitening import whitener

# A fall in risk below this share of it may be rounding.
RESOLUTION = 1e-12


@dataclass(frozen=True, eq=False)
class SafeImprovement:
    """The answer to whether unlabelled rows can improve a linear classifier, with a witness either way.

    Attributes
    ----------
    supervised : ndarray
        The weights that minimise the risk of the labelled rows.
    weights : ndarray
        Weights with a lower risk under every labelling if there are any, and else the supervised ones.
    gain : float
        The least fall in risk, over all labellings, from ``supervised`` to ``weights``.
    responsibilities : ndarray or None
        If no improvement exists, soft labels of the unlabelled rows under which the supervised weights are best.

    Examples
    --------
    >>> answer = safe_improvement([[1], [-1]], [1, -1], [[4]])
    >>> bool(answer.weights[0] < answer.supervised[0])
    True
    """

    supervised: Floats
    weights: Floats
    gain: float
    responsibilities: Floats | None = None

    @property
    def exists(self) -> bool:
        """Whether a safe improvement exists."""
        return self.gain > 0


def safe_improvement(
    labelled: ArrayLike, labels: ArrayLike, unlabelled: ArrayLike, *, loss: LossName = "quadratic", alpha: float = 1.0
) -> SafeImprovement:
    """Decide whether some classifier has a lower :func:`risk` than the supervised one under every labelling.

    Scores are xᵀw, so for an intercept add a constant column. A linear program decides, and its witness is checked.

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
    SafeImprovement
        Better weights, or soft labels that prove that there are none.

    Raises
    ------
    RuntimeError
        If double precision gives a witness for neither answer.

    Examples
    --------
    >>> safe_improvement([[1], [-1]], [1, -1], [[4]], loss="quadratic").exists
    True
    >>> safe_improvement([[1], [-1]], [1, -1], [[4]], loss="hinge").responsibilities.tolist()
    [1.0]
    """
    problem = Problem.read(labelled, labels, unlabelled, loss, alpha)
    supervised = supervised_weights(problem)
    balanced = problem.loss.responsibilities(problem.unlabelled @ supervised)
    if np.all((balanced >= 0) & (balanced <= 1)):
        # Equation 6 solves the linear program, as it does for every decreasing loss.
        return SafeImprovement(supervised, supervised, 0.0, balanced)
    balanced, imbalance, direction = _balance(problem, supervised)
    weights = max(_ray(problem, supervised, direction), key=lambda new: problem.gain(supervised, new))
    gain = problem.gain(supervised, weights)
    rounding = RESOLUTION * (problem.labelled_risk(supervised) + problem.unlabelled_losses(supervised).sum())
    if gain > rounding:
        return SafeImprovement(supervised, weights, gain)
    # A whitened gradient g allows a fall of ‖g‖²/4, of which the dual direction finds at least one share in d.
    if imbalance @ imbalance / 4 > len(supervised) * rounding:
        raise RuntimeError("Neither answer has a witness in double precision. Centre and standardise the columns.")
    return SafeImprovement(supervised, supervised, 0.0, balanced)


def _balance(problem: Problem, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The responsibilities that bring a whitened subgradient nearest to zero in the 1-norm, it, and the dual solution.

    Where zero is out of reach, the dual is a direction in which the risk falls under all responsibilities. A labelled
    row on a kink adds a variable. An unlabelled one needs none: for these losses φ′(s) + φ′(−s) ≤ 0, so the slopes
    from the left already span all that it can contribute.
    """
    loss, rows = problem.loss, problem.unlabelled
    plus, minus = loss.slope(rows @ weights), loss.slope(-rows @ weights)
    # With the penalty's rows, since a step along a tiny column costs more in penalty than it can gain.
    inverse_root = whitener(np.vstack([rows, problem.signed, problem.penalty_rows]))
    pulls = np.vstack([(plus + minus)[:, None] * rows, loss.jump * problem.on_kinks(weights)]) @ inverse_root
    target = (minus @ rows - problem.labelled_gradient(weights)) @ inverse_root
    slack = np.eye(len(target))
    solution = linprog(
        np.r_[np.zeros(len(pulls)), np.ones(2 * len(slack))],
        A_eq=np.vstack([pulls, slack, -slack]).T,
        b_eq=target,
        bounds=[(0, 1)] * len(pulls) + [(0, None)] * (2 * len(slack)),
        options={"presolve": False},
    )
    if not solution.success:
        raise RuntimeError(f"The linear program failed: {solution.message} Centre and standardise the columns.")
    shares = np.clip(solution.x[: len(pulls)], 0, 1)
    return shares[: len(rows)], shares @ pulls - target, inverse_root @ solution.eqlin.marginals


def _ray(problem: Problem, start: Floats, direction: Floats) -> Floats:
    """Weights along a direction, by steps that halve from the size of the scores down to rounding."""
    rows = np.vstack([problem.signed, problem.unlabelled])
    reach = (1 + np.abs(rows @ start).max()) / (np.abs(rows @ direction).max() or 1)
    return start + np.outer(reach * 0.5 ** np.arange(53), direction)
