"""``algset classify``."""

import re
import shlex
import warnings
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from ..data.columns import default_names
from ..files import load
from ..files.atomic import CSV
from ..files.numerals import MISSING
from ..files.points import reading
from ..files.table import MOST_LISTED, Table, listed, warn
from ..results import Decomposition, FittedSet
from . import inputs, labelled
from .outputs import check_paths
from .status import Status, say

# A class whose probability leads by less than this is a guess, and its row stays blank.
LEAST_LEAD = 0.01


def run(arguments: Namespace) -> Status:
    check_paths([arguments.file, arguments.result], [(arguments.output, CSV)], arguments.force)
    (_by_result if arguments.result else _by_labels)(arguments)
    return Status.DONE


def _by_result(arguments: Namespace) -> None:
    inputs.refuse(arguments, ("unlabeled", *inputs.SEARCH), "with a saved result")
    result = load(arguments.result)
    if not isinstance(result, Decomposition):
        held = "a single set from fit" if isinstance(result, FittedSet) else "the result of 'algset relations'"
        raise ValueError(f"{arguments.result} holds {held}, and classify needs a decomposition.")
    with reading(arguments.file):
        table = inputs.table(arguments)
        points = _matching(table, result.columns, arguments.columns)
    name = labelled.component_column(table)
    labelled.check_output(arguments.output, arguments.force, table, name)
    labels = pd.Series(result.predict(points.to_numpy()), name=name)
    labelled.write(arguments.output, arguments.force, table, points, labels)


def _matching(table: Table, wanted: tuple[str, ...], chosen: list[str] | None) -> pd.DataFrame:
    """The result's columns: by name, or by order where the user chose them or one side has no names."""
    if set(wanted) <= set(table.cells if chosen is None else chosen) and len(chosen or wanted) == len(wanted):
        return table.points(wanted)
    points = table.points(chosen)
    in_order = chosen is not None or default_names(len(wanted)) in (wanted, tuple(points))
    if not in_order or points.shape[1] != len(wanted):
        raise ValueError(
            f"it has the columns {listed(points)}, and the result has {listed(wanted)}. "
            f"Give the {len(wanted)} that match them, in that order, with --columns."
        )
    return points


def _by_labels(arguments: Namespace) -> None:
    with reading(arguments.file):
        table = inputs.table(arguments)
        name = table.name(arguments.label_column)
        points = table.points(arguments.columns, besides=name)
    if name in points:
        raise ValueError(f"{name!r} cannot be both a coordinate and the label.")
    typed = pd.Series(table.text(name), name=name, dtype=object)
    given, classes = _classes(typed, arguments.unlabeled)
    labelled.check_output(arguments.output, arguments.force, table, name)

    predicted, wanted = _predict(points, given, inputs.search_options(arguments, list(points)))
    if len(wanted):
        warn(f"On some components the labels are missing or tie. Label {_places(table, wanted)}.")
    doubted = np.flatnonzero((given >= 0) & (predicted >= 0) & (predicted != given))
    if len(doubted):
        warn(
            f"The model doubts {len(doubted):,} of the {np.sum(given >= 0):,} given labels, which were kept as they "
            f"are: {_places(table, doubted)}."
        )
    blanks = np.sum((given < 0) & (predicted < 0))
    if blanks:
        warn(f"Left {blanks:,} rows without a class: they are not finite, or the labels do not decide their class.")
    labels = typed.where(given >= 0, np.array([*classes, ""], dtype=object)[predicted])
    labelled.write(arguments.output, arguments.force, table, points, labels)


def _predict(points: pd.DataFrame, given: np.ndarray, options: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class, or -1 where it would be a guess; and the rows that are most worth a label."""
    from ..learn import UnionClassifier

    finite = np.isfinite(points).all(axis="columns").to_numpy()
    with warnings.catch_warnings():
        # That advice counts finite rows, where the user needs the file's lines.
        warnings.filterwarnings("ignore", "The class of components")
        # And this would quote the classes' numbers. Their labels are counted among the doubted ones.
        warnings.filterwarnings("ignore", "The classes .* win no component")
        classifier = UnionClassifier(**options).fit(points[finite], given[finite])
    say(f"The equations decided {classifier.decided_by_['equations']:,} of {len(points):,} rows.")
    probabilities = np.zeros((len(points), given.max() + 1))
    probabilities[np.ix_(finite, classifier.classes_)] = classifier.predict_proba(points[finite])
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    predicted = np.where(first - second >= LEAST_LEAD, probabilities.argmax(axis=1), -1)
    return predicted, np.flatnonzero(finite)[classifier.suggest()]


def _places(table: Table, rows: np.ndarray) -> str:
    index = table.cells.index
    rest = ", …" if len(rows) > MOST_LISTED else ""
    return ", ".join(f"{index.name or 'row'} {place}" for place in index[rows[:MOST_LISTED]]) + rest


def _classes(typed: pd.Series, unlabeled: str | None) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the classes, which is -1 for no label, and the classes. A class is its text."""
    cells = typed.str.strip()
    blank = cells == ""
    if unlabeled is not None:
        # A column of floats spells -1 as -1.0.
        blank |= cells.str.fullmatch(re.escape(unlabeled.strip()) + r"(\.0+)?")
    elif not blank.any():
        commonest = cells.mode()[0]
        is_gap = commonest in MISSING and 2 * (cells == commonest).sum() > len(cells)
        if is_gap or cells.isin(["-1", "-1.0"]).any():
            mark = commonest if is_gap else "-1"
            raise ValueError(
                f"Column {typed.name!r} has no blanks, and {mark} in it may be a class or mean no label. "
                f"Pass --unlabeled={shlex.quote(mark)} for the latter, or --unlabeled='' for the former."
            )
    codes, classes = pd.factorize(cells.mask(blank))
    if len(classes) < 2:
        raise ValueError(f"Column {typed.name!r} needs labels of two or more classes, and has {len(classes)}.")
    return codes, classes
