"""Time limits. Algorithms call :func:`checkpoint` between short steps; public methods open a :func:`limit`."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

DEFAULT_SECONDS = 60.0

# The deadline on the monotonic clock, and the seconds that were granted.
_running: ContextVar[tuple[float, float] | None] = ContextVar("budget", default=None)


class BudgetExceeded(TimeoutError):
    """An exact computation used up its time, or needs too large a matrix. Nothing is damaged, so one may ask again."""


def as_seconds(budget: float) -> float:
    """Check a user's budget."""
    if isinstance(budget, bool) or not isinstance(budget, Real):
        raise TypeError(f"budget must be a number of seconds, not {budget!r}. Pass math.inf for no limit.")
    if math.isnan(budget) or budget < 0:
        raise ValueError(f"budget must be a number of seconds, at least 0, not {budget!r}.")
    return float(budget)


@contextmanager
def limit(budget: float | None, default: float = DEFAULT_SECONDS) -> Iterator[None]:
    """Allow the block ``budget`` seconds, or else ``default``. The outermost limit rules, as the user set that one."""
    seconds = as_seconds(default if budget is None else budget)
    token = _running.set(_running.get() or (time.monotonic() + seconds, seconds))
    try:
        yield
    finally:
        _running.reset(token)


def checkpoint() -> None:
    """Raise :class:`BudgetExceeded` when the time is up."""
    running = _running.get()
    if running and time.monotonic() >= running[0]:
        raise BudgetExceeded(
            f"The exact computation used up its budget of {running[1]:g} s. "
            "Pass a larger budget= in seconds, or math.inf for no limit."
        )
