"""FLINT calls that may take seconds. FLINT ignores signals, so the large ones run in a child process."""

from typing import Any

from . import worker
from .budget import checkpoint
from .subprocesses import run_in_child

# A call on fewer bits than this is over before a process could start.
LONG_CALL_BITS = 2_000_000
_BITS_PER_STEP = 2000


def call(task: str, *operands: Any, bits: int) -> Any:
    """Return the result of one of ``worker.TASKS`` on the operands. ``bits`` estimates how much data it handles."""
    checkpoint(1 + bits // _BITS_PER_STEP)
    if bits < LONG_CALL_BITS:
        return worker.TASKS[task](*operands)
    return worker.decode(run_in_child(worker.perform, task, worker.encode(operands)))
