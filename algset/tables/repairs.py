"""What the relations of a table say about its cells: which rows are wrong, and what belongs in the gaps."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..polynomials.arrays import Floats, Mask
from .equation import GATE
from .frames import numbers_of
from .relation import Relation

# A cell is filled only if its standard deviation is below this share of the column's spread.
_DETERMINED = 0.15
# A relation that holds in fewer rows than this fills cells only where its condition is met.
_GENERAL = 0.9


class ColumnProfile(NamedTuple):
    """A column's rounding ``step``, its ``spread``, and its ``sign``: 1 or −1 if nearly all cells have it, else 0."""

    step: float
    spread: float
    sign: int


def violations(relations: Sequence[Relation], complete: frozenset[int], frame: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each row of a frame and each ``complete`` rule that it breaks, in the frame's order."""
    empty, texts = np.zeros(0), np.zeros(0, object)
    parts: list[tuple[np.ndarray, ...]] = [
        (np.zeros(0, np.intp), np.zeros(0, np.intp), texts, texts, empty, empty, empty)
    ]
    for rule, numbers in groupby(range(len(relations)), lambda number: relations[number].rule):
        if rule in complete:
            parts += _broken({number: relations[number] for number in numbers}, frame)
    rows, *fields = map(np.concatenate, zip(*parts, strict=True))
    names = ("relation", "equation", "column", "value", "expected", "deviations")
    table = pd.DataFrame(dict(zip(names, fields, strict=True)), frame.index[rows]).astype(
        {"equation": str, "column": str}
    )
    table.insert(5, "residual", table["value"].to_numpy() - table["expected"].to_numpy())
    return table.iloc[np.argsort(rows, kind="stable")]


def _broken(regimes: Mapping[int, Relation], frame: pd.DataFrame) -> list[tuple[np.ndarray, ...]]:
    """Return the fields of the rows that obey no regime. Each is judged by its condition's regime, or the nearest."""
    cells = [numbers_of(frame, regime._variables) for regime in regimes.values()]
    distances = np.abs([regime._equation.scores(own) for regime, own in zip(regimes.values(), cells, strict=True)])
    rows = np.flatnonzero((distances > GATE).all(axis=0))
    told = np.array([_meets(regime, frame.iloc[rows]) for regime in regimes.values()])
    blamed = np.where(told.any(axis=0), told.argmax(axis=0), distances[:, rows].argmin(axis=0))
    parts = []
    for index, (number, regime) in enumerate(regimes.items()):
        own, place = rows[blamed == index], regime._place(None)
        constants = (
            np.full(len(own), number),
            *(np.full(len(own), text, object) for text in (regime.text(), regime.column)),
        )
        expected = regime._equation.nearest_root(cells[index][own], place)
        parts.append((own, *constants, cells[index][own, place], expected, distances[index, own]))
    return parts


def _meets(relation: Relation, frame: pd.DataFrame) -> Mask:
    """Return the rows that are known to meet a relation's condition."""
    if relation._condition is None or relation._condition.column not in frame:
        return np.zeros(len(frame), bool)
    return relation._condition.holds(frame)


def imputed(relations: Sequence[Relation], profiles: Mapping[str, ColumnProfile], frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of a frame with the empty cells that the relations determine.

    A filled cell may let another be filled. The most precise relation that can fill anything always goes first.
    """
    frame = frame.copy()
    ordered = sorted(
        relations, key=lambda each: each.tolerance / profiles[each.column].spread if each.column in profiles else 1
    )
    while any(_fill(relation, profiles, frame) for relation in ordered):
        pass
    return frame


def _fill(relation: Relation, profiles: Mapping[str, ColumnProfile], frame: pd.DataFrame) -> bool:
    """Fill, in place, each cell that is the only one of a relation that its row lacks. Return whether there was any."""
    gaps = frame[list(relation._variables)].isna().to_numpy()
    usable = gaps.sum(axis=1) == 1
    if usable.any() and (relation._condition is not None or relation.share < _GENERAL):
        usable &= _meets(relation, frame)
    changed = False
    for place, name in enumerate(relation.columns):
        rows = np.flatnonzero(usable & gaps[:, place])
        if not len(rows):
            continue
        values = _determined(relation, numbers_of(frame.iloc[rows], relation._variables), place, profiles[name])
        column, known = frame[name], np.isfinite(values)
        if known.any():
            if column.dtype.kind in "iu" and np.any(values[known] % 1):
                column = column.astype("Float64")
            filled = column.array.copy()
            filled[rows[known]] = (
                pd.Series(values[known]).astype(column.dtype if column.dtype.kind in "iuf" else float).array
            )
            frame[name], changed = pd.Series(filled, frame.index).infer_objects().array, True
    return changed


def _determined(relation: Relation, cells: Floats, place: int, profile: ColumnProfile) -> Floats:
    """Return the one value of a column that solves a relation in each row, or NaN if it is ambiguous or imprecise."""
    equation = relation._equation
    roots = equation.roots(cells, place)
    if roots.shape[1] > 1:
        roots[roots * profile.sign < 0] = np.nan
    cells[:, place] = np.where(np.isfinite(roots).sum(axis=1) == 1, np.nansum(roots, axis=1), np.nan)
    values = np.where(equation.deviations_in(cells, place) < _DETERMINED * profile.spread, cells[:, place], np.nan)
    if not profile.step:
        return values
    cells[:, place] = np.round(values, round(-np.log10(profile.step)))
    return np.where(equation.holds(cells), cells[:, place], values) + 0.0
