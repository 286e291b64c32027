"""The upper bounds of Theorem 9, and the lower bound of Theorem 11."""

from math import ceil, log
from numbers import Integral, Real
from typing import Literal

Bound = Literal["realisable", "finite", "agnostic"]


def label_count(components: int, epsilon: float, delta: float, bound: Bound = "realisable") -> int:
    """Return how many labels are enough for the union ERM to have an error of at most ε, with probability 1 − δ.

    Parameters
    ----------
    components : int
        The number k of components.
    epsilon : float
        The error ε.
    delta : float
        The chance δ that the guarantee fails.
    bound : {"realisable", "finite", "agnostic"}, default="realisable"
        "realisable" assumes that some union makes no error, and gives (k/ε)·ln(2/δ), as in Theorem 9. "finite" is the
        tighter bound behind it, (k·ln 2 + ln(1/δ))/ε. For "agnostic", ε is the excess over the best union, and the
        bound is 2·((k + 1)·ln 2 + ln(1/δ))/ε².

    Returns
    -------
    int
        The number of labels.

    Examples
    --------
    >>> [label_count(2, 0.1, 0.05, bound) for bound in ("realisable", "finite", "agnostic")]
    [74, 44, 1016]
    """
    constant, power = _rate(components, delta, bound)
    return ceil(constant / _probability("epsilon", epsilon) ** power)


def error_bound(components: int, labels: int, delta: float, bound: Bound = "realisable") -> float:
    """Return the error of the union ERM that a number of labels guarantees: the inverse of :func:`label_count`.

    Parameters
    ----------
    components : int
        The number k of components.
    labels : int
        The number of labels.
    delta : float
        The chance δ that the guarantee fails.
    bound : {"realisable", "finite", "agnostic"}, default="realisable"
        The bound, as for :func:`label_count`.

    Returns
    -------
    float
        The error ε, at most 1.

    Examples
    --------
    >>> round(error_bound(2, 74, 0.05), 4)
    0.0997
    """
    constant, power = _rate(components, delta, bound)
    return min((constant / whole("labels", labels, 1)) ** (1 / power), 1.0)


def lower_bound(balls: int, labels: int) -> float:
    """Return the expected error that every supervised learner has on some member of the hard family.

    By Theorem 11 it is ¼·(1 − (n² − n)/(2N)), where n counts the labels and the test point.

    Parameters
    ----------
    balls : int
        The number N of balls of the :class:`HardFamily`.
    labels : int
        The number of labelled points.

    Returns
    -------
    float
        The error, at least 0.

    Examples
    --------
    >>> lower_bound(128, 7)
    0.1953125
    """
    count = whole("labels", labels, 0) + 1
    return max((1 - (count**2 - count) / (2 * whole("balls", balls, 1))) / 4, 0.0)


def _rate(components: int, delta: float, bound: str) -> tuple[float, int]:
    """The c and p of labels = c / εᵖ."""
    k, confidence = whole("components", components, 1), -log(_probability("delta", delta))
    rates = {
        "realisable": (k * (log(2) + confidence), 1),
        "finite": (k * log(2) + confidence, 1),
        "agnostic": (2 * ((k + 1) * log(2) + confidence), 2),
    }
    if bound not in rates:
        raise ValueError(f"bound must be one of {', '.join(map(repr, rates))}, not {bound!r}.")
    return rates[bound]


def whole(name: str, value: int, least: int) -> int:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def _probability(name: str, value: float) -> float:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
    return float(value)
