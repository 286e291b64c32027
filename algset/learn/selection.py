"""Cross-validation when some rows have no label. scikit-learn's own takes the mark of those rows for a class."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.utils import _safe_indexing, check_random_state

from ..classification.labels import read_labels
from ..data.arguments import whole_number
from ..polynomials.arrays import Integers


class LabelledKFold(BaseCrossValidator):
    """Shuffled folds of the labelled rows, stratified by class. Rows without a label are in every training set.

    So is the only label of a class, since no model could learn the class without it.

    >>> y = ["a", "a", None, "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = -1, random_state: Any = 0) -> None:
        self.n_splits = whole_number("n_splits", n_splits, 2, np.iinfo(np.intp).max)
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def _iter_test_indices(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[Integers]:
        codes = read_labels(y, np.shape(X)[0], self.unlabeled).codes
        rows = check_random_state(self.random_state).permutation(np.flatnonzero(codes >= 0))
        rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        if len(rows) < self.n_splits:
            raise ValueError(
                f"{self.n_splits} folds need as many labels in classes that have two or more, and there are "
                f"{len(rows)}. Lower n_splits, or label more rows."
            )
        rows = rows[np.argsort(codes[rows], kind="stable")]
        return (rows[fold :: self.n_splits] for fold in range(self.n_splits))


def cross_val_predict(
    estimator: Any, X: ArrayLike, y: ArrayLike, *, cv: Any = None, method: str = "predict"
) -> np.ndarray:
    """What ``method`` gives for each row, from a model that was not told its label.

    A row of a fold gets that fold's model, and any other row a model fitted to all rows. Columns are the sorted
    classes, without the mark of unlabelled rows. By default ``cv`` has five folds, and the estimator's ``unlabeled``.
    """
    marks = [value for name, value in estimator.get_params().items() if name.split("__")[-1] == "unlabeled"]
    if cv is None or isinstance(cv, Integral):
        cv = LabelledKFold(5 if cv is None else int(cv), unlabeled=marks[-1] if marks else -1)
    folds = list(check_cv(cv).split(X, y))
    answers = getattr(clone(estimator).fit(X, y), method)(X)
    for train, test in folds:
        model = clone(estimator).fit(_safe_indexing(X, train), _safe_indexing(y, train))
        answers[test] = getattr(model, method)(_safe_indexing(X, test))
    return answers
