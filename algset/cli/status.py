"""Exit statuses. argparse exits with 2 on a wrong command line."""

from enum import IntEnum


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    REDUCIBLE = 3
    EMPTY = 4
    UNDECIDED = 5
    # As a shell reports SIGINT and SIGPIPE.
    INTERRUPTED = 130
    CLOSED_PIPE = 141
