"""The features of the vanishing component classifier (Livni et al. 2013).

This is the paper's own algorithm, which keeps each polynomial as the recipe that evaluates it. ``fit(method="vca")``
seeks the minimal equations of one thin set, in monomials, which a rough class in many columns does not have.
"""

from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from ..classification.labels import read_labels
from ..data.arguments import whole_number
from ..polynomials.arrays import Floats
from .rows import TableEstimator, unfitted_on_failure

# Of each degree, only the components of the largest values are multiplied further, and so many generators are kept.
_MOST_FACTORS, _MOST_GENERATORS = 20, 100
_MOST_DEGREE, _BLOCK, _PROBES = 20, 4096, 100


class _Layer(NamedTuple):
    """One degree: its candidates less their ``shadows`` on the lower ones, and the two kinds of their combinations."""

    shadows: Floats
    vanishing: Floats
    remaining: Floats


class VanishingFeatures(TransformerMixin, TableEstimator):
    """A transformer that gives the absolute values of polynomials that nearly vanish on each class.

    These are the features of the vanishing component classifier (Livni et al. 2013). They are small for a row's own
    class, so a linear classifier tells the classes apart. No search is run, and each class needs dozens of labels.

    Parameters
    ----------
    degree : int, default=4
        The highest degree of a generator.
    tolerance : float, default=0.2
        A polynomial vanishes if its root mean square on the class is below this, in units of the table's root mean
        square distance from its mean.
    unlabeled : object, default=-1
        The value of ``y`` that marks a row without a label. None, NaN and ``""`` always do.

    Attributes
    ----------
    classes_ : ndarray
        The labels seen, sorted.
    degrees_ : list of ndarray
        For each class, the degree of each of its generators.

    Examples
    --------
    >>> angles = np.linspace(0, 6, 30)
    >>> circle = np.c_[np.cos(angles), np.sin(angles)]
    >>> features = VanishingFeatures(2).fit(np.r_[circle, circle + [1, 0]], ["left"] * 30 + ["right"] * 30)
    >>> (features.transform([[-1, 0], [2, 0]]) < 1e-9).tolist()
    [[True, False], [False, True]]
    """

    classes_: np.ndarray
    degrees_: list[np.ndarray]
    _centre: Floats
    _size: float
    _layers: list[list[_Layer]]

    def __init__(self, degree: int = 4, *, tolerance: float = 0.2, unlabeled: Any = -1) -> None:
        self.degree = degree
        self.tolerance = tolerance
        self.unlabeled = unlabeled

    @unfitted_on_failure
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the generators of each class. Rows without a label only set the scale.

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
        degree = whole_number("degree", self.degree, 1, _MOST_DEGREE)
        if not (isinstance(self.tolerance, Real) and 0 < float(self.tolerance) < np.inf):
            raise ValueError(f"tolerance must be a positive number, not {self.tolerance!r}.")
        rows = self._training_rows(X)
        self.classes_, codes = read_labels(y, len(rows), self.unlabeled)
        self._centre, self._size = rows.mean(axis=0), np.sqrt(rows.var(axis=0).sum()) or 1
        points = (rows - self._centre) / self._size
        self._layers = [_fit(points[codes == code], degree, self.tolerance) for code in range(len(self.classes_))]
        self.degrees_ = [
            np.repeat(np.arange(len(layers)) + 1, [layer.vanishing.shape[1] for layer in layers])
            for layers in self._layers
        ]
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
        points = (self._new_rows(X) - self._centre) / self._size
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
        return np.abs(np.block([[_values(layers, block) for layers in self._layers] for block in blocks]))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return names such as "setosa_generator0".

        Parameters
        ----------
        input_features : array-like of str, optional
            The names of the input columns. They are only checked against those seen by ``fit``.

        Returns
        -------
        ndarray of str
            A name for each column that :meth:`transform` returns.
        """
        check_is_fitted(self)
        _check_feature_names_in(self, input_features)
        pairs = zip(self.classes_, self.degrees_, strict=True)
        return np.array([f"{name}_generator{j}" for name, degrees in pairs for j in range(len(degrees))], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _fit(points: Floats, degree: int, tolerance: float) -> list[_Layer]:
    """The layers up to a degree. A class on which nothing vanishes keeps the last polynomial that comes nearest."""
    count, layers = len(points), list[_Layer]()
    # Combinations such as x·y − y·x vanish everywhere. Points off the class, carried along below it, expose them.
    probes = points.mean(axis=0) + np.random.default_rng(0).normal(size=(_PROBES, points.shape[1])) / 2
    candidates = np.r_[points, probes]
    lower = [np.ones((len(candidates), 1))]
    while candidates.size and len(layers) < degree:
        known = np.hstack(lower)
        shadows = np.linalg.lstsq(known[:count], candidates[:count])[0]
        residuals = candidates - known @ shadows
        basis = orth(residuals.T, rcond=1e-10) if layers else np.eye(points.shape[1])
        values = residuals[:count] @ basis
        squares, axes = np.linalg.eigh(values.T @ values / count)
        axes, small = basis @ axes, int(np.sum(squares <= tolerance**2))
        if len(layers) == degree - 1 and not any(layer.vanishing.size for layer in layers):
            small = max(small, 1)
        vanishing = axes[:, :small][:, :_MOST_GENERATORS] if layers else axes[:, :small]
        layers.append(_Layer(shadows, vanishing, (axes[:, small:] / np.sqrt(squares[small:]))[:, -_MOST_FACTORS:]))
        lower.append(residuals @ layers[-1].remaining)
        candidates = _products(lower)
    return layers


def _values(layers: list[_Layer], points: Floats) -> Floats:
    """The (points, generators) values."""
    lower, generators = [np.ones((len(points), 1))], []
    for index, layer in enumerate(layers):
        residuals = (_products(lower) if index else points) - np.hstack(lower) @ layer.shadows
        generators.append(residuals @ layer.vanishing)
        lower.append(residuals @ layer.remaining)
    return np.hstack(generators)


def _products(lower: list[Floats]) -> Floats:
    """The next degree's candidates: each linear component that does not vanish, times each of the last degree."""
    return (lower[1][:, :, None] * lower[-1][:, None]).reshape(len(lower[0]), -1)
