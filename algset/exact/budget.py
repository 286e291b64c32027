"""Limits on the CPU time and memory of exact algebra.

Public methods open a :func:`limit`, and algorithms call :func:`checkpoint` between short steps. A limit counts the CPU
time of the calling thread and of the child processes that work for it, so a busy machine changes no answer.
"""

import math
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from numbers import Real

import psutil

DEFAULT_SECONDS = 60.0

# The memory that a computation with a finite budget may add.
MOST_BYTES = 2**30
# The seconds between two measurements of CPU time and memory, which are far slower to read than the clock.
INTERVAL = 0.05
# A longer limit than this is treated as none, since timers overflow.
_LONGEST_SECONDS = 31 * 86400


class BudgetExceeded(TimeoutError):
    """The error raised when an exact computation has used up its CPU time or its memory.

    The object that was asked stays usable, so the call may be repeated with a larger ``budget``.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> from algset import Ideal
    >>> ideal = Ideal([x**2 - y**2])
    >>> try:
    ...     primes = ideal.minimal_primes(budget=0)
    ... except BudgetExceeded:
    ...     primes = ideal.minimal_primes(budget=10)
    >>> len(primes)
    2
    """


class _Budget:
    """The CPU seconds that a computation is allowed, and what it has used."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.child_seconds = 0.0
        self.next_check = time.monotonic() + min(seconds, INTERVAL)
        self._start = time.thread_time()
        self._least_bytes = math.inf

    def left(self) -> float:
        return self.seconds - (time.thread_time() - self._start) - self.child_seconds

    def check(self, child_bytes: int = 0) -> None:
        left = self.left()
        if left <= 0:
            raise BudgetExceeded(
                f"The exact computation used up its budget of {self.seconds:g} s of CPU time. "
                "Pass a larger budget= in seconds, or math.inf for no limit."
            )
        # A thread's CPU time runs no faster than the clock, so the budget cannot end before then.
        self.next_check = time.monotonic() + min(left, INTERVAL)
        used = psutil.Process().memory_info().rss
        self._least_bytes = min(self._least_bytes, used)
        if used + child_bytes - self._least_bytes > MOST_BYTES and math.isfinite(self.seconds):
            raise BudgetExceeded(
                f"The exact computation needs more than {MOST_BYTES / 2**30:g} GiB. Pass budget=math.inf for no limit."
            )


@dataclass
class Steps:
    """The number of steps that are ``left``. Unlike seconds, they run out at the same point on every machine."""

    left: int


_running: ContextVar[_Budget | None] = ContextVar("budget", default=None)
_counting: ContextVar[Steps | None] = ContextVar("steps", default=None)


def as_seconds(budget: float) -> float:
    """Return a user's budget as a float, or raise if it is no number of seconds."""
    if isinstance(budget, bool) or not isinstance(budget, Real):
        raise TypeError(f"budget must be a number of seconds, not {budget!r}. Pass math.inf for no limit.")
    if math.isnan(budget) or budget < 0:
        raise ValueError(f"budget must be a number of seconds, at least 0, not {budget!r}.")
    return float(budget)


@contextmanager
def limit(budget: float | None, default: float = DEFAULT_SECONDS) -> Iterator[None]:
    """Allow the block ``budget`` seconds of CPU time, or else ``default``.

    Of nested limits only the outermost counts, since the user set that one.
    """
    seconds = as_seconds(default if budget is None else budget)
    token = _running.set(_running.get() or _Budget(seconds))
    try:
        yield
    finally:
        _running.reset(token)


@contextmanager
def counting(steps: int) -> Iterator[Steps]:
    """Allow the block this many checkpoints, each worth about a tenth of a millisecond."""
    counter = Steps(steps)
    token = _counting.set(counter)
    try:
        yield counter
    finally:
        _counting.reset(token)


def reading(budget: float) -> AbstractContextManager[None]:
    """Return the limit for converting input or output. It is at least a second, so a budget of 0 gives an object."""
    return limit(max(as_seconds(budget), 1.0))


def seconds_left() -> float | None:
    """Return the CPU seconds that the current limit has left, or None if there is no limit."""
    running = _running.get()
    if running is None or running.seconds > _LONGEST_SECONDS:
        return None
    return max(running.left(), 0)


def checkpoint(steps: int = 1) -> None:
    """Count some steps of work, and raise :class:`BudgetExceeded` if the steps, time or memory are used up."""
    counter = _counting.get()
    if counter is not None:
        counter.left -= steps
        if counter.left < 0:
            raise BudgetExceeded("The exact computation used up its steps.")
    running = _running.get()
    if running is not None and time.monotonic() >= running.next_check:
        running.check()


def charge_child(seconds: float, memory: int = 0) -> None:
    """Charge the current limit for further CPU seconds of a child process that now holds ``memory`` bytes."""
    running = _running.get()
    if running is not None:
        running.child_seconds += seconds
        running.check(memory)
