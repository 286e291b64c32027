"""What all the estimators share: the checking of rows and columns, and what a failed fit leaves behind."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ..data.columns import column_names, match_columns
from ..polynomials.arrays import Floats

Fit = TypeVar("Fit", bound=Callable[..., Any])


def unfitted_on_failure(fit: Fit) -> Fit:
    """Wrap ``fit`` so that an error or an interrupt removes every fitted attribute, old or new."""

    @wraps(fit)
    def guarded(self: BaseEstimator, *arguments: Any, **options: Any) -> Any:
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise

    return cast(Fit, guarded)


class TableEstimator(BaseEstimator):
    """An estimator that matches a new table to its training columns by name, and reads an array in their order."""

    def _training_rows(self, X: Any, fewest_columns: int = 1) -> Floats:
        self._columns = column_names(X)
        return validate_data(self, _unmasked(X), dtype=float, ensure_min_features=fewest_columns)

    def _new_rows(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = X if self._columns is None else match_columns(X, self._columns)
        return validate_data(self, _unmasked(table), dtype=float, reset=False)


def _unmasked(X: Any) -> Any:
    """Return X, or raise if it has masked values: scikit-learn would read the numbers beneath the mask."""
    if np.ma.is_masked(X) or (isinstance(X, list | tuple) and any(map(np.ma.is_masked, X))):
        raise ValueError(
            "X has masked values, which are missing like NaN. Leave out those rows, or impute X.filled(numpy.nan)."
        )
    return X
