"""Classification from a few labels, with the components found in the unlabelled rows."""

import warnings
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ..classification.fallback import Sample
from ..classification.labels import PartlyLabelledMixin, read_labels, require_two_classes
from ..classification.rule import UnionRule
from ..classification.structure import Structure
from ..data.arguments import whole_number
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition
from ..results.interface import Model
from .estimator import ComponentEstimator
from .rows import unfitted_on_failure

Rule = Literal["erm", "linear"]

# The features lie in the unit simplex and labels are few, so the linear rule is barely penalised.
_INVERSE_PENALTY = 100.0


class UnionClassifier(PartlyLabelledMixin, ComponentEstimator):
    """A classifier that finds the components of all rows, and learns the class of each from a few labels.

    Where the classes are unions of algebraic sets, one label on each component is enough. Rows that no component
    explains are decided by a fallback, which averages a neighbour graph, a thick flat for each class and kernel ridge
    regression. A component that lacks labels brings a warning, and its rows get nearly even probabilities.

    Parameters
    ----------
    degree : int, default=4
        The highest degree of an equation.
    rule : {"erm", "linear"}, default="erm"
        "erm" gives each component the class that makes the fewest expected errors. "linear" trains a logistic
        regression on the squared generators, as Globerson, Livni and Shalev-Shwartz do.
    unlabeled : object, default=-1
        The value of ``y`` that marks a row without a label. None, NaN and ``""`` always do.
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
    classes_ : ndarray
        The labels seen, sorted.
    decomposition_ : Decomposition
        The components.
    transduction_ : ndarray of shape (n_rows,)
        The class predicted for each training row.
    decided_by_ : dict
        How many training rows were decided by the "equations", by the "fallback", and by a "guess" on a component that
        lacks labels.
    votes_ : ndarray of shape (n_components, n_classes)
        The counts of labels. A label near a crossing is shared among the components that it may come from.
    undecided_ : ndarray of int
        The components on which no class leads by half a label.
    fallback_rows_ : ndarray of int
        The positions of the training rows that the equations did not decide.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    >>> circle = np.c_[np.cos(angles), np.sin(angles)]
    >>> y = ["left"] + [None] * 99 + ["right"] + [None] * 99
    >>> model = UnionClassifier(degree=2).fit(np.r_[circle, circle + [1, 0]], y)
    >>> model.predict([[0, 1], [0, 0]]).tolist()
    ['left', 'right']
    >>> model.decided_by_
    {'equations': 200, 'fallback': 0, 'guess': 0}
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
        self.rule = rule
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
        if self.rule not in get_args(Rule):
            raise ValueError(f"rule must be one of {', '.join(map(repr, get_args(Rule)))}, not {self.rule!r}.")
        rows = self._training_rows(X, 2)
        classes, codes = read_labels(y, len(rows), self.unlabeled)
        if self.rule == "linear":
            require_two_classes(classes)
        self.classes_, points = classes, self._fit_components(X, rows)
        sample = Sample.draw(points, codes, self._generator())
        structure = self._structure(X, points, codes, sample)
        self.decomposition_ = structure.decomposition
        self._rule = UnionRule(structure, sample, self.dimension, ties_vote=self.rule == "linear")
        self._linear = None
        if self.rule == "linear":
            self._linear = LogisticRegression(C=_INVERSE_PENALTY)
            self._linear.fit(self._features(points[codes >= 0]), codes[codes >= 0])
        self.votes_, self.undecided_ = structure.votes.counts[:-1], structure.votes.undecided
        self.transduction_ = classes[self._rule.predict(points, structure.memberships, self._voted(points))]
        voting, guessed = (role[structure.memberships.argmax(axis=1)] for role in self._rule.roles)
        self.fallback_rows_ = np.flatnonzero(~voting)
        self.decided_by_ = {
            "equations": int(np.sum(voting)),
            "fallback": int(np.sum(~voting & ~guessed)),
            "guess": int(np.sum(~voting & guessed)),
        }
        self._warn_of_doubts()
        return self

    @property
    def fallback_weights_(self) -> dict[str, float]:
        """The weights of the fallback's "graph", "flats" and "ridge", and of "even" odds. They sum to one."""
        check_is_fitted(self)
        return self._rule.fallback.shares

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the likeliest class of each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            An entry of ``classes_`` for each row, even one far from all training rows.
        """
        points = self._new_points(X)
        return self.classes_[self._rule.predict(points, voted=self._voted(points))]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each class for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows. The columns of a data frame are matched by name.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The probabilities, in the order of ``classes_``. They are nearly even for a row far from all training rows,
            or on a component that lacks labels.
        """
        points = self._new_points(X)
        return self._rule.probabilities(points, self.decomposition_.memberships(points), self._voted(points))

    def suggest(self, count: int | None = None) -> Integers:
        """Return the unlabelled training rows that are most worth a label.

        First comes a row of each component that lacks labels, away from crossings. Then come rows of the components
        with the narrowest votes, and rows of which the fallback is unsure, in proportion to the rows that each decides.

        Parameters
        ----------
        count : int, optional
            How many rows to return; by default one for each component that lacks labels.

        Returns
        -------
        ndarray of int
            Positions in the training rows. There are fewer than ``count`` if the unlabelled rows run out. The fallback
            offers at most 4,000.
        """
        check_is_fitted(self)
        if count is None:
            guessed = self._rule.roles.guessed
            return self._rule.structure.votes.next_rows(int(guessed.sum()), np.flatnonzero(guessed), guessed)
        return self._rule.rows_to_label(whole_number("count", count, 0, np.iinfo(np.intp).max))

    def _structure(self, X: ArrayLike, points: Floats, codes: Integers, sample: Sample) -> Structure:
        """Judge ``decomposition_``, and search again if the labels show that it has too few components."""
        structure = Structure.of(self.decomposition_, points, codes, sample)
        if structure.may_be_too_coarse and self.decomposition is None and self.n_components is None and not self.exact:
            finer = Structure.of(self._search(X, points, len(self.classes_)), points, codes, sample)
            return finer if finer.refines(structure) else structure
        return structure

    def _voted(self, points: Floats) -> Floats | None:
        """Return the probabilities of the linear rule, or None under the other rule."""
        return None if self._linear is None else self._linear.predict_proba(self._features(points))

    def _features(self, points: Floats) -> Floats:
        """Return the squared generators (Equation 7), with the noise variance for a constant term.

        The squares span many orders of magnitude, so each row is divided by its sum. A classifier that is linear in the
        quotients is linear in the squares.
        """
        variance = max((Model(fitted).noise ** 2 for fitted in self.decomposition_), default=1)
        return normalize(np.c_[self._squared_generators(points), np.full(len(points), variance)], "l1")

    def _warn_of_doubts(self) -> None:
        guessed = np.flatnonzero(self._rule.roles.guessed).tolist()
        lost = np.setdiff1d(self.classes_, self.transduction_).tolist()
        if guessed:
            rows = self.suggest().tolist()
            advice = f" Label the rows {rows}, which suggest() returns." if rows else ""
            message = f"The class of components {guessed} is a guess: their labels are missing or tie.{advice}"
        elif lost:
            message = (
                f"The classes {lost} win no component and no training row. Either their labels are too few or wrong, "
                f"or rows without a label are marked otherwise than with unlabeled={self.unlabeled!r}."
            )
        else:
            return
        warnings.warn(message, stacklevel=4)
