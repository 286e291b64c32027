"""Limits on time and memory.

Algorithms call :func:`checkpoint` between short steps; public methods open a :func:`limit`.
"""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real

import psutil

DEFAULT_SECONDS = 60.0

# The memory that a computation with a finite budget may add, and the seconds between two looks at it.
MOST_BYTES = 2**30
_MEMORY_INTERVAL = 0.05


@dataclass
class _Budget:
    seconds: float
    deadline: float
    next_look: float
    least_bytes: float = math.inf


_running: ContextVar[_Budget | None] = ContextVar("budget", default=None)
_counting: ContextVar["Steps | None"] = ContextVar("steps", default=None)


class BudgetExceeded(TimeoutError):
    """An exact computation used up its time or memory. Nothing is damaged, so one may ask again."""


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
    now = time.monotonic()
    token = _running.set(_running.get() or _Budget(seconds, now + seconds, now + min(seconds, _MEMORY_INTERVAL)))
    try:
        yield
    finally:
        _running.reset(token)


@dataclass
class Steps:
    """The work that is ``left``. Unlike seconds, it runs out at the same point on every machine."""

    left: int


@contextmanager
def counting(steps: int) -> Iterator[Steps]:
    """Allow the block this many checkpoints, each worth about a tenth of a millisecond."""
    token = _counting.set(counter := Steps(steps))
    try:
        yield counter
    finally:
        _counting.reset(token)


def reading(budget: float) -> AbstractContextManager[None]:
    """The limit for converting input or output. It is at least a second, so a budget of 0 still gives an object."""
    return limit(max(as_seconds(budget), 1.0))


def seconds_left() -> float | None:
    """None when there is no limit, or one of over a month."""
    running = _running.get()
    return max(running.deadline - time.monotonic(), 0) if running and running.seconds < 31 * 86400 else None


def checkpoint(steps: int = 1, child: int | None = None) -> None:
    """Raise :class:`BudgetExceeded` when the time or the steps are used up, or the memory, with a ``child``'s."""
    if (counter := _counting.get()) is not None:
        counter.left -= steps
        if counter.left < 0:
            raise BudgetExceeded("The exact computation used up its steps.")
    running = _running.get()
    if running is None or (now := time.monotonic()) < running.next_look:
        return
    if now >= running.deadline:
        raise BudgetExceeded(
            f"The exact computation used up its budget of {running.seconds:g} s. "
            "Pass a larger budget= in seconds, or math.inf for no limit."
        )
    running.next_look = min(now + _MEMORY_INTERVAL, running.deadline)
    used = psutil.Process().memory_info().rss
    running.least_bytes = min(running.least_bytes, used)
    with suppress(psutil.NoSuchProcess):
        used += psutil.Process(child).memory_info().rss if child else 0
    if used - running.least_bytes > MOST_BYTES and math.isfinite(running.seconds):
        raise BudgetExceeded(
            f"The exact computation needs more than {MOST_BYTES / 2**30:g} GiB. Pass budget=math.inf for no limit."
        )
