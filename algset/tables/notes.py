"""Notes on what a search of a table left out."""

from collections.abc import Iterator, Sequence

import pandas as pd

from .frames import Sample

_MOST_LISTED = 6
# A number as people type it, with a currency, grouped digits or a percent sign.
_TYPED_NUMBER = r"\s*[-+−(]?[$€£]?\s*\d[\d,.' ]*[%)€]?\s*"
# Text of digits alone and of one length is a code, and so is text with a leading zero.
_CODE = r"0\d+"


def listed(names: Sequence[str]) -> str:
    """Return the first few of some names, in quotes.

    >>> listed(["a", "b"])
    "'a', 'b'"
    """
    rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(map(repr, names[:_MOST_LISTED])) + rest


def unread_columns(sample: Sample) -> Iterator[str]:
    """Yield a note if some columns hold numbers as text, since those take no part in equations."""
    names = [name for name, column in sample.frame.items() if name not in sample.names and _holds_numbers(column)]
    if names:
        yield (
            f"Most cells of {listed(names)} are numbers written as text, which take no part in equations. "
            "To include them, convert them first, as with pandas.to_numeric."
        )


def _holds_numbers(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind in "biufMm":
        return False
    cells = column.dropna().iloc[:300].astype(str)
    is_code = cells.str.fullmatch(_CODE).any() or (cells.str.isdecimal().all() and cells.str.len().nunique() == 1)
    return bool(cells.nunique() > 10 and cells.str.fullmatch(_TYPED_NUMBER).mean() > 0.8 and not is_code)
