"""Classification from a few labels, with the components found in the unlabelled rows."""

import warnings
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..data.arguments import whole_number
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition
from .estimator import ComponentEstimator
from .labels import PartlyLabelledMixin, read_labels, require_two_classes
from .votes import Votes

Rule = Literal["erm", "linear"]

# The features lie in the unit simplex and labels are few, so the linear rule is barely penalised.
_INVERSE_PENALTY = 100.0


class UnionClassifier(PartlyLabelledMixin, ComponentEstimator):
    """Find the components of all rows, and learn each component's class from the few rows that have a label.

    A component whose labels are missing or tie brings a warning, and under the ERM even probabilities. Rows far from
    every component get even probabilities too, unless some labelled rows are outliers.

    Parameters
    ----------
    rule : "erm" gives each component the class that makes the fewest expected errors (Definition 8). "linear" trains
        a logistic regression on the squared generators (Equation 7), as the paper does.
    unlabeled : the value of ``y`` that marks a row without a label. None, NaN and "" always do.

    The other parameters, and ``decomposition_``, are those of :class:`ComponentClustering`.

    Attributes
    ----------
    classes_ : the labels seen, sorted.
    votes_ : the (components, classes) counts of labels, each weighted by its posterior membership.
    undecided_ : the components on which no class leads by half a label.
    transduction_ : the class predicted for each training row.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> circle = np.c_[np.cos(angles), np.sin(angles)]
    >>> y = ["left"] + [None] * 99 + ["right"] + [None] * 99
    >>> model = UnionClassifier(degree=2).fit(np.r_[circle, circle + [1, 0]], y)
    >>> model.predict([[0, 1], [0, 0]]).tolist()
    ['left', 'right']
    """

    def __init__(
        self,
        degree: int = 4,
        *,
        rule: Rule = "erm",
        unlabeled: Any = -1,
        n_components: int | None = None,
        dimension: int | None = None,
        noise: Any = None,
        terms: Any = None,
        method: str = "auto",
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
            method=method,
            exact=exact,
            decomposition=decomposition,
            random_state=random_state,
        )
        self.rule = rule
        self.unlabeled = unlabeled

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on labelled and unlabelled rows together."""
        if self.rule not in get_args(Rule):
            raise ValueError(f"rule must be one of {', '.join(map(repr, get_args(Rule)))}, not {self.rule!r}.")
        points = self._training_points(X)
        classes, codes = read_labels(y, len(points), self.unlabeled)
        if self.rule == "linear":
            require_two_classes(classes)
        self.classes_, self.decomposition_ = classes, self._decompose(points)
        memberships = self.decomposition_.memberships(points)
        self._votes = Votes.cast(memberships, codes, len(classes))
        self.votes_, self.undecided_ = self._votes.counts[:-1], self._votes.undecided
        if self.rule == "linear":
            features = self._features(points)
            self._linear = LogisticRegression(C=_INVERSE_PENALTY).fit(features[codes >= 0], codes[codes >= 0])
            self.transduction_ = classes[self._linear.predict(features)]
        else:
            self.transduction_ = classes[self._votes.preferences(memberships).argmax(axis=1)]
        if doubt := self._doubt():
            warnings.warn(doubt, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each row."""
        preferences = self._preferences(X)
        return self.classes_[preferences.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The (rows, classes) probabilities."""
        return np.clip(self._preferences(X) + 1 / len(self.classes_), 0, 1)

    def suggest(self, count: int | None = None) -> Integers:
        """The positions of the training rows that are most worth a label; by default one per undecided component.

        Each is unlabelled, and surely on its component, away from crossings. Components with the narrowest votes
        come first. There are fewer than ``count`` when the components have no more unlabelled rows.
        """
        check_is_fitted(self, "decomposition_")
        wanted = len(self.undecided_) if count is None else whole_number("count", count, 0, np.iinfo(np.intp).max)
        return self._votes.next_rows(wanted)

    def _preferences(self, X: ArrayLike) -> Floats:
        points = self._new_points(X)
        if self.rule == "linear":
            return self._linear.predict_proba(self._features(points)) - 1 / len(self.classes_)
        return self._votes.preferences(self.decomposition_.memberships(points))

    def _features(self, points: Any) -> Floats:
        """Equation 7, with the noise variance for a constant term.

        The squares span many orders of magnitude. Dividing each row by its sum tames them, and a classifier that is
        linear in the quotients is linear in the squares.
        """
        variance = max((fitted._noise**2 for fitted in self.decomposition_), default=1)
        return normalize(np.c_[self._squared_generators(points), np.full(len(points), variance)], "l1")

    def _doubt(self) -> str | None:
        if not self.decomposition_:
            return "No component was found, so every row gets the same class. Try a higher degree, or more rows."
        if not len(self.undecided_):
            return self._lost_classes()
        advice = f" Label the rows {rows}, which suggest() returns." if (rows := self.suggest().tolist()) else ""
        return (
            f"The class of components {self.undecided_.tolist()} is a guess: their labels are missing or tie.{advice}"
        )

    def _lost_classes(self) -> str | None:
        if self.rule != "erm" or not (lost := self.classes_[self._votes.outvoted].tolist()):
            return None
        return (
            f"The classes {lost} win no component, so they are never predicted. Either the classes are not unions of "
            f"components, or rows without a label are marked otherwise than with unlabeled={self.unlabeled!r}."
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # The common checks score on blobs, which lie on no algebraic set.
        tags.classifier_tags.poor_score = True
        return tags
