"""Checks of the arguments that many functions share."""

from numbers import Integral, Real
from typing import Any

import numpy as np

# No call accepts a bound on the degree above this.
HIGHEST_DEGREE = 20


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}.")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most:,}, not {value}.")
    return int(value)


def seconds(name: str, value: Any) -> float:
    """A positive time; infinite for None."""
    if value is None:
        return np.inf
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number of seconds, not {value!r}.")
    if not float(value) > 0:
        raise ValueError(f"{name} must be a positive number of seconds, not {value}.")
    return float(value)


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"random_state must be a non-negative integer or a Generator, not {random_state!r}."
        ) from None
