"""The upper bounds of Theorem 9, and the lower bound of Theorem 11."""

from math import ceil, log
from numbers import Integral, Real
from typing import Literal

Bound = Literal["realisable", "finite", "agnostic"]


def label_count(components: int, epsilon: float, delta: float, bound: Bound = "realisable") -> int:
    """Labels enough for the union ERM to have error ≤ ε with probability 1 − δ, on k ``components``.

    - "realisable", when some union makes no error: (k/ε)·ln(2/δ), as in Theorem 9.
    - "finite", the tighter bound behind that one: (k·ln 2 + ln(1/δ))/ε.
    - "agnostic", where ε is the excess over the best union: 2·((k + 1)·ln 2 + ln(1/δ))/ε².

    >>> [label_count(2, 0.1, 0.05, bound) for bound in ("realisable", "finite", "agnostic")]
    [74, 44, 1016]
    """
    constant, power = _rate(components, delta, bound)
    return ceil(constant / _probability("epsilon", epsilon) ** power)


def error_bound(components: int, labels: int, delta: float, bound: Bound = "realisable") -> float:
    """The ε that a number of labels guarantees, at most 1: the inverse of :func:`label_count`.

    >>> round(error_bound(2, 74, 0.05), 4)
    0.0997
    """
    constant, power = _rate(components, delta, bound)
    return min((constant / whole("labels", labels, 1)) ** (1 / power), 1.0)


def lower_bound(balls: int, labels: int) -> float:
    """Theorem 11: the expected error that every supervised learner has on some member of the hard family.

    It is ¼·(1 − (n² − n)/(2N)) for N ``balls``, where n counts the ``labels`` and the test point, and at least 0.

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
