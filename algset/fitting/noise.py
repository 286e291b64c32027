"""The noise model: how large residuals are, how heavy their tails, and whether they are only noise."""

from functools import cache
from math import inf, lgamma, log, pi, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, chdtri

from ..polynomials.arrays import Floats
from .neighbours import nearest

# Where residuals are correlated, every extra freedom is significant. It must then shrink them by this factor too.
EFFECT_SIZE = 1.5
# Below this share of a cloud's size, noise is crisp: no wrong set fits many points so closely. Above the second it is
# coarse: a dense part of the clutter could pass for a set, and no surface is that rough.
CRISP, COARSE = 0.011, 0.044
# Student's degrees of freedom that a component may have. The last is Gaussian for every practical purpose.
TAILS = (2.5, 4.0, 8.0, 20.0, 100.0)
_CORRELATION_NEIGHBOURS = 6


@cache
def gate(codimension: int, share: float = 0.997) -> float:
    """The distance, in noise levels, within which this share of Gaussian residuals lie."""
    return sqrt(chdtri(codimension, 1 - share))


def median(values: Floats) -> float:
    """The upper median, without the overhead of ``numpy.median``."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def noise_level(distances: Floats, codimension: int, parameters: float = 0) -> float:
    """The standard deviation per coordinate: Huber's scale, so stray points count for little.

    It is corrected for the ``parameters`` that were fitted to these same points.
    """
    level, limit = median(distances) / gate(codimension, 0.5), gate(codimension, 0.98)
    kept = codimension * chdtr(codimension + 2, limit**2) + 0.02 * limit**2
    for _ in range(3):
        clipped = np.minimum(distances, limit * level)
        level = sqrt(clipped @ clipped / (kept * len(distances)))
    residuals = len(distances) * codimension
    return level * sqrt(residuals / max(residuals - parameters, 0.5))


def tailed_rms(distances: Floats, noise: float) -> float:
    """The root mean square in which effect sizes are measured: with the heavy tails, but without wild points."""
    return sqrt(np.mean(np.minimum(distances, 8 * noise) ** 2))


def log_density_across(distances: Floats, scale: float, codimension: int, tails: float) -> Floats:
    """Student's t density in the directions normal to a set."""
    power = (tails + codimension) / 2
    constant = lgamma(power) - lgamma(tails / 2) - codimension * (log(tails * pi) / 2 + log(scale))
    with np.errstate(over="ignore"):
        return constant - power * np.log1p((distances / scale) ** 2 / tails)


def student_weights(distances: Floats, scale: float, codimension: int, tails: float) -> Floats:
    """The least-squares weights under which a fit climbs the Student likelihood."""
    with np.errstate(over="ignore"):
        return (tails + codimension) / (tails + (distances / scale) ** 2)


def fit_student(distances: Floats, weights: Floats, codimension: int, floor: float) -> tuple[float, float]:
    """The scale and the degrees of freedom of greatest weighted likelihood."""
    finite = np.isfinite(distances)
    distances, weights = distances[finite], weights[finite]
    scale, best = max(noise_level(distances, codimension), floor), (-inf, floor, TAILS[-1])
    for tails in reversed(TAILS):
        for _ in range(4):
            pull = weights * student_weights(distances, scale, codimension, tails)
            scale = max(sqrt(pull @ distances**2 / (codimension * pull.sum())), floor)
        likelihood = float(weights @ log_density_across(distances, scale, codimension, tails))
        if likelihood <= best[0]:
            break
        best = (likelihood, scale, tails)
    return best[1:]


class Pattern(NamedTuple):
    """What neighbours along a set share of their residuals."""

    correlation: float
    white: bool
    smoothed: Floats


def residual_pattern(points: Floats, feet: Floats, codimension: int) -> Pattern:
    """Decide whether residuals are just noise: noise is not shared with neighbours, and misfit is.

    ``correlation`` estimates the share of the variance that is misfit; the residuals are ``white`` when it is within
    three standard errors of zero, or negligible. ``smoothed`` is the points with only that shared part left.
    """
    residuals = points - feet
    lengths = np.sqrt(np.einsum("pv,pv->p", residuals, residuals)) + 1e-300
    residuals *= np.minimum(1, 4 * median(lengths) / lengths)[:, None]
    neighbours = nearest(feet, feet, _CORRELATION_NEIGHBOURS + 1)[0][:, 1:]
    shared = np.einsum("pkv->pv", residuals[neighbours]) / neighbours.shape[1]
    correlation = float(np.vdot(residuals, shared) / (np.vdot(residuals, residuals) + 1e-300))
    error = sqrt(2 / (neighbours.size * codimension))
    return Pattern(correlation, correlation < max(3 * error, 0.08), feet + shared)
