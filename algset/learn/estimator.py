"""What the estimators on components share: the options of ``decompose``, and the checking of rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from ..pipeline import decompose
from ..polynomials.arrays import Floats
from ..results import Decomposition
from .generators import squared_generators, with_exact_equations


class ComponentEstimator(BaseEstimator):
    """An estimator that starts from the components of its training rows, kept as ``decomposition_``."""

    decomposition_: Decomposition

    def __init__(
        self,
        degree: int = 4,
        *,
        n_components: int | None = None,
        dimension: int | None = None,
        noise: Any = None,
        terms: Any = None,
        method: str = "auto",
        exact: bool = False,
        decomposition: Decomposition | None = None,
        random_state: Any = 0,
    ) -> None:
        self.degree = degree
        self.n_components = n_components
        self.dimension = dimension
        self.noise = noise
        self.terms = terms
        self.method = method
        self.exact = exact
        self.decomposition = decomposition
        self.random_state = random_state

    def contrast(self, X: ArrayLike) -> Floats:
        """Equation 8, Σqᵢ² − Σpᵢ²: positive on the first of two components, and negative on the second."""
        points = self._new_points(X)
        if len(self.decomposition_) != 2:
            raise ValueError(f"Equation 8 compares two components, and there are {len(self.decomposition_)}.")
        first, second = (squared_generators(fitted, points).sum(axis=1) for fitted in self.decomposition_)
        return second - first

    def _training_points(self, X: ArrayLike) -> Any:
        return self._named(X, validate_data(self, X, ensure_min_features=2))

    def _new_points(self, X: ArrayLike) -> Any:
        check_is_fitted(self, "decomposition_")
        return self._named(X, validate_data(self, X, reset=False))

    def _named(self, X: ArrayLike, array: np.ndarray) -> Any:
        """A data frame goes on as it is, so that its columns name the variables."""
        return X if hasattr(self, "feature_names_in_") and hasattr(X, "columns") else array

    def _decompose(self, points: Any) -> Decomposition:
        found = self.decomposition
        if found is None:
            options = ("n_components", "dimension", "noise", "terms", "method", "random_state")
            found = decompose(points, self.degree, **{name: getattr(self, name) for name in options})
        elif not isinstance(found, Decomposition):
            raise TypeError(f"decomposition must be a result of algset.decompose, not a {type(found).__name__}.")
        elif len(found.columns) != self.n_features_in_:
            raise ValueError(f"X has {self.n_features_in_} columns, but the decomposition has {len(found.columns)}.")
        return with_exact_equations(found) if self.exact else found

    def _squared_generators(self, points: Any) -> Floats:
        squares = (squared_generators(fitted, points) for fitted in self.decomposition_)
        return np.hstack([np.empty((len(points), 0)), *squares])
