"""From the options that several commands share to the library's arguments."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..files.points import read_table, reading
from ..files.table import Table

READING = ("variable", "transpose", "header", "delimiter", "decimal", "encoding", "comments", "format")
SEARCH = ("degree", "n_components", "dimension", "noise", "terms", "shapes", "prior", "method", "random_state")


def given(arguments: Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Those of these options that the user gave."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def flags(arguments: Namespace, names: Sequence[str]) -> dict[str, Any]:
    """The same, by the flags that gave them. One that takes no value has True."""
    typed: dict[str, Any] = {}
    for name, value in given(arguments, names).items():
        if name == "header" and not isinstance(value, bool):
            name = "header-line"
        flag = name.replace("random_state", "seed").replace("_", "-")
        typed |= {f"--no-{flag}": True} if value is False else {f"--{flag}": value}
    return typed


def refuse(arguments: Namespace, names: Sequence[str], reason: str) -> None:
    """No option is ignored in silence."""
    for flag in flags(arguments, names):
        raise ValueError(f"{flag} has no effect {reason}.")


def frame(arguments: Namespace) -> pd.DataFrame:
    """The columns of the command's file that ``--columns`` lists, or else all, with text, dates and gaps kept."""
    with reading(arguments.file):
        return table(arguments).frame(arguments.columns)


def table(arguments: Namespace) -> Table:
    """Read the command's file, or standard input if its name is a dash."""
    source = sys.stdin.buffer if str(arguments.file) == "-" else arguments.file
    return read_table(source, **given(arguments, READING))


def search_options(arguments: Namespace, columns: Sequence[str]) -> dict[str, Any]:
    options = given(arguments, SEARCH)
    if "terms" in options:
        from .polynomials import parse

        options["terms"] = parse(options["terms"], list(columns))[0]
    return options
