"""What the commands write, and the checks that come before their work."""

import sys
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from ..files.atomic import check_writable, replacing

# A spreadsheet takes a cell that starts with one of these for a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_paths(inputs: Iterable[Path | None], outputs: Iterable[Path | None]) -> None:
    """Every output can be written, and is neither an input nor another output."""
    sources, targets = list(filter(None, inputs)), list(filter(None, outputs))
    for target in targets:
        check_writable(target)
        if any(_is_same(source, target) for source in sources):
            raise ValueError(f"{target} is an input, and would be overwritten. Choose another name for the output.")
    for first, second in combinations(targets, 2):
        if _is_same(first, second):
            raise ValueError(f"Two outputs would both be written to {first}.")


def write_labels(path: Path | None, points: pd.DataFrame, name: str, labels: Any) -> None:
    """The points with their labels in a last column, as CSV; with no path, on standard output."""
    while name in points:
        name += "_"
    column = pd.Series(labels)
    table = points.assign(**{name: column if column.dtype.kind in "iuf" else column.map(_as_text)})
    table = table.rename(columns=_as_text)
    if path is None:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        with replacing(path) as file:
            table.to_csv(file, index=False)


def reporter(path: Path | None) -> Callable[[Any, Any], None]:
    """What writes the report of a result and its points, if one is wanted. A missing extra shows now, not then."""
    if path is None:
        return lambda result, points: None
    from ..views.report import report

    def write(result: Any, points: Any) -> None:
        page = report(result, points)
        with replacing(path) as file:
            file.write(page.encode())

    return write


def _is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
