"""Numbers as people write them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable

MISSING = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "-nan", "NAN", "None", "NULL", "null"})


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group} '’\xa0\u202f]\d{{3}})+|\d+)"
    bare = r"\.?" if decimal == "." else ""
    return re.compile(
        rf"[-+−]?(?:(?:{whole}(?:[{decimal}]\d+|{bare})|[{decimal}]\d+)(?:[eEdD][-+−]?\d+)?|(?i:inf))", re.A
    )


NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
PLAIN = {
    ".": str.maketrans("−dD", "-ee", ", '’\xa0\u202f"),
    ",": str.maketrans("−dD,", "-ee.", ". '’\xa0\u202f"),
}


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(numeral.fullmatch(cell) for numeral in NUMERALS.values())


def value(cell: str, decimal: str) -> float | str | None:
    """The cell's number, None if it is missing, or else its text."""
    if (cell := cell.strip()) in MISSING:
        return None
    return float(cell.translate(PLAIN[decimal])) if NUMERALS[decimal].fullmatch(cell) else cell


def decimal_mark(cells: Iterable[str], delimiter: str) -> str:
    """The mark under which all the numbers can be read. Where both will do, semicolons speak for the comma."""
    numbers = [cell for cell in cells if is_number(cell)]
    comma, point = (next((cell for cell in numbers if not NUMERALS[mark].fullmatch(cell)), None) for mark in ".,")
    if comma and point:
        raise ValueError(f"it mixes decimal commas, as in {comma!r}, with decimal points, as in {point!r}.")
    doubtful = next((cell for cell in numbers if "," in cell), None)
    if point or doubtful is None:
        return "."
    if comma or delimiter == ";":
        return ","
    raise ValueError(
        f"the comma in {doubtful!r} may mark decimals or thousands. Set the option 'decimal' to ',' or to '.'."
    )
