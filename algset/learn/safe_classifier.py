"""The safe least-squares classifier as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..classification.labels import PartlyLabelledMixin, read_labels, require_two_classes
from ..polynomials.arrays import Floats
from ..safe import safe_least_squares
from .rows import TableEstimator, unfitted_on_failure


class SafeLeastSquaresClassifier(PartlyLabelledMixin, TableEstimator):
    """A ridge classifier that uses unlabelled rows only as far as that helps under every labelling of them.

    Whatever their labels are, its penalised squared loss, summed over all training rows, is lower than the supervised
    classifier's by at least ``gain_``. Nothing is promised about the error rate. Many classes are fitted one against
    the rest, each with that guarantee.

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty on the squared weights. The intercept is not penalised.
    unlabeled : object, default=-1
        The value of ``y`` that marks a row without a label. None, NaN and ``""`` always do.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen, sorted.
    coef_ : ndarray of shape (1, n_columns) or (n_classes, n_columns)
        The weights: one row for two classes, and else one for each class.
    intercept_ : ndarray
        The intercept of each row of ``coef_``.
    gain_ : ndarray
        The guaranteed fall in loss of each row of ``coef_``.

    Examples
    --------
    >>> model = SafeLeastSquaresClassifier(alpha=0).fit([[-1], [1], [4]], ["no", "yes", None])
    >>> model.predict([[-2], [3]]).tolist(), model.gain_.round(2).tolist()
    (['no', 'yes'], [8.05])
    """

    def __init__(self, alpha: float = 1.0, *, unlabeled: Any = -1) -> None:
        self.alpha = alpha
        self.unlabeled = unlabeled

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on labelled and unlabelled rows together.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The training rows, without NaN. The columns of a data frame name the variables.
        y : array-like of shape (n_rows,)
            The class of each row, as numbers or text, or the mark ``unlabeled``.

        Returns
        -------
        self
            The fitted estimator. If an error is raised, it is left unfitted.
        """
        rows = self._training_rows(X)
        classes, codes = read_labels(y, len(rows), self.unlabeled)
        require_two_classes(classes)
        known = codes >= 0
        results = [
            safe_least_squares(
                rows[known], np.where(codes[known] == code, 1, -1), rows[~known], alpha=self.alpha, intercept=True
            )
            for code in ([1] if len(classes) == 2 else range(len(classes)))
        ]
        weights = np.array([result.weights for result in results])
        self.classes_, self.coef_, self.intercept_ = classes, weights[:, :-1], weights[:, -1]
        self.gain_ = np.array([result.gain for result in results])
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the linear scores of each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            The score of the second of two classes, or of each of many.
        """
        scores = self._new_rows(X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class with the highest score for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            Entries of ``classes_``.
        """
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]
