"""The five margin losses, and the soft labels under which each leaves a classifier where it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..polynomials.arrays import Floats, Mask

LossName = Literal["logistic", "exponential", "hinge", "quadratic", "absolute"]
Curve = Callable[[Floats], Floats]

# A minimiser puts margins on the kink exactly, and rounding moves them by less than this.
_KINK_WIDTH = 1e-9


@dataclass(frozen=True)
class Loss:
    """A convex function φ of the margin. At margin 1 its ``slope``, taken from the left, rises by ``jump``."""

    value: Curve
    slope: Curve
    curvature: Curve
    responsibilities: Curve
    jump: float = 0
    decreasing: bool = True

    def kinks(self, margins: Floats) -> Mask:
        """Where φ has no derivative."""
        return (np.abs(margins - 1) <= _KINK_WIDTH) & bool(self.jump)


_LOSSES = {
    "logistic": Loss(
        value=lambda m: np.logaddexp(0, -m),
        slope=lambda m: -expit(-m),
        curvature=lambda m: expit(m) * expit(-m),
        responsibilities=expit,
    ),
    "exponential": Loss(
        value=lambda m: np.exp(-m),
        slope=lambda m: -np.exp(-m),
        curvature=lambda m: np.exp(-m),
        responsibilities=lambda s: expit(2 * s),
    ),
    "hinge": Loss(
        value=lambda m: np.maximum(1 - m, 0),
        slope=lambda m: np.where(m > 1 + _KINK_WIDTH, 0.0, -1.0),
        curvature=np.zeros_like,
        responsibilities=lambda s: np.where(np.abs(s) <= 1, 0.5, (np.sign(s) + 1) / 2),
        jump=1,
    ),
    "quadratic": Loss(
        value=lambda m: (1 - m) ** 2,
        slope=lambda m: 2 * (m - 1),
        curvature=lambda m: np.full_like(m, 2),
        responsibilities=lambda s: (s + 1) / 2,
        decreasing=False,
    ),
    "absolute": Loss(
        value=lambda m: np.abs(1 - m),
        slope=lambda m: np.where(m > 1 + _KINK_WIDTH, 1.0, -1.0),
        curvature=np.zeros_like,
        responsibilities=lambda s: np.where(np.abs(s) <= 1, 0.5, np.nan),
        jump=2,
        decreasing=False,
    ),
}


def named(loss: str) -> Loss:
    """Return the loss of this name."""
    if loss not in _LOSSES:
        raise ValueError(f"loss must be one of {', '.join(map(repr, _LOSSES))}, not {loss!r}.")
    return _LOSSES[loss]


def responsibilities(scores: ArrayLike, loss: LossName = "logistic") -> Floats:
    """Return the soft labels under which unlabelled rows leave a classifier where it is.

    For a row with score s that is the weight q = φ′(−s) / (φ′(s) + φ′(−s)) on the label +1, which is Equation 6 of
    Krijthe and Loog. At the kinks of the hinge and absolute losses, s = ±1, many values will do, and ½ is returned.

    Parameters
    ----------
    scores : array-like
        The scores of the rows.
    loss : {"logistic", "quadratic", "exponential", "hinge", "absolute"}
        The loss φ of the margin.

    Returns
    -------
    ndarray
        The weight for each score, or NaN where none exists. For the quadratic loss it may leave [0, 1].

    Examples
    --------
    >>> responsibilities([-2, 0.5, 3], loss="hinge").tolist()
    [0.0, 0.5, 1.0]
    """
    return named(loss).responsibilities(np.asarray(scores, dtype=float))
