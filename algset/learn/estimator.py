"""What the estimators on components share: the options of ``decompose``, and the checking of rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..data.arguments import generator
from ..data.columns import Unnamed, match_columns
from ..pipeline import decompose
from ..polynomials.arrays import Floats
from ..results import Decomposition
from ..results.interface import Model, with_exact_equations
from .rows import TableEstimator


class ComponentEstimator(TableEstimator):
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
        shapes: Any = None,
        method: str = "auto",
        prior: str = "auto",
        exact: bool = False,
        decomposition: Decomposition | None = None,
        random_state: Any = 0,
    ) -> None:
        self.degree = degree
        self.n_components = n_components
        self.dimension = dimension
        self.noise = noise
        self.terms = terms
        self.shapes = shapes
        self.method = method
        self.prior = prior
        self.exact = exact
        self.decomposition = decomposition
        self.random_state = random_state

    def contrast(self, X: ArrayLike) -> Floats:
        """Return the difference of the two components' sums of squared generators, which separates them.

        This is Equation 8 of Globerson, Livni and Shalev-Shwartz. It needs no labels.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            Values that are positive on the first component, and negative on the second.

        Raises
        ------
        ValueError
            If there are not exactly two components.
        """
        points = self._new_points(X)
        if len(self.decomposition_) != 2:
            raise ValueError(f"Equation 8 compares two components, and there are {len(self.decomposition_)}.")
        first, second = ((Model(fitted).generator_values(points) ** 2).sum(axis=1) for fitted in self.decomposition_)
        return second - first

    def _fit_components(self, X: Any, rows: Floats) -> Floats:
        """Set ``decomposition_``, and return the checked ``rows`` of X with their columns in its order."""
        found = self.decomposition
        if found is None:
            found = self._search(X, rows, self.n_components)
        elif not isinstance(found, Decomposition):
            raise TypeError(f"decomposition must be a result of algset.decompose, not a {type(found).__name__}.")
        elif len(found.columns) != self.n_features_in_:
            raise ValueError(f"X has {self.n_features_in_} columns, but the decomposition has {len(found.columns)}.")
        self._order = np.arange(rows.shape[1])
        if self._columns is not None:
            labels = None if isinstance(self._columns, Unnamed) else self._columns
            self._order = match_columns(pd.DataFrame([self._order], columns=labels), found.columns).to_numpy()[0]
        self.decomposition_ = with_exact_equations(found) if self.exact else found
        return rows[:, self._order]

    def _new_points(self, X: ArrayLike) -> Floats:
        return self._new_rows(X)[:, self._order]

    def _search(self, X: Any, rows: Floats, count: int | None) -> Decomposition:
        """Decompose the rows. A data frame or an array of fractions is passed as it is, for its names and digits."""
        return decompose(
            X if self._columns is not None or np.asarray(X).dtype == object else rows,
            self.degree,
            n_components=count,
            dimension=self.dimension,
            noise=self.noise,
            terms=self.terms,
            shapes=self.shapes,
            method=self.method,
            prior=self.prior,
            random_state=self._generator(),
        )

    def _generator(self) -> np.random.Generator:
        """Return the generator of ``random_state``. None means NumPy's global state, as in scikit-learn."""
        return generator(check_random_state(None) if self.random_state is None else self.random_state)

    def _squared_generators(self, points: Floats) -> Floats:
        """Return the squares of all the components' generators, each scaled so that it is a squared length."""
        squares = (Model(fitted).generator_values(points) ** 2 for fitted in self.decomposition_)
        return np.hstack([np.empty((len(points), 0)), *squares])
