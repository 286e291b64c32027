"""The noise model: how large residuals are, how heavy their tails, and whether they are only noise."""

from functools import cache
from math import lgamma, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, chdtri, fdtri

from ..polynomials.arrays import Floats, Integers, kernel
from .neighbours import nearest

# Where residuals are correlated, every extra freedom is significant. It must then shrink them by this factor too.
EFFECT_SIZE = 1.5
# Student's degrees of freedom that a component may have. The last is Gaussian for every practical purpose.
TAILS = (2.5, 4.0, 8.0, 20.0, 100.0)
# Each residual is compared with the mean of this many neighbours' residuals.
_CORRELATION_NEIGHBOURS = 6


@cache
def gate(codimension: int, share: float = 0.997) -> float:
    """Return the distance from a set, in noise levels, within which this share of Gaussian residuals lie."""
    return sqrt(chdtri(codimension, 1 - share))


@cache
def student_gate(codimension: int, tails: float, share: float) -> float:
    """Return the distance, in units of the scale, within which this share of Student's t residuals lie."""
    return sqrt(codimension * fdtri(codimension, tails, share))


def median(values: np.ndarray) -> float:
    """Return the upper median, without the overhead of ``numpy.median``."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def noise_level(distances: Floats, codimension: int, parameters: float = 0) -> float:
    """Estimate the standard deviation per coordinate from the distances of points to a set.

    The estimate is Huber's scale, so outliers count for little. It is corrected for the number of ``parameters`` that
    were fitted to these same points.
    """
    level = median(distances) / gate(codimension, 0.5)
    limit = gate(codimension, 0.98)
    kept = _clipped_variance(codimension) * len(distances)
    for _ in range(3):
        clipped = np.minimum(distances, limit * level)
        level = sqrt(clipped @ clipped / kept)
    residuals = len(distances) * codimension
    return level * sqrt(residuals / max(residuals - parameters, 0.5))


@cache
def _clipped_variance(codimension: int) -> float:
    """Return the mean squared distance of unit Gaussian noise, when distances are clipped as in ``noise_level``."""
    limit = gate(codimension, 0.98)
    return codimension * chdtr(codimension + 2, limit**2) + 0.02 * limit**2


def log_density_across(distances: Floats, scale: float, codimension: int, tails: float) -> Floats:
    """Return the log density of Student's t, with ``tails`` degrees of freedom, in the directions normal to a set."""
    power = (tails + codimension) / 2
    constant = lgamma(power) - lgamma(tails / 2) - codimension * (log(tails * pi) / 2 + log(scale))
    with np.errstate(over="ignore"):
        return constant - power * np.log1p((distances / scale) ** 2 / tails)


def student_weights(distances: Floats, scale: float, codimension: int, tails: float) -> Floats:
    """Return the weight of each point under which a least-squares step raises the Student likelihood."""
    with np.errstate(over="ignore"):
        return (tails + codimension) / (tails + (distances / scale) ** 2)


def fit_student(distances: Floats, weights: Floats, codimension: int, floor: float) -> tuple[float, float]:
    """Return the scale, at least ``floor``, and the degrees of freedom of greatest weighted likelihood."""
    finite = np.isfinite(distances)
    distances, weights = distances[finite], weights[finite]
    start = max(median(distances[weights >= weights.max() / 2]) / gate(codimension, 0.5), floor)
    return _fit_student(np.minimum(distances / start, 1e100) ** 2, weights, codimension, start, floor, np.array(TAILS))


@kernel
def _fit_student(
    squares: Floats, weights: Floats, codimension: int, unit: float, floor: float, options: Floats
) -> tuple[float, float]:
    """Try the degrees of freedom in ``options`` from the last, for as long as the likelihood rises.

    ``squares`` are the squared distances over the square of ``unit``, which is a first guess at the scale.
    """
    variance, best, answer = 1.0, -np.inf, (unit, options[-1])
    for option in range(len(options) - 1, -1, -1):
        tails = options[option]
        for _ in range(4):
            total, pulls = 0.0, 0.0
            for i in range(len(squares)):
                pull = weights[i] / (tails * variance + squares[i])
                total, pulls = total + pull * squares[i], pulls + pull
            variance = max(total / (codimension * pulls), (floor / unit) ** 2)
        power, likelihood = (tails + codimension) / 2, 0.0
        constant = lgamma(power) - lgamma(tails / 2) - codimension * log(tails * variance) / 2
        for i in range(len(squares)):
            likelihood += weights[i] * (constant - power * log(1 + squares[i] / (tails * variance)))
        if likelihood <= best:
            break
        best, answer = likelihood, (unit * sqrt(variance), tails)
    return answer


class ResidualPattern(NamedTuple):
    """What neighbours along a set share of their residuals."""

    correlation: float
    white: bool
    smoothed: Floats


def residual_pattern(
    points: Floats, feet: Floats, codimension: int, neighbours: Integers | None = None
) -> ResidualPattern:
    """Decide whether residuals are just noise: noise is not shared with neighbours, and misfit is.

    ``correlation`` estimates the share of the variance that is misfit; the residuals are ``white`` when it is within
    three standard errors of zero, or negligible. ``smoothed`` is the points with only that shared part left.
    """
    residuals = points - feet
    lengths = np.sqrt(np.einsum("pv,pv->p", residuals, residuals)) + 1e-300
    residuals *= np.minimum(1, 4 * median(lengths) / lengths)[:, None]
    if neighbours is None:
        neighbours = nearest(feet, feet, _CORRELATION_NEIGHBOURS, np.arange(len(feet))).indices
    neighbours = neighbours[:, :_CORRELATION_NEIGHBOURS]
    shared = sum(residuals.take(column, axis=0) for column in neighbours.T) / neighbours.shape[1]
    correlation = float(np.vdot(residuals, shared) / (np.vdot(residuals, residuals) + 1e-300))
    error = sqrt(2 / (neighbours.size * codimension))
    return ResidualPattern(correlation, correlation < max(3 * error, 0.08), feet + shared)
