"""The ``algset`` command. Each subcommand is a module that is imported only when it runs, so help is quick."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .arguments import parser
from .status import Status, say

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command of the ``algset`` program.

    Results go to standard output. A warning or a user's mistake is one line on standard error, and no exception.

    Parameters
    ----------
    argv : sequence of str, optional
        The words after ``algset``. By default they are those of the process.

    Returns
    -------
    int
        The exit status, which is 0 on success. ``algset --help`` lists the others. A wrong command line raises
        ``SystemExit`` with the status 2.

    Examples
    --------
    >>> main(["solve", "x^2 = 4"])
    2 real solutions
    x = -2
    x = 2
    <Status.DONE: 0>
    """
    if argv is None:
        _collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            status = import_module(f"{__name__}.{arguments.command}").run(arguments)
        print(end="", flush=True)
        return status
    except KeyboardInterrupt:
        say("interrupted")
        return Status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.CLOSED_PIPE
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}." if error.filename else f"error: {error}")
    except MemoryError:
        say("error: There is not enough memory. Choose fewer columns or a lower degree.")
    except (ValueError, TypeError, ModuleNotFoundError) as error:
        say(f"error: {error}")
    return Status.FAILED


def _collect_rarely() -> None:
    """Spare a short run the garbage collector's scans of the imported libraries, which take a third of its time.

    They make some 400,000 objects that live to the end. This setting is for a process of our own only.
    """
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
