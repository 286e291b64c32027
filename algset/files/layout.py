"""From rows of cells, of a text file or a sheet, to a table: its header, its first point, and its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from .coordinates import offered
from .numerals import MISSING, decimal_mark, is_number, values
from .table import Table, is_transposed, listed, named, warn
from .totals import without_totals

# The number of a row's first line, and its cells.
Row = tuple[int, list[str]]
# The layout is read from this many rows.
SAMPLE = 300
# Delimiters of which a run counts as one, so that no cell is blank.
SPACES, TABS = " ", "\t\t"
UNIT = re.compile(
    r"[\[(].*[\])]|[-%1]|°.*|\w{1,3}/\w{1,3}\S?|[pnµμumcdhkMG]?(m|s|g|N|V|A|W|J|K|Hz|Pa|eV|rad|mol)(\^?-?\d|[²³])?"
    r"|[nµμum]T|in|ft|px|sec|min|deg\w*|\w*met(er|re)s?|seconds|counts|ppm|feet|inches|volts|celsius|percent"
)


def tabulate(rows: Iterator[Row], comments: list[Row], delimiter: str, scan: bool, options: dict[str, Any]) -> Table:
    """The table in the rows. Of ``read_points``' options, it takes ``header``, ``decimal`` and ``transpose``."""
    names, body = _split_header(rows, comments, delimiter, options.get("header"))
    lines: list[int] = []
    typed = np.fromiter(chain.from_iterable(_fitted(body, names, delimiter, lines)), "T").reshape(-1, len(names))
    numeric = [j for j, cell in enumerate(typed[0]) if is_number(cell.strip())] or [0]
    if hidden := [line for line, row in comments if len(row) == len(names) and all(is_number(row[j]) for j in numeric)]:
        warn(f"Skipped commented lines that look like points: {listed(hidden)}. The option 'comments' chooses.")
    decimal, transpose = options.get("decimal") or decimal_mark(typed, delimiter), options.get("transpose")
    if len(used := [j for j, name in enumerate(names) if name or any(map(str.strip, typed[:, j]))]) < len(names):
        typed, names = typed[:, used], [names[j] for j in used]
    index = pd.Index(lines, name="line")
    # A few points of a scan, with their colours and normals, make a wide table too.
    if (transpose or not (any(names) or (scan and len(names) < 20))) and is_transposed(typed.shape, transpose):
        typed, names, index = typed.T, [], pd.RangeIndex(typed.shape[1])
    cells = pd.DataFrame({j: values(column, decimal) for j, column in enumerate(typed.T)}, index, copy=False)
    keyed = len(names) > 1 and not names[0] and all(names[1:])  # As pandas and R write their row names.
    table = without_totals(Table(named(cells, ["index", *names[1:]] if keyed else names), typed=typed))
    return table.offering(offered(table.cells.iloc[:, int(keyed) :], any(names), scan))


def _fitted(rows: Iterator[Row], names: list[str], delimiter: str, lines: list[int]) -> Iterator[list[str]]:
    """Each row with a cell for every column. Its line is added to ``lines``."""
    # Without names, a short row between tabs may as well have lost a cell in its middle.
    width, pad = len(names), delimiter not in (SPACES, TABS) and (any(names) or delimiter != "\t")
    for line, cells in rows:
        if len(cells) != width and ("".join(cells[width:]).strip() or (len(cells) < width and not pad)):
            raise ValueError(f"line {line} has {len(cells)} values, not {width}. Correct it, or set 'delimiter'.")
        lines.append(line)
        yield cells if len(cells) == width else (cells + [""] * width)[:width]


