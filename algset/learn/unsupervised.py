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
    """Cluster rows by the irreducible algebraic set that they lie on. Outliers get the label −1.

    Parameters
    ----------
    degree, n_components, dimension, noise, terms, shapes, method, random_state : as for :func:`algset.decompose`. On a
        wide table the default degree is lowered, to that in ``decomposition_.degree``.
    exact : use each component's exact equations, and raise if one has none.
    decomposition : a result of :func:`algset.decompose` to use, in place of a search with the options above.

    Attributes
    ----------
    decomposition_ : the components.
    labels_ : the component of each training row.
    """

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the components; ``y`` is ignored."""
        points = self._fit_components(X, self._training_rows(X, 2))
        searched = self.decomposition is None and not self.exact
        self.labels_ = self.decomposition_.labels if searched else self.decomposition_.predict(points)
        return self

    def predict(self, X: ArrayLike) -> Integers:
        """The likeliest component of each row, or −1."""
        points = self._new_points(X)
        return self.decomposition_.predict(points)


class ComponentFeatures(TransformerMixin, ComponentEstimator):
    """Describe each row by how it lies to the components, which makes them linearly separable.

    Parameters
    ----------
    kind : "generators" for Equation 7, the square of each generator, scaled to an rms gradient of 1 on its component;
        "distances" for the distance to each component; "memberships" for the probability of each, and of an outlier.

    The other parameters, and ``decomposition_``, are those of :class:`ComponentClustering`.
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
        """Find the components; ``y`` is ignored."""
        if self.kind not in get_args(Kind):
            raise ValueError(f"kind must be one of {', '.join(map(repr, get_args(Kind)))}, not {self.kind!r}.")
        self._fit_components(X, self._training_rows(X, 2))
        if not self.decomposition_:
            warnings.warn("No component was found, so there are no features to tell rows apart.", stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The features, in the order of :meth:`get_feature_names_out`."""
        points = self._new_points(X)
        if self.kind == "generators":
            return self._squared_generators(points)
        if self.kind == "distances":
            return self.decomposition_.distances(points)
        return self.decomposition_.memberships(points)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Names such as "component0_generator1", "component0_distance" and "component0_membership"."""
        check_is_fitted(self, "decomposition_")
        _check_feature_names_in(self, input_features)
        sets = list(enumerate(self.decomposition_))
        names = {
            "generators": [f"component{i}_generator{j}" for i, fitted in sets for j in range(len(fitted.degrees))],
            "distances": [f"component{i}_distance" for i, _ in sets],
            "memberships": [*(f"component{i}_membership" for i, _ in sets), "outlier_membership"],
        }
        return np.array(names[self.kind], dtype=object)
