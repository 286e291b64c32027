"""Calls of compiled code that ignores signals, run in a child process so that a budget or Ctrl-C can end them."""

import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from . import child
from .budget import INTERVAL, charge_child, checkpoint, seconds_left


def run_in_child(function: Callable[..., Any], *arguments: Any) -> Any:
    """Return ``function(*arguments)``, computed in a child process whose CPU time counts against the current limit.

    The arguments and the result must be JSON data. The function must be at the top level of a file that imports
    nothing from algset: the child runs that file alone, and so starts quickly.
    """
    checkpoint(0)
    # Python's imports ignore whatever in sys.path is not text.
    folders = [os.path.abspath(folder) for folder in sys.path if isinstance(folder, str)]
    with tempfile.TemporaryFile("w+") as request:
        json.dump([os.getpid(), seconds_left(), inspect.getfile(function), function.__name__, arguments], request)
        request.seek(0)
        with subprocess.Popen(
            [sys.executable, "-P", child.__file__],
            stdin=request,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        ) as process:
            try:
                return _result(process)
            finally:
                process.kill()


def _result(process: subprocess.Popen[bytes]) -> Any:
    """Wait for the child's result, and charge its CPU time meanwhile."""
    charged = 0.0
    while process.returncode is None:
        try:
            output, errors = process.communicate(timeout=INTERVAL)
        except subprocess.TimeoutExpired:
            with suppress(psutil.NoSuchProcess):
                usage = psutil.Process(process.pid)
                times = usage.cpu_times()
                charge_child(times.user + times.system - charged, usage.memory_info().rss)
                charged = times.user + times.system
    if process.returncode:
        raise RuntimeError(
            f"A child process stopped with status {process.returncode}, perhaps out of memory. {errors.decode()}"
        )
    # Compiled code may print, so the answer is the last line.
    seconds, result = json.loads(output.splitlines()[-1])
    charge_child(seconds - charged)
    return result
