"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

import pandas as pd

MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "NA", "<NA>", "N/A", "n/a", "#N/A", "None", "NULL", "null", r"\N", "missing"}
    | {sign + nan for sign in ("", "-") for nan in ("NaN", "nan", "NAN", "nan(ind)", "1.#IND", "1.#IND00", "1.#QNAN")}
    | {"1.#QNAN0", "-1.#QNAN0"}
)
_SPACERS = " '’\xa0\u202f"
# By decimal mark: the marks that may group thousands, and the pattern of a number.
GROUPING = {".": f"[,{_SPACERS}]", ",": f"[.{_SPACERS}]"}
NUMERALS = {
    mark: re.compile(
        rf"[-+−]?((([1-9][0-9]{{0,2}}({GROUPING[mark]}[0-9]{{3}})+|[0-9]+)({fraction})?|[{mark}][0-9]+)"
        r"([eEdD][-+−]?[0-9]+)?|(?i:inf(inity)?))"
    )
    for mark, fraction in [(".", r"\.[0-9]*"), (",", ",[0-9]+")]
}
_ADVICE = "Set the option 'decimal' to ',' or to '.'."


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return bool(NUMERALS["."].fullmatch(cell) or NUMERALS[","].fullmatch(cell))


def parse(cells: pd.Series, mark: str) -> pd.Series:
    """Convert cells of text to floats under this decimal mark. A cell that is no number becomes NaN."""
    plain = cells.where(cells.str.fullmatch(NUMERALS[mark].pattern), "nan")
    for old, new in [(GROUPING[mark], ""), (",", "."), ("−", "-"), ("[dD]", "e")]:
        plain = plain.str.replace(old, new, regex=True)
    return plain.astype(float)


def likely_mark(rows: Sequence[Sequence[str]], delimiter: str) -> str:
    """The decimal mark that more of these rows use. It is tried first, and ``decimal_mark`` has the last word."""
    points = sum(any("." in cell and is_number(cell) for cell in row) for row in rows)
    commas = [[cell for cell in row if "," in cell and NUMERALS[","].fullmatch(cell)] for row in rows]
    if delimiter == ";":  # Spreadsheets write semicolons where the comma marks decimals.
        return "," if sum(map(bool, commas)) >= max(points, 1) else "."
    certain = sum(not all(map(NUMERALS["."].fullmatch, row)) for row in commas)
    return "," if certain > points else "."


def decimal_mark(cells: pd.Series, likely: str) -> str:
    """The decimal mark of these cells, which are indexed by their rows. Raises ``ValueError`` if it is in doubt."""
    cells = cells[cells.str.contains("[.,]")]
    as_point, as_comma = (cells.str.fullmatch(NUMERALS[mark].pattern) for mark in ".,")
    points, commas, either = cells[as_point & ~as_comma], cells[as_comma & ~as_point], cells[as_point & as_comma]
    if len(points) and len(commas):
        raise ValueError(
            f"it mixes decimal commas, as in {commas.iloc[0]!r}, with decimal points, as in {points.iloc[0]!r}. "
            + _ADVICE
        )
    mark, evidence = (",", commas) if len(commas) else (".", points) if len(points) else (likely, points)
    # To take a mark for grouping multiplies a number by 1000, so a few stray cells are not evidence enough.
    grouped = either[~either.str.contains(mark, regex=False)]
    if grouped.index.nunique() > 2 * evidence.index.nunique():
        raise ValueError(f"the sign in {grouped.iloc[0]!r} may mark decimals or thousands. {_ADVICE}")
    return mark
