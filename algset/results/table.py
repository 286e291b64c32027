"""A summary as plain text."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import hypot, sqrt

import numpy as np

from ..data.encoding import printable
from ..exact import typeset
from ..exact.names import text_name
from .summary import Row, Summary

_WIDTH = 110
_MOST_ROWS, _MOST_EQUATIONS, _MOST_NAMES, _MOST_NOISY = 24, 4, 6, 3
# Relative noise below this is the rounding of floating point.
_DOUBLE_PRECISION = 1e-13
_INDENT = "    "


def table(summary: Summary) -> str:
    """Return a heading, a line for each set with its equations below it, and the notes. What is long is abridged."""
    rows, lines = summary.rows[:_MOST_ROWS], [_heading(summary)]
    if rows:
        cells = [_cells(row, numbered=summary.outliers is not None) for row in rows]
        titles = [title for title in cells[0] if any(row[title] for row in cells)]
        widths = {title: max(len(title), *(len(row[title]) for row in cells)) for title in titles}
        lines.append(_aligned({title: title for title in titles}, widths))
        for row, own in zip(rows, cells, strict=True):
            lines += [_aligned(own, widths), *(_INDENT + line for line in _details(row))]
    hidden = summary.rows[_MOST_ROWS:]
    if hidden:
        lines.append(
            f"… and {_counted(len(hidden), 'component')} with {_counted(sum(r.points for r in hidden), 'point')}"
        )
    return printable("\n".join([*lines, *_notes(summary.notes)]))


def _heading(summary: Summary) -> str:
    columns = _listed([text_name(column) for column in summary.columns])
    if summary.outliers is None:
        return f"FittedSet in {columns}"
    components, outliers = _counted(len(summary.rows), "component"), _counted(summary.outliers, "outlier")
    prior = "" if summary.prior in (None, "general") else f", prior {summary.prior!r}"
    return f"Decomposition in {columns}: {components}, {outliers}{prior}"


def _cells(row: Row, numbered: bool) -> dict[str, str]:
    runs = [(degree, len(list(run))) for degree, run in groupby(row.degrees)]
    degrees = [", ".join([str(degree)] * count) if count < 4 else f"{degree} (×{count})" for degree, count in runs]
    # One equation, or a flat's, are all that there are. Several curved ones may lack more of a higher degree.
    if row.complete_up_to is not None and sum(degree > 1 for degree in row.degrees) > 1:
        degrees.append(f"complete up to {row.complete_up_to}")
    return {
        "component": str(row.component) if numbered else "",
        "points": f"{row.points:,}",
        "dimension": str(row.dimension),
        "degrees": ", ".join(degrees),
        "noise": _noise(row),
        "evidence": "" if row.evidence is None else f"{row.evidence:,.0f}",
        "shape": row.shape or "",
        "equations": f"exact, {row.verdict} ({row.basis})" if row.exact else "fitted" if row.degrees else "none",
    }


def _noise(row: Row) -> str:
    """Return the noise as one number or, where it differs between columns, as that of the first few noisy ones."""
    by_column = {text_name(name): _level(**parts) for name, parts in (row.column_noise or {}).items()}
    noisy = {name: level for name, level in by_column.items() if level}
    if not noisy or not np.any(row.noise):
        return _listed([f"{level:.2g}" for level in np.ravel(row.noise)])
    levels = set(noisy.values())
    if len(noisy) > 1 and len(levels) == 1:
        return levels.pop()
    entries = [f"{level} in {name}" for name, level in noisy.items()]
    return ", ".join(entries if len(entries) <= _MOST_NOISY else [*entries[: _MOST_NOISY - 1], "…"])


def _level(step: float, absolute: float, relative: float) -> str:
    """Return a column's standard deviation, as a length, a percentage or both; nothing if it has none to speak of."""
    constant = hypot(step / sqrt(12), absolute)
    parts = [f"{constant:.2g}" if constant else "", f"{100 * relative:.2g}%" if relative > _DOUBLE_PRECISION else ""]
    return " + ".join(filter(None, parts))


def _aligned(cells: dict[str, str], widths: dict[str, int]) -> str:
    words = ("shape", "equations")
    return "  ".join(f"{cells[t]:{'<' if t in words else '>'}{width}}" for t, width in widths.items()).rstrip()


def _details(row: Row) -> Iterator[str]:
    equations = row.statements
    shown = typeset.shown(equations, _MOST_EQUATIONS)
    for equation in shown:
        yield equation.text(_WIDTH)
    if len(shown) < len(equations):
        yield f"… ({len(equations):,} equations)"
    if row.measures and row.measures != row.shape:
        yield row.measures
    yield from _notes(row.notes)


def _notes(notes: Sequence[str]) -> list[str]:
    return [line for note in notes for line in textwrap.wrap(f"Note: {note}", _WIDTH, subsequent_indent="      ")]


def _listed(entries: Sequence[str]) -> str:
    return ", ".join(entries if len(entries) <= _MOST_NAMES else [*entries[:2], "…", entries[-1]])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
