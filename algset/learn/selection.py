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
    """A cross-validator whose folds hold labelled rows only, shuffled and stratified by class.

    Rows without a label are in every training set. So is the only label of a class, since no model could learn the
    class without it.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    unlabeled : object, default=-1
        The value of ``y`` that marks a row without a label. None, NaN and ``""`` always do.
    random_state : int, RandomState or None, default=0
        The seed of the shuffle.

    Examples
    --------
    >>> y = ["a", "a", None, "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabelledKFold(2).split(y, y)]
    [(4, 2), (4, 2)]
    """

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = -1, random_state: Any = 0) -> None:
        self.n_splits = whole_number("n_splits", n_splits, 2, np.iinfo(np.intp).max)
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds. The arguments are ignored."""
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
    """Predict each row with a model that was not told its label.

    A row of a fold gets that fold's model, and any other row a model fitted to all rows. scikit-learn's function of
    this name would take the mark of the unlabelled rows for a class.

    Parameters
    ----------
    estimator : estimator
        A classifier or a pipeline, which is cloned.
    X : array-like of shape (n_rows, n_columns)
        The rows.
    y : array-like of shape (n_rows,)
        The class of each row, as numbers or text, or the mark ``unlabeled``.
    cv : int or cross-validator, optional
        The folds. A number, by default 5, means a :class:`LabelledKFold` with the estimator's ``unlabeled``.
    method : str, default="predict"
        The method to call, such as "predict_proba".

    Returns
    -------
    ndarray
        What ``method`` gives for each row. Columns, if there are any, are the sorted classes.

    Examples
    --------
    >>> from algset import SafeLeastSquaresClassifier
    >>> rows, y = [[0], [1], [2], [7], [8], [9]], ["a", "a", None, None, "b", "b"]
    >>> cross_val_predict(SafeLeastSquaresClassifier(), rows, y, cv=2).tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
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
