"""Real algebraic sets, given exactly."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from numbers import Rational
from typing import TYPE_CHECKING, Any

import sympy as sp

from . import display, printing
from .budget import DEFAULT_SECONDS, as_seconds, limit, reading
from .certificates.evidence import Parametrisation
from .certificates.verdict import Analysis, Field, Verdict
from .ideal import Ideal
from .real.equations import Equations, common_ideal
from .real.images import as_map, image, implicitised
from .real.jacobians import has_few_minors
from .real.tangents import passes_through, singular_locus, singular_parts, tangent_basis
from .symbolic import Variables, as_count, as_point, as_rational, coordinates, names_of, to_rational
from .typeset import Formula, aligned

if TYPE_CHECKING:
    from ..polynomials.arrays import Floats
    from .floating import FloatingSet


class AlgebraicSet:
    """The set of the common real zeros of some polynomials.

    A set is immutable. ``point in v`` tests membership, ``<=``, ``<`` and ``==`` compare the real points, and ``|`` and
    ``&`` give the union and the intersection.

    Parameters
    ----------
    generators : iterable of sympy expressions, Poly or Eq
        Polynomials whose coefficients are rational or real algebraic: radicals, numbers such as ``cos(pi/7)``, and
        ``CRootOf``. Text and floats are refused.
    variables : sequence of sympy.Symbol, optional
        The variables in the order of the coordinates. By default they are the symbols that occur, in sympy's order.
    budget : float, default 60
        Seconds of CPU time for each operation, as for :class:`Ideal`.

    Examples
    --------
    >>> from sympy.abc import x, y
    >>> lines = AlgebraicSet([x**2 - 2 * y**2])
    >>> [line.generators for line in lines.components()]
    [(x - sqrt(2)*y,), (x + sqrt(2)*y,)]
    >>> AlgebraicSet([x**2 + y**2]) == AlgebraicSet([x, y]) <= lines
    True
    """

    def __init__(
        self,
        generators: Iterable[Any],
        variables: Iterable[sp.Symbol] | None = None,
        *,
        budget: float = DEFAULT_SECONDS,
    ) -> None:
        self._budget = as_seconds(budget)
        with reading(budget):
            self._analysis = Analysis(Equations.read(generators, variables))

    @classmethod
    def from_parametrisation(
        cls, coordinates: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float = DEFAULT_SECONDS
    ) -> "AlgebraicSet":
        """Return the smallest algebraic set that contains the image of a real rational map.

        Parameters
        ----------
        coordinates : sequence of sympy expressions
            The rational functions. Every symbol in them is a parameter.
        variables : sequence of sympy.Symbol
            A variable for each coordinate of the image.
        budget : float, default 60
            Seconds of CPU time for this call, and for each operation on the result.

        Returns
        -------
        AlgebraicSet
            The set. It keeps the map as the certificate of its irreducibility, and :meth:`sample` draws from it.

        Examples
        --------
        >>> from sympy.abc import t, x, y
        >>> folium = AlgebraicSet.from_parametrisation([3 * t / (1 + t**3), 3 * t**2 / (1 + t**3)], (x, y))
        >>> folium.generators, folium.irreducibility().status
        ((x**3 - 3*x*y + y**3,), 'irreducible')
        """
        expressions, names = as_map(coordinates, variables)
        made = cls([], names, budget=budget)
        with limit(budget):
            equations = implicitised(expressions, names)
            made._analysis = Analysis(equations, Parametrisation(expressions) if equations.lifted.dimension else None)
        return made

    @property
    def variables(self) -> Variables:
        """The tuple of the variables, in the order of the coordinates.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([y - x**2]).variables
        (x, y)
        """
        return self._equations.variables

    @property
    def generators(self) -> tuple[sp.Expr, ...]:
        """The tuple of the generators as they were given, expanded and without zeros.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x * (y + 1)]).generators
        (x*y + x,)
        """
        return self._generators

    @cached_property
    def _generators(self) -> tuple[sp.Expr, ...]:
        with reading(self._budget):
            return tuple(map(self._equations.expression, self._equations.ideal.generators))

    @property
    def equations(self) -> tuple[sp.Poly, ...]:
        """The tuple of the generators as sympy Polys, like the equations of a fitted set.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x * y - 1]).equations
        (Poly(x*y - 1, x, y, domain='ZZ'),)
        """
        return tuple(sp.Poly(generator, *self.variables) for generator in self.generators)

    @property
    def ideal(self) -> Ideal:
        """The :class:`Ideal` of the generators. Further polynomials may vanish on the real points.

        Raises
        ------
        ValueError
            If a coefficient is irrational.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x**2 + y**2]).ideal.dimension
        1
        """
        if self._equations.constants:
            raise ValueError("The generators have irrational coefficients, and an Ideal is over Q. See .generators.")
        return Ideal._of(self._equations.ideal, self.variables, self._budget)

    @property
    def dimension(self) -> int:
        """The dimension of the set of real points, and −1 when there are none.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x**2 + y**2]).dimension
        0
        """
        with self._limit():
            return max(self._analysis.dimensions, default=-1)

    def irreducibility(self, field: Field = "real", *, budget: float | None = None) -> Verdict:
        """Decide whether the set is irreducible, which means that it is no union of two smaller algebraic sets.

        Parameters
        ----------
        field : {"real", "complex", "rational"}, default "real"
            With "complex" or "rational", the question is about the complex zeros of the generators, and the smaller
            sets may have equations over C or over Q.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Verdict
            The answer with its certificate. Its status is "undecided" if the budget runs out.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> zeros = AlgebraicSet([x**3 - 2 * y**3])
        >>> [zeros.irreducibility(field).status for field in ("rational", "real", "complex")]
        ['irreducible', 'irreducible', 'reducible']
        """
        with self._limit(budget):
            return self._analysis.verdict(field)

    def components(self, *, budget: float | None = None) -> tuple["AlgebraicSet", ...]:
        """Return the irreducible components over R.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        tuple of AlgebraicSet
            The components by falling dimension. The generators of each generate all that vanishes on it.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> [part.generators for part in AlgebraicSet([(x**2 + y**2) * (x - 1)]).components()]
        [(x - 1,), (y, x)]
        """
        with self._limit(budget):
            return tuple(self._like(component) for component in self._analysis.components)

    def points(self, *, budget: float | None = None) -> tuple[tuple[sp.Expr, ...], ...]:
        """Return the points of a finite set exactly.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        tuple of tuples of sympy numbers
            The points in lexicographic order. Each coordinate is a rational, a short radical or a ``CRootOf``.

        Raises
        ------
        ValueError
            If the set has infinitely many points.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x**2 + y**2 - 4, x * y - 1, x**2 - y**2 - 2 * sp.sqrt(3)]).points()[-1]
        (sqrt(2)/2 + sqrt(6)/2, -sqrt(2)/2 + sqrt(6)/2)
        """
        with self._limit(budget):
            if self.dimension > 0:
                raise ValueError(
                    f"The set has dimension {self.dimension}, and so infinitely many points. "
                    "See components() and sample()."
                )
            return tuple(self._analysis.points)

    def image(
        self, coordinates: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float | None = None
    ) -> "AlgebraicSet":
        """Return the image of the real points under a rational map, away from the map's poles.

        Parameters
        ----------
        coordinates : sequence of sympy expressions
            Rational functions of this object's variables.
        variables : sequence of sympy.Symbol
            A variable for each coordinate of the image.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        AlgebraicSet
            The smallest algebraic set in the new variables that contains the image.

        Examples
        --------
        >>> from sympy.abc import u, v, x, y
        >>> AlgebraicSet([(x - 1) * (x**2 + (y - 2) ** 2)]).image([x + y, y], (u, v)).components()
        (AlgebraicSet([u - v - 1], variables=(u, v)), AlgebraicSet([v - 2, u - 2], variables=(u, v)))
        """
        expressions, names = as_map(coordinates, variables)
        with self._limit(budget):
            parts = self._analysis.components or [Equations.read([1], self.variables)]
            return self._like(common_ideal([image(part, expressions, names) for part in parts]).reduced())

    def tangent_space(self, point: Any, *, budget: float | None = None) -> sp.Matrix:
        """Return the Zariski tangent space at a point.

        Parameters
        ----------
        point : sequence
            A point of the set, with integers, Fractions or sympy Rationals as coordinates.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        sympy.Matrix
            Columns that span the directions in which every polynomial that vanishes on the set is stationary.

        Raises
        ------
        ValueError
            If the point is not on the set.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([(y - x**2) ** 2]).tangent_space((1, 1)).T
        Matrix([[1/2, 1]])
        """
        if point not in self:
            raise ValueError(f"The point {tuple(point)} is not on the set.")
        with self._limit(budget):
            return tangent_basis(self._analysis.components, as_point(point, len(self.variables)))

    def rank(self, point: Any, *, budget: float | None = None) -> int:
        """Return the rank at a point of the Jacobian of all polynomials that vanish on the set.

        Parameters
        ----------
        point : sequence
            A point of the set, with integers, Fractions or sympy Rationals as coordinates.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        int
            The number of variables less the dimension of the :meth:`tangent_space`.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> cusp = AlgebraicSet([y**2 - x**3])
        >>> cusp.rank((1, 1)), cusp.rank((0, 0))
        (1, 0)
        """
        return len(self.variables) - self.tangent_space(point, budget=budget).cols

    def singular_locus(self, *, budget: float | None = None) -> "AlgebraicSet":
        """Return the set of the singular points.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        AlgebraicSet
            The points that lie on two components, or at which a component's :meth:`rank` is below its codimension.

        Examples
        --------
        >>> from sympy.abc import x, y, z
        >>> AlgebraicSet([x**2 - y**2 * z]).singular_locus() == AlgebraicSet([x, y], (x, y, z))
        True
        """
        with self._limit(budget):
            parts = singular_parts(self._analysis.components)
            return self._like(common_ideal(parts).reduced() if parts else Equations.read([1], self.variables))

    def distances(self, points: Any) -> "Floats":
        """Return the Euclidean distance from each point to the set, in floating point.

        Each is the distance to a point of the set, the best of several local descents, so a nearer one may exist.

        Parameters
        ----------
        points : array or data frame, shape (n, variables)
            The points. A data frame's columns are matched to the variables by name.

        Returns
        -------
        ndarray, shape (n,)
            The distances. They are infinite for the empty set, and NaN for rows that are not finite.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([(x**2 + y**2 - 1) ** 2]).distances([[3, 4], [0, 0.5]]).round(9).tolist()
        [4.0, 0.5]
        """
        return self._nearest(points)[1]

    def project(self, points: Any) -> "Floats":
        """Return the points of the set at which the :meth:`distances` are attained.

        Parameters
        ----------
        points : array or data frame, shape (n, variables)
            The points. A data frame's columns are matched to the variables by name.

        Returns
        -------
        ndarray, shape (n, variables)
            The nearest point that was found for each row.

        Raises
        ------
        ValueError
            If the set is empty.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x**2 + y**2 - 1]).project([[3, 4]]).round(9).tolist()
        [[0.6, 0.8]]
        """
        self._require_points()
        return self._nearest(points)[0]

    def sample(self, n: int, random_state: Any = 0) -> "Floats":
        """Return random points of the set, in floating point.

        Parameters
        ----------
        n : int
            The number of points, which the components share equally.
        random_state : int or numpy.random.Generator, default 0
            The seed.

        Returns
        -------
        ndarray, shape (n, variables)
            Points that cover each bounded component, and the middle of each unbounded one.

        Raises
        ------
        ValueError
            If the set is empty.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> AlgebraicSet([x * y - 1]).sample(3).prod(axis=1).round(9).tolist()
        [1.0, 1.0, 1.0]
        """
        from . import floating, parametric

        n = as_count(n, 0, "n")
        if parametrisation := self._analysis.parametrisation:
            return parametric.sample(parametrisation.coordinates, self.dimension, n, random_state)
        self._require_points()
        return floating.sample(self._floating_components, n, random_state)

    def export(self, format: display.Format) -> str:
        """Return the equations as LaTeX, or as a script for another algebra system.

        Parameters
        ----------
        format : {"latex", "singular", "macaulay2"}
            LaTeX is for math mode. A script defines the ring ``R`` and the ideal ``I``.

        Returns
        -------
        str
            The text. In a script an irrational coefficient is a further variable, bound by its minimal polynomial.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> print(AlgebraicSet([x - sp.sqrt(2) * y]).export("singular"), end="")
        // c0 stands for "sqrt(2)"; the ideal allows its conjugates too
        ring R = 0, (x, y, c0), dp;
        ideal I = -y*c0 + x,
          c0^2 - 2;
        """
        if format == "latex":
            return aligned(Formula.of(f, self.variables) for f in self.generators)
        return display.script(self._equations, format)

    def _require_points(self) -> None:
        if self.dimension < 0:
            raise ValueError("The set has no real points.")

    def _nearest(self, points: Any) -> tuple["Floats", "Floats"]:
        from . import floating

        array = floating.as_points(points, self.variables)
        return floating.project([*self._floating_components, *self._floating_singularities], array)

    @cached_property
    def _floating_components(self) -> list["FloatingSet"]:
        # Imported late, so that exact algebra does not wait for the compiler.
        from .floating import FloatingSet

        with self._limit():
            return list(map(FloatingSet.of, self._analysis.components, self._analysis.dimensions))

    @cached_property
    def _floating_singularities(self) -> list["FloatingSet"]:
        """Descent along smooth points misses a cusp, an isolated point, or the handle of an umbrella."""
        with self._limit():
            curved = self._analysis.components if self._analysis.graph is None else []
            parts = [self._like(singular_locus(c)) for c in curved if has_few_minors(c.basis, len(self.variables))]
            return [piece for part in parts for piece in (*part._floating_components, *part._floating_singularities)]

    def __contains__(self, point: Any) -> bool:
        """Coordinates may be any numbers that coefficients may be."""
        point = coordinates(point, len(self.variables))
        with self._limit():
            if all(isinstance(x, Rational) for x in point):
                return passes_through(self._equations, as_point(point, len(point)))
            values = (x if isinstance(x, sp.Expr) and x.is_number else to_rational(as_rational(x)) for x in point)
            pins = [variable - value for variable, value in zip(self.variables, values, strict=True)]
            pinned = Equations.read(pins, self.variables)
            if pinned.point is not None and self._equations.misses(pinned.point):
                return False
            if len(pinned.constants) > 1 and self._analysis.has_solved():
                # The relations among the coordinates of a solution would be far dearer to find again.
                return any(branch.point[: len(point)] == pinned.point for branch in self._analysis.branches)
            return pinned.implies(self._equations)

    def __le__(self, other: "AlgebraicSet") -> bool:
        equations = self._operand(other)
        with self._limit():
            return all(component.implies(equations) for component in self._analysis.components)

    def __lt__(self, other: "AlgebraicSet") -> bool:
        with self._limit():
            return self <= other and not other <= self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AlgebraicSet):
            return NotImplemented
        with self._limit():
            return self is other or (names_of(self.variables) == names_of(other.variables) and self <= other <= self)

    def __hash__(self) -> int:
        # Any finer invariant of the real points would cost a decomposition.
        return hash(names_of(self.variables))

    def __or__(self, other: "AlgebraicSet") -> "AlgebraicSet":
        return self._like(self._equations | self._operand(other))

    def __and__(self, other: "AlgebraicSet") -> "AlgebraicSet":
        return self._like(self._equations & self._operand(other))

    def __repr__(self) -> str:
        if parametrisation := self._analysis.parametrisation:
            source = printing.call("AlgebraicSet.from_parametrisation", parametrisation.coordinates, self.variables)
            return source or str(self)
        return printing.call("AlgebraicSet", self.generators, self.variables) or str(self)

    def __str__(self) -> str:
        return display.text("AlgebraicSet", self.generators, self.variables)

    def _repr_html_(self) -> str:
        equations = display.bullets(self.generators or [sp.S.Zero], self.variables, after=" = 0")
        return display.inert(display.heading("AlgebraicSet", self.variables) + equations)

    @property
    def _equations(self) -> Equations:
        return self._analysis.equations

    def _limit(self, budget: float | None = None) -> AbstractContextManager[None]:
        return limit(budget, self._budget)

    def _like(self, equations: Equations) -> "AlgebraicSet":
        made = AlgebraicSet([], self.variables, budget=self._budget)
        made._analysis = Analysis(equations)
        return made

    def _operand(self, other: "AlgebraicSet") -> Equations:
        if not isinstance(other, AlgebraicSet):
            raise TypeError(f"Expected an AlgebraicSet, not a {type(other).__name__}. A fitted set has exact().")
        if names_of(other.variables) != names_of(self.variables):
            raise ValueError(
                f"The sets have different variables, {self.variables} and {other.variables}. "
                "Pass the same variables= to both."
            )
        return other._equations
