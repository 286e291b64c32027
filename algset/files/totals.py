"""Rows that count or sum up a table's other rows, and so are no points."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .table import Table, listed, numbers, warn

TOTAL = re.compile(
    r"\W*(grand |sub-? ?|zwischen|gesamt)?(total[es]?|totaal|sum|summe|somme|suma|gesamt|σ|合计|合計)\b", re.I
)
STATISTIC = re.compile(
    r"\W*(mean|average|avg|median|min|max|minimum|maximum|count|sd|st\.? ?dev|std( ?dev)?)\W*$", re.I
)
# A table has at most this many rows of totals and statistics at its foot.
FOOT = 8
# And at most this many subtotals.
MOST_TOTALS = 100
# With fewer rows above it, a row may be their sum by chance.
LEAST_SUMMED = 4


def without_counts(rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """The rows but for the lines that count the points of each scan."""
    announced = found = 0
    for line, cells in rows:
        if len(cells) == 1 and cells[0].strip().isdecimal():
            announced += int(cells[0])
        elif line == 1 and cells[0].lower() == "ncols":
            raise ValueError("it is an Esri grid of heights, and not a list of points. Export it as XYZ.")
        else:
            found += bool(announced)
            yield line, cells
    # A header or, in chemists' XYZ files, a title may follow the count.
    if not announced <= found <= announced + 1:
        warn(f"The file announces {announced:,} points, and holds {found:,}. It may be cut short or damaged.")


def without_totals(table: Table) -> Table:
    """The table without the rows of totals or statistics at its foot, and the totals within it that add up."""
    cells = table.cells
    if len(cells) < 3 or cells.shape[1] > 1000:
        return table
    labels = _labels(cells)
    if not (labels or _is_sum(cells)):
        return table
    values = np.column_stack([numbers(cells[name]).to_numpy(float, na_value=np.nan) for name in cells])
    plain = np.ones(len(cells), bool)
    plain[list(labels)] = False
    foot = np.flatnonzero(plain).max(initial=-1) + 1
    # Max may be a name and "average" a grade, so such a foot needs a total, or a value that bears it out.
    is_foot = foot > 1 and any(
        TOTAL.match(labels[row]) or _is_statistic(values[row], values[plain]) for row in range(foot, len(cells))
    )
    found, categories, start = {} if labels else {len(cells) - 1: "the sums of the rows above"}, set(), 0
    for row, label in sorted(labels.items()):
        groups = (values[start:row], values[plain]) if TOTAL.match(label) else ()
        adds_up = any(_agree(values[row], np.nansum(group, axis=0)) for group in groups)
        if adds_up or (is_foot and row >= foot and label not in categories):
            found[row], start = label, row + 1
        else:
            categories.add(label)
    if found:
        lines = listed(cells.index[list(found)].tolist())
        warn(f"Left out {listed(found.values())} on line {lines}: totals and statistics are no points.")
    return table.rows(np.delete(np.arange(len(cells)), list(found))) if found else table


def _labels(cells: pd.DataFrame) -> dict[int, str]:
    """By position, the rows that a word marks. A word that many rows have is a category."""
    labels: dict[int, str] = {}
    for _, column in cells.select_dtypes(exclude="number").items():
        marked = {
            row: cell
            for row, cell in enumerate(column.tolist())
            if isinstance(cell, str) and (TOTAL.match(cell) or (row >= len(cells) - FOOT and STATISTIC.match(cell)))
        }
        if len(marked) <= max(FOOT, min(len(cells) / 3, MOST_TOTALS)):
            labels |= marked
    return labels


def _is_sum(cells: pd.DataFrame) -> bool:
    """Whether the last row holds the sums of two or more columns, and no other number."""
    columns = [column.to_numpy() for _, column in cells.select_dtypes("number").items() if pd.notna(column.iloc[-1])]
    sums = (column[-1] and np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-4, atol=0) for column in columns)
    return len(cells) > LEAST_SUMMED and len(columns) > 1 and all(sums)


def _is_statistic(row: np.ndarray, others: np.ndarray) -> bool:
    frame = pd.DataFrame(others)
    return any(_agree(row, frame.agg(statistic).to_numpy()) for statistic in ("mean", "median", "min", "max", "std"))


def _agree(row: np.ndarray, computed: np.ndarray) -> bool:
    """Whether most of the row's numbers are the computed ones, rounded."""
    return bool(2 * np.isclose(row, computed, rtol=0.01, atol=0).sum() > np.isfinite(row).sum())
