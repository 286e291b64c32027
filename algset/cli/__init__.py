"""The ``algset`` command. Each subcommand is a module that is imported only when it runs, so help is quick."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .arguments import parser
from .status import Status

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status. A user's mistake is one message on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            status = import_module(f"{__name__}.{arguments.command}").run(arguments)
        print(end="", flush=True)
        return status
    except KeyboardInterrupt:
        _say("interrupted")
        return Status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.CLOSED_PIPE
    except OSError as error:
        _say(f"error: {error.filename}: {error.strerror}." if error.filename else f"error: {error}")
    except MemoryError:
        _say("error: There is not enough memory. Choose fewer columns or a lower degree.")
    except (ValueError, TypeError, ModuleNotFoundError) as error:
        _say(f"error: {error}")
    return Status.FAILED


def _say(message: str) -> None:
    if sys.stderr is not None:  # Otherwise print would put it among the results.
        print(f"algset: {message}", file=sys.stderr)
