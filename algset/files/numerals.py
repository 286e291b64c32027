"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from contextlib import suppress

import numpy as np

MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "?", "NA", "<NA>", "N/A", "n/a", "#N/A", "None", "NULL", "null", r"\N", "missing"}
    | {sign + nan for sign in ("", "-") for nan in ("NaN", "nan", "NAN", "nan(ind)", "1.#IND", "1.#IND00", "1.#QNAN")}
    | {"1.#QNAN0", "-1.#QNAN0"}
)
_NUMERAL = r"(?ai)[-+−]?((([1-9]\d{0,2}([%s '’\xa0\u202f]\d{3})+|\d+)%s|[%s]\d+)([ed][-+−]?\d+)?|inf(inity)?)"
NUMERALS = {".": re.compile(_NUMERAL % (",", r"(?:\.\d*)?", ".")), ",": re.compile(_NUMERAL % (".", r"(?:,\d+)?", ","))}
PLAIN = {".": str.maketrans("−dD", "-ee", ", '’\xa0\u202f"), ",": str.maketrans("−dD,", "-ee.", ". '’\xa0\u202f")}
# Floats hold every integer up to this one.
EXACT = 2.0**53


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(numeral.fullmatch(cell) for numeral in NUMERALS.values())


def values(column: np.ndarray, decimal: str) -> np.ndarray:
    """A column of text as floats. If that would lose something, as objects: floats, long integers and text."""
    if len(column) > 1000:  # An odd cell then slows only its own block.
        return np.concatenate([values(block, decimal) for block in np.array_split(column, len(column) // 1000 + 1)])
    # Python would read 1_2 as 12, and the point in 1.234 as a decimal one.
    if "_" not in (text := "".join(column)) and (decimal == "." or "." not in text):
        with suppress(ValueError):
            numbers = (column if decimal == "." else np.strings.replace(column, ",", ".")).astype(float)
            if not (np.abs(numbers) >= EXACT).any():
                return numbers
    cells = [_value(cell.strip(), decimal) for cell in column]
    return np.array(cells, dtype=float if set(map(type, cells)) == {float} else object)


def _value(cell: str, decimal: str) -> float | str:
    if not NUMERALS[decimal].fullmatch(cell):
        return np.nan if cell in MISSING else cell
    number = float(plain := cell.translate(PLAIN[decimal]))
    return int(plain) if EXACT <= abs(number) < np.inf and plain.lstrip("+-").isdecimal() else number


def decimal_mark(typed: np.ndarray, delimiter: str) -> str:
    """The mark under which all the numbers can be read. Where both will do, semicolons speak for the comma."""
    # A sample of every column, and of the cells that have a comma, which may be few.
    cells = [*typed[:: typed.size // 5000 + 1, :300].flat, *typed[np.strings.find(typed, ",") >= 0][:5000]]
    numbers, advice = list(filter(is_number, map(str.strip, cells))), "Set the option 'decimal' to ',' or to '.'."
    comma, point = (next((cell for cell in numbers if not NUMERALS[mark].fullmatch(cell)), None) for mark in ".,")
    if comma and point:
        raise ValueError(f"it mixes decimal commas, as in {comma!r}, with decimal points, as in {point!r}. {advice}")
    doubtful = next((cell for cell in numbers if "," in cell), None)
    if doubtful and not (point or comma or delimiter == ";"):
        raise ValueError(f"the comma in {doubtful!r} may mark decimals or thousands. {advice}")
    return "," if doubtful and not point else "."
