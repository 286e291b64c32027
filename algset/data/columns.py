"""The names of a table's columns, and the one rule by which new points are matched to them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any

_MOST_LISTED = 8


class Unnamed(tuple[str, ...]):
    """The names x0, x1, … of columns that came with none, as those of an array do."""


def default_names(count: int) -> Unnamed:
    return Unnamed(f"x{index}" for index in range(count))


def column_names(points: Any) -> tuple[str, ...] | None:
    """The names of a table's columns; None for an array. A column that is labelled with the number k is named xk.

    >>> import pandas as pd
    >>> column_names(pd.DataFrame(columns=["time", 2019]))
    ('time', 'x2019')
    """
    if (labels := _labels(points)) is None:
        return None
    names = tuple(map(_name, labels))
    _refuse_repeats(names, names)
    return default_names(len(names)) if _are_positions(labels) else names


def match_columns(points: Any, columns: Sequence[str]) -> Any:
    """A table cut down to these columns, in their order. Anything else is returned as it is, to be read by position.

    Tables are pandas, Dask and Polars frames, Arrow tables and labelled arrays. They are matched by name, and a missing
    name is a ``ValueError``. Position decides only if one side has no names of its own and the two share none.

    >>> import pandas as pd
    >>> list(match_columns(pd.DataFrame(columns=["id", "y", "x"]), ["x", "y"]))
    ['x', 'y']
    """
    if (labels := _labels(points)) is None:
        return points
    names = [_name(label) for label in labels]
    _refuse_repeats(names, columns)
    # A header that was read as text, "2019", and one that was read as a number are the same name.
    places = {f"x{name}": place for place, name in enumerate(names) if name.isdecimal()}
    places |= {str(label): place for place, label in enumerate(labels)}
    places |= {name: place for place, name in enumerate(names)}
    missing = [name for name in columns if name not in places]
    if not missing:
        return _selected(points, labels, [places[name] for name in columns])
    if len(missing) == len(columns) and (isinstance(columns, Unnamed) or _are_positions(labels)):
        return points
    raise ValueError(
        f"The points have no column {missing[0]!r}: they have {_listed(labels)}, and {_listed(columns)} are needed. "
        "Rename their columns or, to match by position, pass an array."
    )


def in_column_order(values: Any, columns: Sequence[str]) -> Any:
    """One value for each column: matched by name if they come as a pandas series, and else as they are."""
    if not hasattr(type(values), "iloc") or values.ndim != 1:
        return values
    try:
        return match_columns(values.to_frame().T, columns).to_numpy()[0]
    except ValueError:
        raise ValueError(
            f"The series has values for {_listed(list(values.index))}, not for {_listed(columns)}."
        ) from None


def _labels(points: Any) -> list[Hashable] | None:
    if hasattr(type(points), "column_names"):
        return list(points.column_names)
    if hasattr(type(points), "dims"):
        return list(points.get_index(points.dims[1])) if getattr(points, "ndim", 0) == 2 else None
    return list(points.columns) if hasattr(type(points), "columns") else None


def _selected(points: Any, labels: list[Hashable], places: list[int]) -> Any:
    if places == list(range(len(labels))):
        return points
    if hasattr(type(points), "iloc"):
        return points.iloc[:, places]
    return points.select(places) if hasattr(type(points), "column_names") else points[:, places]


def _name(label: Hashable) -> str:
    """In an equation, a variable that was named by a number alone would read as that number."""
    return f"x{label}" if isinstance(label, Integral) and not isinstance(label, bool) else str(label)


def _are_positions(labels: list[Hashable]) -> bool:
    """Whether the labels are those that pandas gives to the columns of an array."""
    return all(isinstance(label, Integral) and label == place for place, label in enumerate(labels))


def _refuse_repeats(names: Sequence[str], used: Sequence[str]) -> None:
    counts = Counter(names)
    if repeated := [name for name in used if counts[name] > 1]:
        raise ValueError(f"Several columns are named {repeated[0]!r}. Names become variables, so they must differ.")


def _listed(names: Sequence[Hashable]) -> str:
    return f"[{', '.join([*map(repr, names[:_MOST_LISTED]), *['…'] * (len(names) > _MOST_LISTED)])}]"
