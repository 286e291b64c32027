"""Empirical risk minimisation over unions of components (Globerson, Livni and Shalev-Shwartz, Definition 8)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..classification.votes import count_votes
from ..exact import AlgebraicSet
from ..exact.budget import DEFAULT_SECONDS, as_seconds, limit
from ..exact.real.numbers import algebraic_numbers
from ..polynomials.arrays import Integers
from ..results import Decomposition, FittedSet, memberships
from ..safe.problem import read_signs
from .cover import best_cover
from .incidence import incidence

# Every set has some posterior at every point. Less than this share of one label is the tail of another set's.
_LEAST_VOTE = 0.25


@dataclass(frozen=True, eq=False)
class Union:
    """The classifier that is +1 on a union of sets and −1 elsewhere, as :func:`union_erm` returns it.

    Attributes
    ----------
    sets : sequence
        The sets that it was chosen from.
    chosen : tuple of int
        The indices of the sets in the union.
    errors : float
        The number of training errors; for fitted sets, its expectation.
    tolerance : float or None
        The distance within which a point counts as on an exact set.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> axes = [AlgebraicSet([f], (x, y)) for f in (x, y)]
    >>> union_erm(axes, [(0, 1), (1, 0)], [1, -1]).predict([(0, 5), (5, 5)]).tolist()
    [1, -1]
    """

    sets: Sequence[Any] = field(repr=False)
    chosen: tuple[int, ...]
    errors: float
    tolerance: float | None = field(default=None, repr=False)

    def predict(self, points: Any) -> Integers:
        """Return +1 for each point on the union, and −1 for each other one.

        Parameters
        ----------
        points : array-like of shape (n_points, n_variables)
            The points, of the kind that :func:`union_erm` takes.

        Returns
        -------
        ndarray of int
            The labels; for fitted sets, whichever is more probable.
        """
        if not _are_exact(self.sets):
            return np.where(memberships(self.sets, points)[:, list(self.chosen)].sum(axis=1) > 0.5, 1, -1)
        return np.where(incidence(self._parts, points, self.tolerance).any(axis=1), 1, -1)

    @cached_property
    def algebraic_set(self) -> AlgebraicSet:
        """The chosen union itself. Fitted sets are lifted first, which raises if one has no exact form."""
        return reduce(_united, self._parts)

    @cached_property
    def _parts(self) -> list[AlgebraicSet]:
        chosen = [self.sets[index] for index in self.chosen]
        parts = chosen if _are_exact(self.sets) else [each.exact(strict=True) for each in chosen]
        return parts or [AlgebraicSet([1], self.sets[0].variables)]


def union_erm(
    sets: Iterable[Any],
    points: Any,
    labels: ArrayLike,
    *,
    tolerance: float | None = None,
    budget: float = DEFAULT_SECONDS,
) -> Union:
    """Choose the union of some of the sets that makes the fewest errors on labelled points.

    This is empirical risk minimisation (ERM) over unions of components. A set without labels is not chosen.

    Parameters
    ----------
    sets : iterable of AlgebraicSet or of FittedSet, or Decomposition
        The sets to choose from. Membership of exact sets is exact, and that of fitted sets is a probability.
    points : array-like of shape (n_points, n_variables)
        The points. Exact sets need integers or fractions, unless there is a ``tolerance``.
    labels : array-like of shape (n_points,)
        −1 or +1 for each point.
    tolerance : float, optional
        For exact sets, the distance within which a point counts as a member.
    budget : float, default=60
        For exact sets, the seconds of CPU time allowed.

    Returns
    -------
    Union
        The chosen sets and their number of errors. It predicts new points.

    Raises
    ------
    BudgetExceeded
        If no minimum is proved within the budget. The problem is NP-hard when labelled points lie on several sets.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> from algset import AlgebraicSet
    >>> lines = [AlgebraicSet([f], (x, y)) for f in (x, y, x - y)]
    >>> union = union_erm(lines, [(0, 0), (0, 1), (2, 0), (3, 3)], [1, -1, 1, 1])
    >>> union, union.algebraic_set.generators
    (Union(chosen=(1, 2), errors=0), (x*y - y**2,))
    """
    sets, seconds = _read_sets(sets, tolerance), as_seconds(budget)
    signs = read_signs(labels, len(points))
    if not len(signs):
        raise ValueError("There are no labelled points.")
    if _are_exact(sets):
        with limit(seconds):
            on = incidence(sets, points, tolerance)
            chosen = best_cover(on, signs)
        errors: float = int(np.sum(on[:, chosen].any(axis=1) != (signs > 0)))
    else:
        # A point comes from one set only, so the expected error is a sum over the sets, and none are coupled.
        posterior = memberships(sets, points)
        votes = count_votes(posterior, np.array([each.count for each in sets]), (signs > 0).astype(int))
        chosen = ((signs @ posterior > 0) & (votes.sum(axis=1) > _LEAST_VOTE))[:-1]
        errors = float(np.abs(posterior[:, :-1] @ chosen - (signs > 0)).sum())
    return Union(sets, tuple(np.flatnonzero(chosen).tolist()), errors, tolerance)


def _read_sets(given: Iterable[Any], tolerance: float | None) -> Sequence[Any]:
    # A decomposition stays whole, since it knows its share of outliers.
    sets = given if isinstance(given, Decomposition) else tuple(given)
    if not sets:
        raise ValueError("There are no sets to choose from.")
    others = [each for each in sets if not isinstance(each, AlgebraicSet | FittedSet)]
    if others:
        raise TypeError(f"sets must hold AlgebraicSets or fitted sets, not the {type(others[0]).__name__}.")
    if len({isinstance(each, AlgebraicSet) for each in sets}) > 1:
        raise TypeError("sets mixes exact and fitted sets, whose memberships do not compare. Pass one kind.")
    variables = {tuple(each.variables) for each in sets}
    if len(variables) > 1:
        raise ValueError(f"The sets have different variables: {' and '.join(sorted(map(str, variables)))}.")
    if tolerance is not None and not _are_exact(sets):
        raise ValueError("tolerance is for exact sets. Fitted sets use their own noise.")
    if tolerance is not None and not (isinstance(tolerance, Real) and float(tolerance) > 0):
        raise ValueError(f"tolerance must be a positive distance, not {tolerance!r}.")
    return sets


def _are_exact(sets: Sequence[Any]) -> bool:
    return isinstance(sets[0], AlgebraicSet)


def _united(first: AlgebraicSet, second: AlgebraicSet) -> AlgebraicSet:
    """Products of generators would double in number with each space curve; the intersection of ideals stays small."""
    generators = (first.generators, second.generators)
    if min(map(len, generators)) <= 1 or any(algebraic_numbers(f) for side in generators for f in side):
        return first | second
    return AlgebraicSet((first.ideal & second.ideal).generators, first.variables)
