"""Components as clusters, and as features."""

import warnings
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition
from .estimator import ComponentEstimator
from .rows import unfitted_on_failure

Kind = Literal["generators", "distances", "memberships"]


class ComponentClustering(ClusterMixin, ComponentEstimator):
    """A clusterer that labels each row with the irreducible algebraic set that it lies on.

    Parameters
    ----------
    degree : int, default=4
        The highest degree of an equation.
    n_components, dimension, noise, terms, shapes, method, prior
        The options of the search, as for :func:`algset.decompose`.
    exact : bool, default=False
        Use each component's exact equations, and raise if one has none.
    decomposition : Decomposition, optional
        A result of :func:`algset.decompose` to use in place of a search.
    random_state : int, Generator or None, default=0
        The seed. None means NumPy's global state.

    Attributes
    ----------
    decomposition_ : Decomposition
        The components.
    labels_ : ndarray of shape (n_rows,)
        The component of each training row, or −1 for an outlier.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> circle = np.c_[np.cos(angles), np.sin(angles)]
    >>> model = ComponentClustering(degree=2).fit(np.r_[circle, circle[::2] + [3, 0]])
    >>> model.predict([[0, 1], [4, 0], [9, 9]]).tolist()
    [0, 1, -1]
    """

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The training rows, without NaN. The columns of a data frame name the variables.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator. If an error is raised, it is left unfitted.
        """
        points = self._fit_components(X, self._training_rows(X, 2))
        searched = self.decomposition is None and not self.exact
        self.labels_ = self.decomposition_.labels if searched else self.decomposition_.predict(points)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """Return the likeliest component of each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            Indices into ``decomposition_``, with −1 for outliers.
        """
        points = self._new_points(X)
        return self.decomposition_.predict(points)


class ComponentFeatures(TransformerMixin, ComponentEstimator):
    """A transformer that describes each row by how near it is to each component.

    In these features the components are linearly separable, so any classifier can follow.

    Parameters
    ----------
    degree : int, default=4
        The highest degree of an equation.
    kind : {"generators", "distances", "memberships"}, default="generators"
        "generators" gives the square of each equation, scaled so that near its component it is a squared distance.
        "distances" gives the distance to each component. "memberships" gives the probability of each component, and
        last of being an outlier.
    n_components, dimension, noise, terms, shapes, method, prior
        The options of the search, as for :func:`algset.decompose`.
    exact : bool, default=False
        Use each component's exact equations, and raise if one has none.
    decomposition : Decomposition, optional
        A result of :func:`algset.decompose` to use in place of a search.
    random_state : int, Generator or None, default=0
        The seed. None means NumPy's global state.

    Attributes
    ----------
    decomposition_ : Decomposition
        The components.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> circle = np.c_[np.cos(angles), np.sin(angles)]
    >>> model = ComponentFeatures(degree=2, kind="distances").fit(np.r_[circle, circle[::2] + [3, 0]])
    >>> model.transform([[5, 0]]).round(3).tolist()
    [[4.0, 1.0]]
    """

    def __init__(
        self,
        degree: int = 4,
        *,
        kind: Kind = "generators",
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
        super().__init__(
            degree,
            n_components=n_components,
            dimension=dimension,
            noise=noise,
            terms=terms,
            shapes=shapes,
            method=method,
            prior=prior,
            exact=exact,
            decomposition=decomposition,
            random_state=random_state,
        )
        self.kind = kind

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The training rows, without NaN. The columns of a data frame name the variables.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator. If an error is raised, it is left unfitted.
        """
        if self.kind not in get_args(Kind):
            raise ValueError(f"kind must be one of {', '.join(map(repr, get_args(Kind)))}, not {self.kind!r}.")
        self._fit_components(X, self._training_rows(X, 2))
        if not self.decomposition_:
            warnings.warn("No component was found, so there are no features to tell rows apart.", stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the features of each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The features, in the order of :meth:`get_feature_names_out`.
        """
        points = self._new_points(X)
        if self.kind == "generators":
            return self._squared_generators(points)
        if self.kind == "distances":
            return self.decomposition_.distances(points)
        return self.decomposition_.memberships(points)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return names such as "component0_generator1", "component0_distance" and "component0_membership".

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of the input columns. They are only checked against those seen by ``fit``.

        Returns
        -------
        ndarray of str
            A name for each column that :meth:`transform` returns.
        """
        check_is_fitted(self, "decomposition_")
        _check_feature_names_in(self, input_features)
        sets = list(enumerate(self.decomposition_))
        names = {
            "generators": [f"component{i}_generator{j}" for i, fitted in sets for j in range(len(fitted.degrees))],
            "distances": [f"component{i}_distance" for i, _ in sets],
            "memberships": [*(f"component{i}_membership" for i, _ in sets), "outlier_membership"],
        }
        return np.array(names[self.kind], dtype=object)
