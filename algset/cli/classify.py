"""``algset classify``."""

import warnings
from argparse import Namespace

import numpy as np
import pandas as pd

from ..data.columns import default_names
from ..files import load
from ..files.points import reading
from ..files.table import Table, listed, warn
from ..results import Decomposition
from . import inputs
from .outputs import check_paths, write_labels
from .status import Status

# A class whose probability leads by less than this is a guess, and its row keeps the label or the blank that it had.
LEAST_LEAD = 0.01


def run(arguments: Namespace) -> Status:
    check_paths([arguments.file, arguments.result], [arguments.output])
    (_by_result if arguments.result else _by_labels)(arguments)
    return Status.DONE


def _by_result(arguments: Namespace) -> None:
    inputs.refuse(arguments, ("unlabeled", *inputs.SEARCH), "with a saved result")
    result = load(arguments.result)
    if not isinstance(result, Decomposition):
        raise ValueError(f"{arguments.result} holds a single set from fit, and classify needs a decomposition.")
    with reading(arguments.file):
        points = _matching(inputs.table(arguments), result.columns, arguments.columns)
    write_labels(arguments.output, points, "component", result.predict(points.to_numpy()))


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
    from ..learn import UnionClassifier

    with reading(arguments.file):
        table = inputs.table(arguments)
        name = table.name(arguments.label_column)
        points = table.points(arguments.columns, besides=name)
    if name in points:
        raise ValueError(f"{name!r} cannot be both a coordinate and the label.")
    codes, classes = _classes(table.cells[name], arguments.unlabeled)
    classifier = UnionClassifier(**inputs.search_options(arguments, list(points)))
    finite = np.isfinite(points).all(axis="columns").to_numpy()
    probabilities = np.zeros((len(points), len(classes)))
    with warnings.catch_warnings():
        # That advice counts finite rows, where the user needs the file's lines.
        warnings.filterwarnings("ignore", "The class of components")
        classifier.fit(points[finite], codes[finite])
    if wanted := table.cells.index[finite][classifier.suggest()].tolist():
        place = table.cells.index.name or "row"
        warn(f"On some components the labels are missing or tie. Label {', '.join(f'{place} {n}' for n in wanted)}.")
    probabilities[np.ix_(finite, classifier.classes_)] = classifier.predict_proba(points[finite])
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    predicted = np.where(first - second >= LEAST_LEAD, probabilities.argmax(axis=1), codes)
    if blanks := np.sum(predicted < 0):
        warn(f"Left {blanks:,} rows without a class: they are not finite, or lie on no component with a clear label.")
    write_labels(arguments.output, points, name, classes.array.take(predicted, allow_fill=True))


def _classes(column: pd.Series, unlabeled: str | None) -> tuple[np.ndarray, pd.Index]:
    """Each row's position among the classes, which is -1 for no label, and the classes."""
    column = column.convert_dtypes()
    if unlabeled is not None:
        column = column.mask(column.isin([unlabeled, *pd.to_numeric(pd.Series([unlabeled]), errors="coerce").dropna()]))
    elif column.notna().all() and column.isin([-1]).any():
        raise ValueError(
            f"Column {column.name!r} has no blanks, and -1 in it may be a class or mean no label. "
            "Pass --unlabeled=-1 for the latter, or --unlabeled='' for the former."
        )
    codes, classes = pd.factorize(column)
    if len(classes) < 2:
        raise ValueError(f"Column {column.name!r} needs labels of two or more classes, and has {len(classes)}.")
    return codes, classes
