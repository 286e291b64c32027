"""How a command reports besides its results: exit statuses, and lines on standard error."""

import sys
from enum import IntEnum


class Status(IntEnum):
    """The exit status of a command. argparse exits with 2 on a wrong command line."""

    DONE = 0
    FAILED = 1
    REDUCIBLE = 3
    EMPTY = 4
    UNDECIDED = 5
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def say(message: str) -> None:
    """Print one line on standard error."""
    if sys.stderr is not None:  # Otherwise print would put it among the results.
        print(f"algset: {message}", file=sys.stderr)
