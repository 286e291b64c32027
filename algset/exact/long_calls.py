"""FLINT ignores signals. A call that may take seconds runs in a process of its own, which a budget or Ctrl-C ends."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

from . import worker
from .budget import checkpoint, seconds_left

# A call on fewer bits than this is over before a process could start.
LONG_CALL_BITS = 2_000_000
_BITS_PER_STEP = 2000


def call(task: str, *operands: Any, bits: int) -> Any:
    """The result of one of the worker's tasks, which handles about this many bits."""
    checkpoint(1 + bits // _BITS_PER_STEP)
    if bits < LONG_CALL_BITS:
        return worker.TASKS[task](*operands)
    with tempfile.TemporaryFile("w+") as request:
        request.write(json.dumps([os.getpid(), seconds_left(), task, worker.encode(operands)]))
        request.seek(0)
        return worker.decode(json.loads(_run(request.fileno())))


def _run(stdin: int) -> bytes:
    """The output of a worker that dies with the budget, or with an interrupt. It finds FLINT where this process did."""
    command, pipe = [sys.executable, "-P", worker.__file__], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen(command, stdin=stdin, stdout=pipe, stderr=pipe, env=environment) as child:
        try:
            while child.returncode is None:
                checkpoint(0, child.pid)
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=0.05)
        finally:
            child.kill()
    if child.returncode:
        checkpoint()
        raise RuntimeError(f"FLINT stopped with status {child.returncode}, perhaps out of memory. {errors.decode()}")
    return output
