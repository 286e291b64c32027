"""How ``calls.py`` times one call beside the work that the call must do."""

import gc
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sympy.core.cache import clear_cache

BOUND = 3
# Nobody notices a wait of a tenth of a second, so less work than this is counted as this much.
LEAST_WORK = 0.1 / BOUND


@dataclass
class Work:
    """A reference: something that a call cannot avoid doing, or a library's own way to do the same."""

    name: str
    run: Callable[..., Any]
    subject: Callable[[], tuple[Any, ...]] = tuple

    @cached_property
    def seconds(self) -> float:
        return cpu_seconds(self.run, self.subject)


@dataclass
class Call:
    """A public call, and the pieces of ``work`` whose sum it should not exceed by much.

    The first word of ``name`` is the public name. ``subject`` makes the arguments of ``run`` before the timing starts,
    and makes them anew each time, so that no call finds what another has cached.
    """

    name: str
    run: Callable[..., object]
    work: list[Work]
    subject: Callable[[], tuple[Any, ...]] = tuple

    def timed(self) -> tuple[float, float]:
        """The CPU seconds of the call and of its work. A call over the bound runs again, in case it was disturbed."""
        work = sum(each.seconds for each in self.work)
        seconds = cpu_seconds(self.run, self.subject)
        if ratio(seconds, work) > BOUND:
            seconds = min(seconds, cpu_seconds(self.run, self.subject))
        return seconds, work


def ratio(seconds: float, work: float) -> float:
    return seconds / max(work, LEAST_WORK)


def cpu_seconds(run: Callable[..., object], subject: Callable[[], tuple[Any, ...]]) -> float:
    """The CPU time of this process and its children in one run. A run that imported a module is repeated."""
    while True:
        arguments = subject()
        clear_cache()
        # The collector would otherwise charge this run for scanning the libraries and the inputs of all other runs.
        gc.collect()
        gc.freeze()
        modules, start = len(sys.modules), _cpu()
        run(*arguments)
        seconds = _cpu() - start
        if len(sys.modules) <= modules:
            return seconds


def _cpu() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
