"""The layout of a text file or a sheet: which row names the columns, and which is the first point.

Rows are told apart by whether their cells are numbers. The values of the numbers never drop a row.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .numerals import MISSING, is_number
from .table import listed, warn

# The layout is read from this many rows, and from this many cells of each.
SAMPLE = 300
# Delimiters of which a run counts as one, so that no cell is blank.
SPACES, TABS = " ", "\t\t"
UNIT = re.compile(
    r"[\[(].*[\])]|[-%1]|°.*|\w{1,3}/\w{1,3}\S?|[pnµμumcdhkMG]?(m|s|g|N|V|A|W|J|K|Hz|Pa|eV|rad|mol)(\^?-?\d|[²³])?"
    r"|[nµμum]T|in|ft|px|sec|min|deg\w*|\w*met(er|re)s?|seconds|counts|ppm|feet|inches|volts|celsius|percent"
)


class Row(NamedTuple):
    """The ``cells`` of a row, and the number of the ``line`` on which it starts, from 1."""

    line: int
    cells: list[str]


class Layout(NamedTuple):
    """A name, perhaps blank, for each column, and the line of the first point."""

    names: list[str]
    start: int


def find_layout(
    rows: list[Row], comments: list[Row], delimiter: str, header: int | None, is_quoted: bool = False
) -> Layout:
    """Find the layout from the first ``rows`` that are not blank, and warn of those that are skipped.

    ``header`` is the option of ``read_points``. ``is_quoted`` says whether the file starts with a quote.
    """
    rows = [Row(line, [" ".join(cell.split()) for cell in cells]) for line, cells in rows]
    filled = [row for row in rows if any(map(is_number, row.cells))]
    if not filled:
        raise ValueError("it holds no numbers." if rows else "it is empty.")
    # Ties go to the later rows, which are the less likely to be a title.
    width = Counter(len(row.cells) for row in reversed(filled)).most_common(1)[0][0]
    full = [row for row in filled if len(row.cells) == width]
    numeric = [j for j in range(min(width, SAMPLE)) if _mostly(is_number(row.cells[j]) for row in full[-30:])]
    first = next((row for row in rows if all(map(is_number, _cells_at(row, numeric)))), rows[-1])

    above = [row for row in rows if row.line < first.line]
    if _has_row_names(full, is_quoted):
        above = [Row(line, ["", *cells] if len(cells) == width - 1 else cells) for line, cells in above]
    if header is None:
        notes = [row for row in comments if row.line < first.line]
        names = _named_row(above, notes, numeric, width, delimiter == SPACES) or _numbered_row(full)
    else:
        names = _given_row([*above, *rows], header)

    start = next((row.line for row in rows if row.line > names.line and _is_point(row, numeric, width)), None)
    if start is None:
        raise ValueError("none of its columns holds numbers throughout.")
    skipped = [delimiter[0].join(cells)[:60] for line, cells in rows if names.line != line < start]
    if skipped:
        warn(f"Skipped {listed(skipped)} above the first point, line {start}. The option 'header' chooses.")
    hidden = [row.line for row in comments if len(row.cells) == width and all(map(is_number, _cells_at(row, numeric)))]
    if hidden and numeric:
        warn(f"Skipped commented lines that look like points: {listed(hidden)}. The option 'comments' chooses.")
    return Layout(names.cells + [""] * (width - len(names.cells)), start)


def _mostly(truths: Iterable[object]) -> bool:
    return sum(1 if truth else -1 for truth in truths) > 0


def _cells_at(row: Row, positions: list[int]) -> list[str]:
    return [row.cells[j] if j < len(row.cells) else "" for j in positions]


def _is_word(cell: str) -> bool:
    return cell not in MISSING and not is_number(cell)


def _is_units(row: Row) -> bool:
    return _mostly(UNIT.fullmatch(cell) for cell in row.cells if cell)


def _is_point(row: Row, numeric: list[int], width: int) -> bool:
    # A dash may be a missing value, but a row of them gives units.
    cells = [cell for cell in _cells_at(row, numeric) if cell.strip("-")]
    return 2 * len(row.cells) > width and bool(cells) and not _mostly(map(_is_word, cells))


def _has_row_names(rows: list[Row], is_quoted: bool) -> bool:
    """Whether the first column may be R's row names, above which R writes neither a name nor a delimiter."""
    keys = [row.cells[0] for row in rows]
    if len(rows[0].cells) < 3 or not any(row.cells[-1] for row in rows):
        return False
    if all(key.isdecimal() for key in keys):
        return is_quoted or keys == [str(j + 1) for j in range(len(keys))]
    return not any(map(is_number, keys))


