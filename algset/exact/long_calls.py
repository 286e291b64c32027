"""FLINT ignores signals. A call that may take seconds runs in a process of its own, which a budget or Ctrl-C ends."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from . import worker
from .budget import checkpoint

# A call on fewer bits than this is over before a process could start.
LONG_CALL_BITS = 2_000_000


def call(task: str, operands: Sequence[worker.Value], bits: int, variable: int = 0) -> list[Any]:
    """The results of one of the worker's tasks, which handles about this many bits."""
    checkpoint()
    if bits < LONG_CALL_BITS:
        return worker.perform(task, operands, variable)
    with tempfile.TemporaryFile("w+") as request:
        request.write(json.dumps([task, list(map(worker.encode, operands)), variable]))
        request.seek(0)
        reply = _run([sys.executable, "-P", worker.__file__], request.fileno())
    return list(map(worker.decode, json.loads(reply)))


def _run(command: list[str], stdin: int) -> bytes:
    """The output of a process that dies with the budget, or with an interrupt."""
    with subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            while child.returncode is None:
                checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    output, errors = child.communicate(timeout=0.05)
        finally:
            child.kill()
    if child.returncode:
        raise RuntimeError(f"FLINT stopped with status {child.returncode}, perhaps out of memory. {errors.decode()}")
    return output
