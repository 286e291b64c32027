"""One algebraic set, fitted to points."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from ..data.arguments import generator, whole_number
from ..data.validation import open_points
from ..equations.decimals import Decimals, decimals, work
from ..equations.fitted_system import FittedSystem
from ..equations.terms import ExactTerms
from ..fitting.noise import noise_level
from ..mixture.density import Density
from ..polynomials import nearest
from ..polynomials.arrays import Floats, Integers
from ..polynomials.rescaling import rescaled
from ..polynomials.system import Projection, System
from . import landmarks
from .display import Display

if TYPE_CHECKING:
    import sympy as sp

    from ..exact import AlgebraicSet

# The generators of an exact form, the reason why there is none, or None if deciding took too long.
Outcome = tuple[ExactTerms, ...] | str | None
# Stand-ins for the rows of a set that was saved with neither them nor its equations are at most so many.
_MOST_STAND_INS = 2000


@dataclass(frozen=True)
class Derived:
    """What was worked out from a set's rows before it was saved without them; None where that took too long.

    ``algebraic`` is sought only if ``exact`` is the reason why there is no rational form.
    """

    decimals: Decimals | None
    exact: Outcome
    algebraic: Outcome


@dataclass(frozen=True, eq=False, repr=False)
class FittedSet(Display):
    """An algebraic set that some points lie on: what ``fit`` returns, and each component of a decomposition.

    Attributes:
        columns: The names of the coordinates.
        count: How many points it was fitted to.
        evidence: For a component, the nats by which it beats chance after paying for its parameters; else None.
        shape: The named shape that it is, or None.
        notes: Reasons for doubt, as sentences.
        complete_up_to: The degree up to which every equation of the points follows from ``equations``, or None if
            that is not known.
    """

    columns: tuple[str, ...]
    count: int
    evidence: float | None
    shape: Any
    notes: tuple[str, ...]
    # The rest is in the user's coordinates divided by the units, which are one unless noise was given per column
    # or the columns were standardised.
    _units: Floats
    _density: Density
    _noise: float
    # A sample of its points, and its rows as integers or fractions if they are exact.
    _points: Floats
    _fractions: np.ndarray | None = field(default=None)
    # Until they are moved, the landmarks are the feet of some of its points.
    _landmarks_moved: bool = False
    _loaded_with_rows: bool = False
    # In place of the points, if it was saved without them.
    _derived: Derived | None = None
    # Standardised columns are no concern of the user's, so noise and distances are converted.
    _standardised: bool = False
    # Whether an exact form is checked on every row, and not inferred.
    _checked: bool = False
    complete_up_to: int | None = None

    @property
    def dimension(self) -> int:
        """The dimension of the set: 1 for a curve, 2 for a surface."""
        return self._system.dimension

    @property
    def degrees(self) -> tuple[int, ...]:
        """The degree of each equation, in ascending order."""
        return self._system.kind[1]

    @property
    def generator_counts(self) -> dict[int, int]:
        """The number of minimal generators of each degree that has any."""
        return dict(Counter(self.degrees))

    @cached_property
    def noise(self) -> Any:
        """The standard deviation of the points per coordinate; one for each column if it was given so."""
        if self._standardised:
            stand_ins = landmarks.stand_ins(self._density, self._noise, _MOST_STAND_INS) * self._units
            return noise_level(self._project(stand_ins).distances, max(self._system.codimension, 1))
        return self._noise if (self._units == 1).all() else self._noise * self._units

    @cached_property
    def variables(self) -> "tuple[sp.Symbol, ...]":
        """The symbols of the columns."""
        import sympy as sp

        return tuple(sp.Symbol(name) for name in self.columns)

    @cached_property
    def equations(self) -> "tuple[sp.Poly, ...]":
        """Minimal generators in the user's coordinates, one for each entry of ``degrees``.

        They are in reduced echelon form, and have no term that the data cannot tell from zero. Far from the origin
        their coefficients have more than double precision, since the terms then nearly cancel. To evaluate them in
        floats, take ``formulas``.
        """
        from ..equations.notation import polys

        return polys(self._decimals, self.variables)

    @cached_property
    def formulas(self) -> "tuple[sp.Expr, ...]":
        """The ``equations`` as expressions that hold in double precision.

        Where expanding would lose digits that the data has, as in map coordinates, they are written about a local
        origin. Printing and ``export`` use that origin too.

        >>> import algset
        >>> angles = np.linspace(0, 6, 50)
        >>> algset.fit(np.column_stack([np.cos(angles), np.sin(angles)]) + (512345.5, 5412345.5)).formulas
        ((x0 - 512345.5)**2 + (x1 - 5412345.5)**2 - 1,)
        """
        from ..equations.notation import expressions

        return expressions(self._decimals, self.variables)

    @overload
    def exact(
        self, strict: Literal[True], *, algebraic: bool = False, budget: float | None = None
    ) -> "AlgebraicSet": ...
    @overload
    def exact(
        self, strict: bool = False, *, algebraic: bool = False, budget: float | None = None
    ) -> "AlgebraicSet | None": ...
    def exact(
        self, strict: bool = False, *, algebraic: bool = False, budget: float | None = None
    ) -> "AlgebraicSet | None":
        """The set with rational equations, or None if the data does not support any.

        Fractions, and integers that satisfy equations exactly, are solved exactly and checked on every row. From
        floats the form is inferred: every coefficient must be pinned down to a fraction that is too simple to fit by
        chance.

        Args:
            strict: Raise a ValueError with the reason, in place of returning None.
            algebraic: Where fractions fail, allow coefficients in one small real number field, such as that of √3.
            budget: The seconds after which to raise ``BudgetExceeded``; by default 60.

        >>> import algset
        >>> angles = np.linspace(0, 6, 50)
        >>> circle = np.column_stack([np.cos(angles), np.sin(angles)])
        >>> algset.fit(circle / 2).exact().generators
        (x0**2 + x1**2 - 1/4,)
        >>> algset.fit(circle * np.pi).exact() is None
        True
        """
        from ..exact.budget import limit

        with limit(budget):
            found = self._exact_form
            if algebraic and isinstance(found, str):
                found = self._algebraic_form
        if isinstance(found, str) and strict:
            raise ValueError(f"There is no exact form: {found}.")
        return None if isinstance(found, str) else found

    def export(self, format: str) -> str:
        """The equations as "latex" for math mode, or as a "singular" or "macaulay2" script that defines ``I``.

        They are exact if ``exact()`` finds them so, and else the fitted decimals. A comment says which.
        """
        from ..equations.export import export

        return export([(self._decimals, self.exact())], self.columns, format, numbered=False)

    def distances(self, points: Any) -> Floats:
        """The distance from each point to the set; NaN for a row that is not finite.

        If noise was given per column, each column counts in units of its noise.
        """
        return open_points(points, self.columns).map(self._distances)

    def project(self, points: Any) -> Floats:
        """The nearest point of the set to each point."""
        return open_points(points, self.columns).map(partial(_on_finite, lambda rows: self._project(rows).feet))

    def sample(self, n: int, random_state: Any = 0) -> Floats:
        """``n`` points of the set, near the data."""
        count, rng = whole_number("n", n, 0, 10**8), generator(random_state)
        return nearest.sample(self._system, self._feet, count, rng) * self._units

    def pieces(self, points: Any) -> Integers:
        """The connected piece that each of some points of the set is in, numbered from the largest.

        Pieces are apart if the gap between them is several times the spacing of these points.

        >>> import algset
        >>> x = np.r_[np.linspace(1, 3, 60), np.linspace(-3, -1, 40)]
        >>> hyperbola = np.c_[x, 1 / x]
        >>> np.bincount(algset.fit(hyperbola).pieces(hyperbola)).tolist()
        [60, 40]
        """
        from .pieces import pieces

        return pieces(np.asarray(self.project(points)) / self._units)

    def __repr__(self) -> str:
        from .summary import summarise
        from .table import table

        return table(summarise(self))

    @property
    def _system(self) -> System:
        return self._density.system

    @cached_property
    def _fitted(self) -> FittedSystem:
        points = self._points
        if self._derived:
            points = landmarks.stand_ins(self._density, self._noise, min(self.count, _MOST_STAND_INS))
        return FittedSystem(self.columns, self._units, self._system, self.shape, self._noise, points, self._fractions)

    @cached_property
    def _decimals(self) -> Decimals:
        return (self._derived and self._derived.decimals) or decimals(self._fitted)

    @property
    def _work(self) -> float:
        """The operations that ``_decimals`` takes."""
        return 0 if self._derived and self._derived.decimals else work(self._fitted)

    @cached_property
    def _exact_form(self) -> "AlgebraicSet | str":
        from ..equations.exactness import exact_form

        return self._restored(self._derived.exact) if self._derived else exact_form(self._fitted)

    @cached_property
    def _algebraic_form(self) -> "AlgebraicSet | str":
        from ..equations.exactness import exact_form

        return self._restored(self._derived.algebraic) if self._derived else exact_form(self._fitted, algebraic=True)

    def _restored(self, outcome: Outcome) -> "AlgebraicSet | str":
        from ..equations.exact_terms import exact_set
        from ..exact import BudgetExceeded

        if outcome is None:
            raise BudgetExceeded("This set was saved without its points, before its exact form had been decided.")
        return outcome if isinstance(outcome, str) else exact_set(outcome, self.variables)

    @cached_property
    def _anchors(self) -> Floats:
        """They depend on no row, so that distances are the same after loading."""
        return landmarks.anchors(self._density)

    @cached_property
    def _feet(self) -> Floats:
        """Those of its points or, without any, its landmarks."""
        if not len(self._points):
            return self._density.landmarks
        return nearest.project(self._system, self._points, self._density.landmarks).feet

    def _project(self, points: Floats) -> Projection:
        projection = nearest.project(self._system, points / self._units, self._anchors)
        feet = projection.feet * self._units
        if not self._standardised:
            return projection._replace(feet=feet)
        # What is nearest in the user's units is sought from there, and is then put on the set to its last digits.
        nearer = self._in_users_units.descend(points, feet, 1e-8).feet / self._units
        nearer, gaps, _ = self._system.descend(nearer, tolerance=1e-8)
        before, after = (np.hypot.reduce(points - each, axis=1) for each in (feet, nearer * self._units))
        better = np.isfinite(gaps) & (after < before)
        feet[better] = nearer[better] * self._units
        return Projection(feet, np.where(better, after, before), projection.slopes)

    @cached_property
    def _in_users_units(self) -> System:
        return rescaled(self._system, self._units)

    def _distances(self, block: Floats) -> Floats:
        return _on_finite(lambda rows: self._project(rows).distances, block)


def with_moved_landmarks(fitted: FittedSet) -> FittedSet:
    """The set with landmarks that reveal no row. A new result has them, so that saving it changes no prediction."""
    if fitted._landmarks_moved:
        return fitted
    return replace(fitted, _density=landmarks.moved(fitted._density, fitted._points), _landmarks_moved=True)


def with_exact_rows(fitted: FittedSet, rows: np.ndarray | None) -> FittedSet:
    """The set with all its rows as exact numbers, if they are."""
    return fitted if rows is None else replace(fitted, _fractions=rows, _checked=True)


def _on_finite(function: Any, block: Floats) -> Floats:
    """The function of the finite rows, and NaN for the others."""
    finite = np.isfinite(block).all(axis=1)
    values = function(block[finite])
    result = np.full((len(block), *values.shape[1:]), np.nan)
    result[finite] = values
    return result
