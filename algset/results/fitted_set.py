"""One algebraic set, fitted to points."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from ..data.arguments import generator, whole_number
from ..data.column_noise import ColumnNoise
from ..data.progress import working
from ..data.validation import open_points
from ..equations.decimals import Decimals
from ..equations.export import Exported, export
from ..equations.notation import exact_formulas
from ..equations.recognition import NoExactForm
from ..equations.short_basis import with_short_basis
from ..equations.sources import EquationSource, KnownEquations
from ..equations.terms import ExactTerms, RationalTerms, from_flint, monic, monomial_rank, total_degree
from ..exact.arithmetic import Polynomial
from ..exact.budget import BudgetExceeded, limit
from ..polynomials.arrays import Floats, Integers
from . import landmarks
from .dense import DenseRepresentation
from .display import Display
from .representation import Representation
from .sparse import SparseRepresentation
from .sparse_density import SparseDensity

if TYPE_CHECKING:
    import pandas as pd
    import sympy as sp

    from ..exact import AlgebraicSet

# The generators of an exact form, the reason why there is none, or None if deciding took too long.
Outcome = tuple[ExactTerms, ...] | str | None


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
    """An algebraic set that some points lie on: the common zeros of the polynomials that were fitted to them.

    It is what ``fit`` returns, and each component of a ``Decomposition`` is one. It is immutable. Printing it shows its
    equations, which are exact if the data supports that.

    Attributes
    ----------
    columns : tuple of str
        The names of the coordinates.
    count : int
        How many points it was fitted to.
    evidence : float or None
        For a component, the nats by which it beats chance after paying for its parameters.
    shape : Shape or None
        The named shape that it is, with its measurements.
    notes : tuple of str
        Reasons for doubt, as sentences.
    complete_up_to : int or None
        The degree up to which every equation of the points follows from ``equations``, if that is known.

    Examples
    --------
    >>> import algset
    >>> import numpy as np
    >>> angles = np.linspace(0, 6, 50)
    >>> circle = algset.fit(np.c_[np.cos(angles), np.sin(angles)])
    >>> circle.count, circle.dimension, circle.shape.kind
    (50, 1, 'circle')
    """

    columns: tuple[str, ...]
    count: int
    evidence: float | None
    shape: Any
    notes: tuple[str, ...]
    # The next four are in the user's coordinates divided by the units. Those are one for a sparse set, and for a dense
    # one unless noise was given per column or the columns were standardised.
    _units: Floats
    # A ``Density`` for a set over all monomials, or a ``SparseDensity``.
    _density: Any
    _noise: float
    # A sample of its points, and its rows as integers or fractions if they are exact.
    _points: Floats
    _fractions: np.ndarray | None = None
    # Until they are moved, the landmarks are the feet of some of its points.
    _landmarks_moved: bool = False
    _loaded_with_rows: bool = False
    # In place of the points, if it was saved without them.
    _derived: Derived | None = None
    _standardised: bool = False
    # Whether an exact form is checked on every row, and not inferred.
    _checked: bool = False
    complete_up_to: int | None = None
    # In the user's units, if the search described the noise of each column.
    _column_noise: ColumnNoise | None = None
    # The exact form by ascending degree, if it was known from the start.
    _generators: tuple[RationalTerms, ...] | None = None

    @property
    def dimension(self) -> int:
        """The dimension of the set: 0 for a point, 1 for a curve, 2 for a surface.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(t, t * t, t**3) for t in range(-20, 20)], degree=2).dimension
        1
        """
        return self._representation.kind[0]

    @property
    def degrees(self) -> tuple[int, ...]:
        """The total degree of each of the ``equations``, in ascending order.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(t, t * t, t**3) for t in range(-20, 20)], degree=2).degrees
        (2, 2, 2)
        """
        if self._generators is not None:
            return tuple(map(total_degree, self._generators))
        return self._representation.kind[1]

    @property
    def generator_counts(self) -> dict[int, int]:
        """The number of minimal generators of each degree that has any. See also ``complete_up_to``.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(t, t * t, t**3) for t in range(-20, 20)], degree=2).generator_counts
        {2: 3}
        """
        return dict(Counter(self.degrees))

    @property
    def noise(self) -> Any:
        """The standard deviation of the points about the set, per coordinate and in their units.

        It is a float, or an array with an entry for each column if ``noise=`` was given so. Where the columns have
        different units, ``column_noise`` says more.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(0, 1, 500)
        >>> round(algset.fit(np.random.default_rng(0).normal(np.c_[x, x], 0.01), degree=1).noise, 2)
        0.01
        """
        return self._representation.noise

    @property
    def column_noise(self) -> "pd.DataFrame":
        """The noise of each column in its own units, as a data frame with a row for each column.

        ``step`` is the step to which the column is rounded, ``absolute`` a standard deviation, and ``relative`` a
        standard deviation as a share of the value. A cell ``x`` has the variance
        ``step**2 / 12 + absolute**2 + (relative * x)**2``. One equation often cannot tell which of its columns is the
        noisy one, and the frame then gives one reading that explains the residuals.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(0, 1, 100)
        >>> algset.fit(np.c_[x, 50 * x], degree=1, noise=[0.01, 0.5]).column_noise["absolute"].tolist()
        [0.01, 0.5]
        """
        from .frame import noise_frame

        return noise_frame(self._column_noise or self._representation.column_noise, self.columns)

    @cached_property
    def variables(self) -> "tuple[sp.Symbol, ...]":
        """The sympy symbols of the columns, in their order.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(t, 2 * t) for t in range(20)], degree=1).variables
        (x0, x1)
        """
        import sympy as sp

        return tuple(sp.Symbol(name) for name in self.columns)

    @cached_property
    def equations(self) -> "tuple[sp.Poly, ...]":
        """Minimal generators as sympy polynomials in the user's coordinates, one for each entry of ``degrees``.

        Their coefficients are floats, and they have no term that the data cannot tell from zero. They are in reduced
        echelon form, except where another generator has fewer terms. Far from the origin their coefficients have more
        than double precision, since the terms then nearly cancel; to evaluate them in floats, take ``formulas``.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(1, 3, 50)
        >>> algset.fit(np.c_[x, 2.5 / x]).equations
        (Poly(1.0*x0*x1 - 2.5, x0, x1, domain='RR'),)
        """
        from ..equations.expressions import polys

        return polys(self._decimals, self.variables)

    @cached_property
    def formulas(self) -> "tuple[sp.Expr, ...]":
        """The ``equations`` as sympy expressions that hold in double precision.

        Where expanding would lose digits that the data has, as in map coordinates, they are written about a local
        origin. Printing and ``export`` use that origin too.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> angles = np.linspace(0, 6, 50)
        >>> algset.fit(np.c_[np.cos(angles), np.sin(angles)] + (512345.5, 5412345.5)).formulas
        ((x0 - 512345.5)**2 + (x1 - 5412345.5)**2 - 1,)
        """
        from ..equations.expressions import expressions

        return expressions(self._decimals, self.variables)

    @property
    def coefficients(self) -> "pd.DataFrame":
        """The coefficients of the ``equations`` with their standard errors, as a data frame with a row for each term.

        The index has the ``equation``'s position and the ``term`` as text, and the columns are ``coefficient`` and
        ``standard_error``. One coefficient of each equation is 1 or -1 by choice, and has no error. The errors assume
        that the terms are the right ones and that the rows are independent. They are zero for equations that were
        checked exactly, and missing for a result that was stored without its rows in format version 2.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(1, 3, 400)
        >>> noisy = np.random.default_rng(0).normal(np.c_[x, np.pi / x], 0.001)
        >>> constant = algset.fit(noisy, degree=2).coefficients.loc[0, "1"]
        >>> bool(abs(constant["coefficient"] + np.pi) < 3 * constant["standard_error"] < 0.001)
        True
        """
        from .frame import coefficient_frame

        return coefficient_frame(self._decimals, self.columns)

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
        """Return the set with rational equations, or None if the data does not support any.

        Fractions, and integers that satisfy equations exactly, are solved exactly and checked on every row. From
        floats the form is inferred: every coefficient must be pinned down to a fraction that is too simple to fit by
        chance.

        Parameters
        ----------
        strict : bool
            Raise a ``ValueError`` with the reason, in place of returning None.
        algebraic : bool
            Where fractions fail, allow coefficients in one small real number field, such as that of √3.
        budget : float, optional
            The seconds after which to raise ``BudgetExceeded``; by default 60.

        Returns
        -------
        AlgebraicSet or None

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> angles = np.linspace(0, 6, 50)
        >>> circle = np.c_[np.cos(angles), np.sin(angles)]
        >>> algset.fit(circle / 2).exact().generators
        (x0**2 + x1**2 - 1/4,)
        >>> algset.fit(circle * np.pi).exact() is None
        True
        """
        with limit(budget), working("Looking for exact equations"):
            found = self._exact_form
            if algebraic and isinstance(found, str):
                found = self._algebraic_form
        if isinstance(found, str) and strict:
            raise ValueError(f"There is no exact form: {found}.")
        return None if isinstance(found, str) else found

    def export(self, format: str) -> str:
        """Return the equations as text for a paper or an algebra system.

        They are exact if ``exact()`` finds them so, and else the fitted decimals. A comment says which.

        Parameters
        ----------
        format : {"latex", "singular", "macaulay2"}
            LaTeX for math mode, or a script that defines the ring ``R`` and the ideal ``I``.

        Returns
        -------
        str

        Examples
        --------
        >>> import algset
        >>> print(algset.fit([(t, t * t) for t in range(20)]).export("singular"), end="")
        // Exact equations.
        ring R = 0, (x0, x1), dp;
        ideal I = x0^2 - x1;
        """
        return export([self._exported()], self.columns, format, numbered=False)

    def distances(self, points: Any) -> Floats:
        """Return the Euclidean distance from each point to the set.

        If noise was given per column, each column counts in units of its noise.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points,) array
            It is NaN for a row that is not finite.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(3 * t, 4 * t) for t in range(20)], degree=1).distances([[4, -3], [6, 8]]).round(6)
        array([5., 0.])
        """
        return open_points(points, self.columns).map(self._distances)

    def project(self, points: Any) -> Floats:
        """Return the nearest point of the set to each point, in the sense of ``distances``.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points, columns) array
            It is NaN for a row that is not finite.

        Examples
        --------
        >>> import algset
        >>> algset.fit([(3 * t, 4 * t) for t in range(20)], degree=1).project([[7, 1]]).round(6)
        array([[3., 4.]])
        """
        return open_points(points, self.columns).map(self._feet)

    def sample(self, n: int, random_state: Any = 0) -> Floats:
        """Return random points of the set, from the part of it where the data lies.

        Parameters
        ----------
        n : int
            How many points to draw.
        random_state : int, numpy.random.Generator or None
            The seed of the draw.

        Returns
        -------
        (n, columns) array

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x, y = algset.fit([(t, t * t) for t in range(20)]).sample(5).T
        >>> np.allclose(y, x**2)
        True
        """
        return self._representation.sample(whole_number("n", n, 0, 10**8), generator(random_state))

    def pieces(self, points: Any) -> Integers:
        """Return the connected piece that each of some points of the set is in.

        Pieces are apart if the gap between them is several times the spacing of these points.

        Parameters
        ----------
        points : (points, columns) array or data frame
            Points on or near the set.

        Returns
        -------
        (points,) array of int
            The pieces are numbered from the largest. It is -1 for a row that is not finite.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.r_[np.linspace(1, 3, 60), np.linspace(-3, -1, 40)]
        >>> hyperbola = np.c_[x, 1 / x]
        >>> np.bincount(algset.fit(hyperbola).pieces(hyperbola)).tolist()
        [60, 40]
        """
        from .pieces import pieces

        return pieces(self._representation.even_coordinates(np.asarray(self.project(points))))

    @cached_property
    def _representation(self) -> Representation:
        if isinstance(self._density, SparseDensity):
            return SparseRepresentation(self._density, self._noise, self._points)
        return DenseRepresentation(
            self._density, self._units, self._noise, self._points, self.count, self._standardised
        )

    @cached_property
    def _source(self) -> EquationSource:
        if self._generators is not None:
            centre = None if self.shape is None else self.shape.centre
            return KnownEquations(self.columns, self._generators, self._density.landmarks * self._units, centre)
        return self._representation.equations(self.columns, self.shape, self._fractions)

    @cached_property
    def _decimals(self) -> Decimals:
        if self._derived and self._derived.decimals:
            return self._derived.decimals
        with working("Working out the equations"):
            return self._source.decimals

    @property
    def _work(self) -> float:
        """The operations that ``_decimals`` has yet to take."""
        known = "_decimals" in vars(self) or (self._derived and self._derived.decimals)
        return 0 if known else self._source.work

    @property
    def _basis(self) -> str:
        """What an exact form rests on."""
        return "checked" if self._checked else "inferred"

    @cached_property
    def _exact_form(self) -> "AlgebraicSet | str":
        return self._restored(self._derived.exact) if self._derived else self._lifted(algebraic=False)

    @cached_property
    def _algebraic_form(self) -> "AlgebraicSet | str":
        return self._restored(self._derived.algebraic) if self._derived else self._lifted(algebraic=True)

    def _lifted(self, algebraic: bool) -> "AlgebraicSet | str":
        try:
            return self._source.exact(algebraic)
        except NoExactForm as refusal:
            return str(refusal)

    def _restored(self, outcome: Outcome) -> "AlgebraicSet | str":
        if outcome is None:
            raise BudgetExceeded("This set was saved without its points, before its exact form had been decided.")
        if isinstance(outcome, str):
            return outcome
        from ..equations.exact_terms import algebraic_set

        return algebraic_set(outcome, self.columns)

    def _exported(self) -> Exported:
        exact = self.exact()
        if exact is None:
            return Exported(self._decimals, None, None)
        return Exported(self._decimals, exact_formulas(exact, self._decimals.origin), self._basis)

    def _distances(self, block: Floats) -> Floats:
        return _on_finite(lambda rows: self._representation.project(rows).distances, block)

    def _feet(self, block: Floats) -> Floats:
        return _on_finite(lambda rows: self._representation.project(rows).feet, block)


def with_moved_landmarks(fitted: FittedSet) -> FittedSet:
    """Return the set with landmarks that reveal no row. A new result has them, so saving it changes no prediction."""
    if fitted._landmarks_moved:
        return fitted
    return replace(fitted, _density=landmarks.moved(fitted._density, fitted._points), _landmarks_moved=True)


def with_exact_rows(fitted: FittedSet, rows: np.ndarray | None) -> FittedSet:
    """Return the set with all its rows as exact numbers, if they are. Its exact form is then solved from them."""
    return fitted if rows is None else replace(fitted, _fractions=rows, _checked=True)


def with_generators(fitted: FittedSet, generators: Sequence[Polynomial], checked: bool = True) -> FittedSet:
    """Return the set with minimal generators that are already known, as FLINT polynomials in its columns.

    Its degrees, equations and exact form are then theirs. They are ``checked`` if they hold exactly on every row.
    """
    terms = with_short_basis([monic(from_flint(polynomial)) for polynomial in generators])
    terms.sort(key=lambda each: (total_degree(each), monomial_rank(next(iter(each)))))
    return replace(fitted, _generators=tuple(terms), _fractions=None, _checked=checked)


def _on_finite(function: Callable[[Floats], Floats], block: Floats) -> Floats:
    """Return the function of the finite rows, and NaN for the others."""
    finite = np.isfinite(block).all(axis=1)
    values = function(block[finite])
    result = np.full((len(block), *values.shape[1:]), np.nan)
    result[finite] = values
    return result
