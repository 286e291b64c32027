"""Classification from a few labels, with the components found in the unlabelled rows."""

import warnings
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ..data.arguments import whole_number
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition
from ..results.interface import Model
from .estimator import ComponentEstimator
from .fallback import Fallback, Sample
from .labels import PartlyLabelledMixin, read_labels, require_two_classes
from .structure import Structure
from .votes import LEAD

Rule = Literal["erm", "linear"]

# The features lie in the unit simplex and labels are few, so the linear rule is barely penalised.
_INVERSE_PENALTY = 100.0
# A guess leans by this much from even odds: enough to name a class, and too little to pass for knowledge.
_LEAN = 0.005


class UnionClassifier(PartlyLabelledMixin, ComponentEstimator):
    """Find the components of all rows, and learn each component's class from the few rows that have a label.

    Rows that no component explains are decided by a fallback: the neighbour graph, a thick flat for each class and
    kernel ridge regression, weighted by how they fit. A component that lacks labels brings a warning and nearly even
    probabilities, and so, without the warning, do rows far from all training rows.

    Parameters
    ----------
    rule : "erm" gives each component the class that makes the fewest expected errors (Definition 8). "linear" trains
        a logistic regression on the squared generators (Equation 7), as the paper does.
    unlabeled : the value of ``y`` that marks a row without a label. None, NaN and "" always do.

    The other parameters, and ``decomposition_``, are those of :class:`ComponentClustering`.

    Attributes
    ----------
    classes_ : the labels seen, sorted.
    votes_ : the (components, classes) counts of labels, each shared among the components that it may come from.
    undecided_ : the components on which no class leads by half a label.
    fallback_rows_ : the positions of the training rows that the fallback decided.
    fallback_weights_ : the weights of its "graph", "flats" and "ridge", and of "even" odds.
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
        shapes: Any = None,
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
            shapes=shapes,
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
        rows = self._training_rows(X, 2)
        classes, codes = read_labels(y, len(rows), self.unlabeled)
        if self.rule == "linear":
            require_two_classes(classes)
        self.classes_, points = classes, self._fit_components(X, rows)
        sample = Sample.draw(points, codes, self._generator())
        structure = self._structure(X, points, codes, sample)
        self.decomposition_, self._votes, memberships = structure.decomposition, structure.votes, structure.memberships
        self._fallback = Fallback.fit(sample, memberships[sample.rows, :-1][:, structure.reliable], self.dimension)
        self._roles = structure.roles(self._fallback)
        if self.rule == "linear":
            self._linear = LogisticRegression(C=_INVERSE_PENALTY)
            self._linear.fit(self._features(points[codes >= 0]), codes[codes >= 0])
            self._roles.voting[:-1] = self._votes.counts[:-1].sum(axis=1) >= LEAD
        self.votes_, self.undecided_ = self._votes.counts[:-1], self._votes.undecided
        self.fallback_rows_ = np.flatnonzero(~self._roles.voting[memberships.argmax(axis=1)])
        self.fallback_weights_ = self._fallback.shares
        self.transduction_ = classes[self._preferences(points, memberships).argmax(axis=1)]
        if doubt := self._doubt():
            warnings.warn(doubt, stacklevel=2)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each row."""
        points = self._new_points(X)
        return self.classes_[self._preferences(points, self.decomposition_.memberships(points)).argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The (rows, classes) probabilities."""
        points = self._new_points(X)
        preferences = self._preferences(points, self.decomposition_.memberships(points))
        return np.clip(preferences + 1 / len(self.classes_), 0, 1)

    def suggest(self, count: int | None = None) -> Integers:
        """The positions of the training rows that are most worth a label; by default one per component that needs it.

        Each is unlabelled, and surely on its component, away from crossings. Components with the narrowest votes
        come first. There are fewer than ``count`` when the components have no more unlabelled rows.
        """
        check_is_fitted(self, "decomposition_")
        guessed = np.flatnonzero(self._roles.guessed)
        wanted = len(guessed) if count is None else whole_number("count", count, 0, np.iinfo(np.intp).max)
        return self._votes.next_rows(wanted, guessed)

    def _structure(self, X: ArrayLike, points: Floats, codes: Integers, sample: Sample) -> Structure:
        """That of ``decomposition_``, or of a second search if the labels show that it has too few components."""
        structure = Structure.of(self.decomposition_, points, codes, sample)
        if structure.may_be_too_coarse and self.decomposition is None and self.n_components is None and not self.exact:
            finer = Structure.of(self._search(X, points, len(self.classes_)), points, codes, sample)
            return finer if finer.refines(structure) else structure
        return structure

    def _preferences(self, points: Floats, memberships: Floats) -> Floats:
        """The (rows, classes) probabilities less the even one: those of each place, by the row's membership in it."""
        (voting, guessed), even = self._roles, 1 / len(self.classes_)
        voted, shares = memberships * voting, self._votes.shares - even
        if self.rule == "linear":
            preferences = self._linear.predict_proba(self._features(points)) - even
            preferences *= voted[:, :-1].sum(axis=1, keepdims=True)
        else:
            preferences = voted[:, :-1] @ shares[:-1]
        rest = memberships[:, :-1] @ ~voting[:-1] + memberships[:, -1] > _LEAN
        probabilities, support = self._fallback.predict(points[rest])
        trust = np.maximum(support, _LEAN)
        weights = trust * (memberships[rest] @ ~(voting | guessed)) + _LEAN * (memberships[rest] @ (guessed & ~voting))
        preferences[rest] += weights[:, None] * (probabilities - even) + np.outer(trust * voted[rest, -1], shares[-1])
        return preferences

    def _features(self, points: Floats) -> Floats:
        """Equation 7, with the noise variance for a constant term.

        The squares span many orders of magnitude. Dividing each row by its sum tames them, and a classifier that is
        linear in the quotients is linear in the squares.
        """
        variance = max((Model(fitted).noise ** 2 for fitted in self.decomposition_), default=1)
        return normalize(np.c_[self._squared_generators(points), np.full(len(points), variance)], "l1")

    def _doubt(self) -> str | None:
        if guessed := np.flatnonzero(self._roles.guessed).tolist():
            advice = f" Label the rows {rows}, which suggest() returns." if (rows := self.suggest().tolist()) else ""
            return f"The class of components {guessed} is a guess: their labels are missing or tie.{advice}"
        if lost := np.setdiff1d(self.classes_, self.transduction_).tolist():
            return (
                f"The classes {lost} win no component and no training row. Either their labels are too few or wrong, "
                f"or rows without a label are marked otherwise than with unlabeled={self.unlabeled!r}."
            )
        return None
