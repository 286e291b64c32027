"""The script that :func:`algset.exact.subprocesses.run_in_child` starts. It imports nothing from algset."""

import ctypes
import faulthandler
import json
import os
import runpy
import signal
import sys
import time

_PR_SET_PDEATHSIG = 1
# The parent normally ends the child. These spare seconds keep the child's own timer from doing so first.
_SPARE_SECONDS = 10
# Windows has no timer of CPU time, so there the child allows itself this many times as long on the clock.
_CLOCK_FACTOR = 20


def _end_with(parent: int, seconds: float | None) -> None:
    """Arrange that this process ends even if its parent is killed: at once on Linux, and elsewhere after the budget.

    Compiled code holds the interpreter's lock, so no Python thread could watch the parent.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            sys.exit(1)
    elif seconds is not None and sys.platform == "win32":
        faulthandler.dump_traceback_later(min(_CLOCK_FACTOR * (seconds + _SPARE_SECONDS), 1e6), exit=True)
    elif seconds is not None:
        signal.setitimer(signal.ITIMER_PROF, seconds + _SPARE_SECONDS)


if __name__ == "__main__":
    parent, seconds, path, name, arguments = json.load(sys.stdin)
    _end_with(parent, seconds)
    result = runpy.run_path(path)[name](*arguments)
    print("\n" + json.dumps([time.process_time(), result]), flush=True)