def _split_header(
    rows: Iterator[Row], comments: list[Row], mark: str, header: int | None
) -> tuple[list[str], Iterator[Row]]:
    """A name, perhaps blank, for each column, and the rows from the first point on."""
    typed = list(islice(rows, SAMPLE))
    top = {line: [" ".join(cell.split()) for cell in cells] for line, cells in typed}
    if not (filled := [(line, cells) for line, cells in top.items() if any(map(is_number, cells))]):
        raise ValueError("it holds no numbers." if top else "it is empty.")
    # Ties go to the later rows, which are the less likely to be a title.
    width = Counter(len(cells) for _, cells in reversed(filled)).most_common(1)[0][0]
    full = [row for row in filled if len(row[1]) == width]
    numeric = [j for j in range(width) if _mostly(is_number(cells[j]) for _, cells in full[-30:])]
    measured = {line: [cells[j] if j < len(cells) else "" for j in numeric] for line, cells in top.items()}
    start = next((line for line in top if all(map(is_number, measured[line]))), max(top))

    # R writes no name, and no delimiter either, above its row names: distinct words or counting numbers.
    counts = {cells[0] for j, (_, cells) in enumerate(full, 1) if mark != "," or cells[0] == str(j)}
    keys = {key for _, (key, *_) in full if (key.isdecimal() and key in counts) or not is_number(key)}
    for line, cells in top.items():
        if line < start and 1 < len(cells) == width - 1 and len(keys) == len(full):
            top[line] = cells if cells[-1] and not any(row[-1] for _, row in full) else ["", *cells]
    if header is None:
        above, notes = ([row for row in some if row[0] < start] for some in (top.items(), comments))
        place, names = _named_row(above, notes, numeric, width, mark == SPACES) or _numbered_row(full) or (0, [])
    elif (place := min(top) if header is True else header) and place not in top:
        raise ValueError(f"the option 'header' names line {header}, which is blank, a comment or too far down.")
    else:
        names = top.get(place, [])
    for position, (line, cells) in enumerate(typed):
        # A dash may be a missing value, but a row of them gives units.
        words = [not (cell in MISSING or is_number(cell)) for cell in measured[line] if cell.strip("-")]
        if line > place and 2 * len(cells) > width and words and not _mostly(words):
            if titles := [mark[0].join(cells)[:60] for number, cells in typed[:position] if number != place]:
                warn(f"Skipped {listed(titles)} above the first point, line {line}. The option 'header' chooses.")
            return names + [""] * (width - len(names)), chain(typed[position:], rows)
    raise ValueError("none of its columns holds numbers throughout.")


def _mostly(truths: Iterable[object]) -> bool:
    return sum(1 if truth else -1 for truth in truths) > 0


def _named_row(above: list[Row], comments: list[Row], numeric: list[int], width: int, spaced: bool) -> Row | None:
    """The row of words that names the columns, or else the last comment if it does. Units stand below it."""

    def names(row: Row) -> set[str]:
        cells = [row[1][j] for j in numeric if j < len(row[1])]
        fits = len(row[1]) == width if spaced or row in comments[-2:] else len(cells) == len(numeric)
        words = [cell for cell in cells if cell not in MISSING and not is_number(cell)]
        return set(words) if fits and sum(map(is_number, cells)) < len(words) >= len(cells) / 2 else set()

    def is_units(row: Row) -> bool:
        return _mostly(map(UNIT.fullmatch, filter(None, row[1])))

    if all(map(is_units, found := list(filter(names, above)))):
        found = [*filter(names, comments[-2:] if any(map(is_units, comments[-1:])) else comments[-1:]), *found]
    if found:
        # Two rows of words are names and unknown units, unless the upper one could be a title or name groups.
        *_, upper, lower = [found[0], found[0], *(row for row in found[1:] if not is_units(row))]
        is_title = upper[0] + 1 < lower[0] or ":" in upper[1][0] or (spaced and not any(map(UNIT.fullmatch, lower[1])))
        return lower if is_title or {"x", "X"} & names(lower) or len(names(upper)) < len(names(lower)) else upper
    if above and not spaced and 1 < len(last := above[-1][1]) < width and not any(map(is_number, last)):
        raise ValueError(
            f"line {above[-1][0]} has {len(last)} names, and the rows have {width} values. Are there "
            "decimal commas without quotes? If that line is a title, turn the option 'header' off."
        )
    return None


def _numbered_row(rows: list[Row]) -> Row | None:
    """The first row, if its numbers name the columns, as years, wavelengths or pandas' 0, 1, 2 do."""
    (line, cells), table = rows[0], [[cell for cell in row[:SAMPLE] if is_number(cell)] for _, row in rows]

    def only_first(test: Callable[[list[str]], object]) -> bool:
        return len(table) > 1 < len(table[0]) and bool(test(table[0])) and not any(map(test, table[1:]))

    numbers, whole = table[0], only_first(lambda row: all(re.fullmatch(r"-?\d{1,9}", cell) for cell in row))
    positions, worded = numbers == list(map(str, range(len(numbers)))), any(set(cells[:SAMPLE]) - set(numbers))
    years = (whole or worded) and only_first(lambda row: all(re.fullmatch(r"(18|19|20)\d\d", cell) for cell in row))
    even = whole and len(steps := set(np.diff(list(map(int, numbers))))) == 1 and min(steps) > 0
    axis = only_first(lambda row: len(set(row)) > 9 and pd.to_numeric(pd.Index(row), "coerce").is_monotonic_increasing)
    # A short row such as (0, 1) or (A, 10, 20) is a likely point.
    role = "header" if years or axis or (even and len(cells) + positions > 3) else "point"
    if role == "header" or (even and (positions or worded)):
        warn(f"Took {listed(cells)} of line {line} as a {role}. The option 'header' chooses.")
    names = [cell and f"x{cell}" for cell in cells] if positions and not worded else cells
    return (line, names) if role == "header" else None