def _given_row(rows: list[Row], header: int) -> Row:
    if not header:
        return Row(0, [])
    line = rows[0].line if header is True else header
    for row in rows:
        if row.line == line:
            return row
    raise ValueError(f"the option 'header' names line {header}, which is blank, a comment or too far down.")


def _named_row(above: list[Row], comments: list[Row], numeric: list[int], width: int, spaced: bool) -> Row | None:
    """The row of words that names the columns, or else the last comment if it does."""

    def names(row: Row) -> set[str]:
        cells = _cells_at(row, numeric)
        words = list(filter(_is_word, cells))
        # A sentence splits at spaces too, so only the number of its words tells it from names.
        fits = len(row.cells) == width if spaced or row in comments else len(row.cells) > max(numeric, default=0)
        return set(words) if fits and sum(map(is_number, cells)) < len(words) >= len(cells) / 2 else set()

    comments = comments[-2:] if comments and _is_units(comments[-1]) else comments[-1:]
    worded = list(filter(names, above))
    if all(map(_is_units, worded)):
        worded = [*filter(names, comments), *worded]
    if not worded:
        if above and not spaced and 1 < len(above[-1].cells) < width and not any(map(is_number, above[-1].cells)):
            raise ValueError(
                f"line {above[-1].line} has {len(above[-1].cells)} names, and the rows have {width} values. Are there "
                "decimal commas without quotes? If that line is a title, turn the option 'header' off."
            )
        return None
    candidates = [worded[0], *(row for row in worded[1:] if not _is_units(row))]
    upper, lower = candidates[-2:] if len(candidates) > 1 else candidates * 2
    # Two rows of words are names and unknown units, unless the upper one could be a title or name groups of columns.
    is_apart = upper.line + 1 < lower.line
    is_title = is_apart or ":" in upper.cells[0] or (spaced and not any(map(UNIT.fullmatch, lower.cells)))
    return lower if is_title or {"x", "X"} & names(lower) or len(names(upper)) < len(names(lower)) else upper


def _numbered_row(rows: list[Row]) -> Row:
    """The header of a table whose first row holds numbers: none, unless it is that of a pandas frame with its index.

    Years, wavelengths or 0, 1, 2 may be names or a point, and only the user knows which. They raise ``ValueError``.
    """
    (line, cells), others = rows[0], [row.cells for row in rows[1:]]
    if len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]:
        return Row(line, ["", *(f"x{cell}" for cell in cells[1:])])
    if others and _may_be_names(cells, others) and not any(_may_be_names(other, others) for other in others):
        raise ValueError(
            f"line {line}, {listed(cells)}, may name the columns or be a point. Turn the option 'header' on or off."
        )
    if cells == ["0", "1"]:
        warn(f"Took '0', '1' of line {line} as a point, though pandas names columns so. The option 'header' chooses.")
    return Row(0, [])


def _may_be_names(cells: list[str], others: list[list[str]]) -> bool:
    """Whether a row holds years, a long rising axis, or evenly rising whole numbers above rows with fractions."""
    numbers = [cell.replace(",", ".") for cell in cells[:SAMPLE] if re.fullmatch(r"-?[0-9]+([.,][0-9eE+]+)?", cell)]
    if len(numbers) < 2 or not all(map(is_number, numbers)):
        return False
    if all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in numbers):
        return True
    steps = np.diff(list(map(float, numbers)))
    if not (steps > 0).all():
        return False
    is_even = len(numbers) > 2 and "." not in "".join(numbers) and len(set(steps)) == 1
    return len(numbers) >= 10 or (is_even and all(re.search("[.,]", "".join(other)) for other in others))
