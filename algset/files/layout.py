"""How a text file is laid out: its delimiter, its header, and the line on which its points start."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .numerals import MISSING, is_number
from .table import warn

# In order of preference; a space stands for any run of white space.
DELIMITERS = ("\t", ";", "|", ",", " ")
# A delimiter that suits this share of the lines will do, as titles and headers suit none.
ENOUGH = 0.6
# The header is sought among this many rows, and as many again are sampled from the whole file.
SAMPLE = 300


class Row(NamedTuple):
    """The cells of a row that is not blank, and the number of its last line."""

    line: int
    cells: list[str]


def rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    source = (" ".join(line.split()) + "\n" if delimiter == " " else line + "\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    for record in reader:
        if any(cells := [" ".join(cell.split()) for cell in record]):
            yield Row(reader.line_num, cells)


def spread(lines: list[str]) -> list[str]:
    """Lines that are not blank, from all over the file."""
    filled = list(filter(str.strip, lines))
    return filled[:: len(filled) // SAMPLE + 1]


def find_delimiter(lines: list[str]) -> str:
    """The first delimiter that cuts numbers out of most lines and leaves none stuck together, or else the closest."""

    def is_stuck(cell: str) -> bool:
        return not is_number(cell) and all(map(is_number, re.findall(r"[^\s;|,]+", cell) or [""]))

    def share(delimiter: str) -> float:
        split = [row.cells for row in rows(lines, delimiter)]
        clean = sum(len(cells) > 1 and any(map(is_number, cells)) and not any(map(is_stuck, cells)) for cells in split)
        return min(clean / max(len(split), 1), ENOUGH)

    return max(DELIMITERS, key=share)


@dataclass(frozen=True)
class Layout:
    """The ``top`` rows of a file, the ``width`` of most of them, and the positions of the ``numeric`` columns."""

    top: list[Row]
    delimiter: str
    width: int
    numeric: list[int]

    @classmethod
    def of(cls, top: list[Row], delimiter: str) -> "Layout":
        candidates = [row.cells for row in top if any(map(is_number, row.cells))]
        if not candidates:
            raise ValueError("it holds no numbers." if top else "it is empty.")
        # Ties go to the later rows, which are the less likely to be a title.
        width = Counter(map(len, reversed(candidates))).most_common(1)[0][0]
        full = [cells for cells in candidates if len(cells) == width]
        numeric = [j for j in range(width) if 2 * sum(is_number(cells[j]) for cells in full) > len(full)]
        return cls(top, delimiter, width, numeric)

    def header(self) -> Row | None:
        """The row that names the columns, if one does."""
        start = next((row for row in self.top if all(map(is_number, self._measured(row)))), self.top[-1])
        above = [row for row in self.top if row.line < start.line]
        if words := [row for row in above if self._is_names(row)]:
            # Of several rows of words, units tend to repeat themselves, and titles stand higher than names.
            return max(words, key=lambda row: (len(set(self._measured(row))), row.line))
        last = above[-1].cells if above else []
        if self.delimiter != " " and 1 < len(last) < self.width and not any(map(is_number, last)):
            raise ValueError(
                f"line {above[-1].line} has {len(last)} names, and the rows have {self.width} values. Are there "
                "decimal commas without quotes? If that line is a title, turn the option 'header' off."
            )
        return self._numbering()

    def first_point(self, header: Row | None) -> int:
        """The number of the line on which the points start."""
        for row in self.top:
            # A dash may be a missing value, but a row of them gives units.
            values = [cell in MISSING or is_number(cell) for cell in self._measured(row) if cell.strip("-")]
            below = header is None or row.line > header.line
            if below and 2 * len(row.cells) > self.width and 2 * sum(values) >= len(values) > 0:
                return row.line
        raise ValueError("none of its columns holds numbers throughout.")

    def _measured(self, row: Row) -> list[str]:
        return [row.cells[j] if j < len(row.cells) else "" for j in self.numeric]

    def _is_names(self, row: Row) -> bool:
        cells = self._measured(row)
        if self.numeric[:1] == [0] and len(cells) > 1 and not cells[0]:  # Row numbers have no name.
            cells = cells[1:]
        aligned = self.delimiter != " " or len(row.cells) == self.width
        return aligned and not any(cell in MISSING or is_number(cell) for cell in cells)

    def _numbering(self) -> Row | None:
        """The first row if it is 0, 1, 2, … above numbers that are not whole, as pandas writes for nameless columns."""
        (line, cells), *rest = self.top
        numbers = cells if cells[0] else cells[1:]
        whole = all(row.cells[-1].lstrip("-").isdecimal() for row in rest)
        if whole or len(numbers) < 2 or numbers != [str(j) for j in range(len(numbers))]:
            return None
        # But (0, 1) is a likely point.
        is_header = len(cells) > 2
        warn(f"Took the 0, 1… of line {line} as a {'header' if is_header else 'point'}. The option 'header' chooses.")
        return Row(line, [cell and f"x{cell}" for cell in cells]) if is_header else None
