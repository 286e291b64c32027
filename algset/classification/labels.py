"""Targets in which some rows have no label."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ..polynomials.arrays import Integers


class Labels(NamedTuple):
    """The sorted ``classes``, and for each row its index among them, or −1 if it has no label."""

    classes: np.ndarray
    codes: Integers


def read_labels(y: ArrayLike | None, count: int, unlabeled: Any) -> Labels:
    """Encode a training target for ``count`` rows."""
    rows, values = _labelled(y, count, unlabeled)
    classes, inverse = np.unique(values, return_inverse=True)
    if -1 in _spellings(unlabeled) and _are_signs(set(_as_objects(y).ravel())):
        raise ValueError(
            "y holds exactly -1 and +1, which is ambiguous: -1 marks the rows without a label, and would leave "
            "one class. If -1 is a class, pass unlabeled=0 and mark such rows with 0, or unlabeled=None."
        )
    codes = np.full(count, -1)
    codes[rows] = inverse
    return Labels(classes, codes)


def require_two_classes(classes: np.ndarray) -> None:
    if len(classes) < 2:
        raise ValueError(f"The labelled rows hold only one class, {classes.tolist()[0]!r}. Label a row of another.")


class PartlyLabelledMixin(ClassifierMixin):
    """A classifier whose score leaves out the rows that its ``unlabeled`` marks."""

    unlabeled: Any

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the rows that have a label.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.
        y : array-like of shape (n_rows,)
            The class of each row, as numbers or text, or the mark ``unlabeled``.
        sample_weight : array-like of shape (n_rows,), optional
            The weight of each row.

        Returns
        -------
        float
            The weighted share of the labelled rows that are predicted rightly.
        """
        predicted = self.predict(X)
        rows, values = _labelled(y, len(predicted), self.unlabeled)
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return float(accuracy_score(values, predicted[rows], sample_weight=weights))


def _labelled(y: ArrayLike | None, count: int, unlabeled: Any) -> tuple[Integers, np.ndarray]:
    """Return the rows that have a label, and those labels. None, NaN, pandas' NA and empty text are never labels."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    values = column_or_1d(_as_objects(y), warn=True).tolist()
    if len(values) != count:
        raise ValueError(
            f"X has {count} rows, but y has {len(values)} labels. "
            f"Give each row an entry, and mark those without a label with {unlabeled!r}."
        )
    markers = _spellings(unlabeled)
    rows = [row for row, value in enumerate(values) if not (value in markers or _is_missing(value))]
    if not rows:
        raise ValueError(f"No row has a label: all of y is NaN, None or unlabeled={unlabeled!r}. Label at least one.")
    kept = [values[row] for row in rows]
    if len({isinstance(value, str) for value in kept}) > 1:
        example = next(value for value in kept if not isinstance(value, str))
        raise ValueError(f"y mixes text with {example!r}. If that marks a missing label, pass unlabeled={example!r}.")
    labels = np.array(kept)
    check_classification_targets(labels)
    return np.array(rows), labels


def _as_objects(y: Any) -> np.ndarray:
    """Return y as objects, with None where it is masked, so that a -1 or NaN among names does not become a name."""
    values = np.asarray(y, dtype=object)
    return np.where(y.mask, np.array(None), values) if np.ma.is_masked(y) else values


def _spellings(marker: Any) -> set[Any]:
    """Return the marker and its text, since a column of names holds the marker -1 as "-1"."""
    return set() if marker is None else {marker, str(marker)}


def _are_signs(values: set[Any]) -> bool:
    return {value for value in values if not _is_missing(value)} in ({-1, 1}, {"-1", "1"}, {"-1", "+1"})


def _is_missing(value: Any) -> bool:
    # NaN is unequal to itself, and NA does not know.
    return value is None or str(value == value) != "True" or value == ""
