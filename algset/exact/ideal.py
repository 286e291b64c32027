"""Ideals of polynomials over Q, with sympy objects going in and out."""

from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import sympy as sp

from . import display, printing
from .arithmetic import Polynomial, distinct
from .budget import DEFAULT_SECONDS, as_seconds, limit, reading
from .groebner.basis import converted
from .groebner.flint_ideal import FlintIdeal, intersection
from .groebner.interpolation import ideal_of_points
from .primes.minimal import minimal_primes
from .primes.projection import BirationalModel
from .real.equations import Equations
from .real.images import as_map, image, implicitised
from .real.points import complex_zeros
from .symbolic import (
    Variables,
    as_count,
    as_expression,
    as_point,
    as_system,
    as_variables,
    names_of,
    to_flint,
    to_sympy,
)
from .typeset import COMMENTS, Formula, check_format

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Ideal:
    """The ideal that some polynomials generate in Q[``variables``].

    An ideal is immutable and hashable. ``f in i`` tests membership, ``<=``, ``<`` and ``==`` compare ideals, and ``+``,
    ``*`` and ``&`` give the sum, the product and the intersection.

    Parameters
    ----------
    generators : iterable of sympy expressions, Poly or Eq
        Polynomials with rational coefficients. Text and floats are refused.
    variables : sequence of sympy.Symbol, optional
        The variables in the order of the coordinates. By default they are the symbols that occur, in sympy's order.
    budget : float, default 60
        Seconds of CPU time for each operation, after which it raises :class:`BudgetExceeded`. Ideals derived from this
        one inherit it, and ``math.inf`` lifts the limit.

    Examples
    --------
    >>> from sympy.abc import x, y, z
    >>> ideal = Ideal([x * z, y * z**2])
    >>> ideal.dimension, x * y * z in ideal, y * z in ideal
    (2, True, False)
    >>> [prime.generators for prime in ideal.minimal_primes()]
    [(z,), (y, x)]
    """

    def __init__(
        self,
        generators: Iterable[Any],
        variables: Iterable[sp.Symbol] | None = None,
        *,
        budget: float = DEFAULT_SECONDS,
    ) -> None:
        expressions, self._variables = as_system(generators, variables)
        self._budget = as_seconds(budget)
        self._complete_up_to: int | None = None
        with reading(budget):
            self._ideal = FlintIdeal(to_flint(expressions, self._variables), len(self._variables))

    @classmethod
    def _of(cls, ideal: FlintIdeal, variables: Variables, budget: float, complete_up_to: int | None = None) -> "Ideal":
        made = cls.__new__(cls)
        made._ideal, made._variables, made._budget = ideal, variables, as_seconds(budget)
        made._complete_up_to = complete_up_to
        return made

    @classmethod
    def from_points(
        cls, points: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float = DEFAULT_SECONDS
    ) -> "Ideal":
        """Return the ideal of all polynomials that vanish on finitely many rational points.

        Parameters
        ----------
        points : iterable of sequences
            The points, with integers, Fractions or sympy Rationals as coordinates.
        variables : sequence of sympy.Symbol
            A variable for each coordinate.
        budget : float, default 60
            Seconds of CPU time for this call, and for each operation on the result.

        Returns
        -------
        Ideal
            A radical ideal whose zeros are exactly the points.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal.from_points([(0, 0), (1, 2)], (x, y)).generators
        (2*x - y, y**2 - 2*y)
        """
        names = as_variables(variables)
        with limit(budget):
            return cls._of(ideal_of_points([as_point(p, len(names)) for p in points], len(names)), names, budget)

    @classmethod
    def from_parametrisation(
        cls,
        coordinates: Iterable[Any],
        variables: Iterable[sp.Symbol],
        degree: int | None = None,
        *,
        budget: float = DEFAULT_SECONDS,
    ) -> "Ideal":
        """Return the ideal of the polynomials that vanish on the image of a rational map.

        Without ``degree``, elimination finds the whole ideal, which is feasible in about ten variables. With it,
        multigraded implicitisation (Cummings and Hollering 2023) reaches hundreds of variables. Each generator is then
        checked by exact substitution. That none is missing or redundant rests on random points modulo a prime of 62
        bits, for which the chance of an error is negligible.

        Parameters
        ----------
        coordinates : sequence of sympy expressions
            The rational functions. Every symbol in them is a parameter.
        variables : sequence of sympy.Symbol
            A variable for each coordinate of the image.
        degree : int, optional
            The highest degree of the generators to find. The map must then have rational coefficients.
        budget : float, default 60
            Seconds of CPU time for this call, and for each operation on the result.

        Returns
        -------
        Ideal
            The prime ideal of the image. With ``degree``, the ideal that its members of at most that degree generate,
            which may be smaller: see :attr:`complete_up_to`. The generators of each degree are then linearly
            independent modulo the multiples of the lower ones.

        Examples
        --------
        >>> from sympy.abc import s, t, w, x, y, z
        >>> Ideal.from_parametrisation([(1 - t**2) / (1 + t**2), 2 * t / (1 + t**2)], (x, y)).generators
        (x**2 + y**2 - 1,)
        >>> quartic = Ideal.from_parametrisation([s**4, s**3 * t, s * t**3, t**4], (w, x, y, z), degree=3)
        >>> quartic.generator_counts, quartic.complete_up_to
        ({2: 1, 3: 3}, 3)
        """
        expressions, names = as_map(coordinates, variables)
        with limit(budget):
            if degree is None:
                return cls._over_rationals(implicitised(expressions, names), budget)
            from .implicit.generators import generators_up_to

            degree = as_count(degree, 1, "degree")
            return cls._of(FlintIdeal(generators_up_to(expressions, degree), len(names)), names, budget, degree)

    @classmethod
    def _over_rationals(cls, equations: Equations, budget: float) -> "Ideal":
        if equations.constants:
            raise ValueError("The image needs irrational coefficients, and an Ideal is over Q. Use an AlgebraicSet.")
        return cls._of(equations.ideal, equations.variables, budget)

    @property
    def variables(self) -> Variables:
        """The tuple of the ring's variables, in the order of the coordinates.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([y - 1], (y, x)).variables
        (y, x)
        """
        return self._variables

    @property
    def generators(self) -> tuple[sp.Expr, ...]:
        """The tuple of the generators as they were given, expanded and without zeros.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x * (y + 1), 0]).generators
        (x*y + x,)
        """
        return self._generators

    @cached_property
    def _generators(self) -> tuple[sp.Expr, ...]:
        return tuple(to_sympy(f, self._variables) for f in self._ideal.generators)

    @property
    def generator_counts(self) -> dict[int, int]:
        """A dict from each total degree to the number of :attr:`generators` that have it.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2, x * y, y**3]).generator_counts
        {2: 2, 3: 1}
        """
        return dict(sorted(Counter(int(f.total_degree()) for f in self._ideal.generators).items()))

    @property
    def complete_up_to(self) -> int | None:
        """The ``degree`` that :meth:`from_parametrisation` was given, or None for any other ideal.

        The ideal holds every equation of the image up to this degree, and may lack higher ones. Its dimension, degree
        and primes are those of the generators that were found, so they need not be the image's.

        Examples
        --------
        >>> from sympy.abc import t, x, y
        >>> low = Ideal.from_parametrisation([t**2, t**3], (x, y), degree=2)
        >>> low.generators, low.complete_up_to
        ((), 2)
        """
        return self._complete_up_to

    @property
    def dimension(self) -> int:
        """The dimension of the set of complex zeros, and −1 when there are none.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x * y]).dimension, Ideal([x, x - 1]).dimension
        (1, -1)
        """
        with self._limit():
            return self._ideal.dimension

    @property
    def degree(self) -> int:
        """The number of complex zeros, with multiplicity, on a generic affine subspace of complementary dimension.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([y - x**3]).degree
        3
        """
        with self._limit():
            return self._ideal.series.degree

    def hilbert_function(self, degree: int, *, budget: float | None = None) -> int:
        """Return the value of the affine Hilbert function at a degree.

        Parameters
        ----------
        degree : int
            The bound on the total degree, at least 0.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        int
            The dimension of the space of polynomials of at most this degree, modulo the ideal.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> [Ideal([x**2 + y**2 - 1]).hilbert_function(degree) for degree in range(4)]
        [1, 3, 5, 7]
        """
        degree = as_count(degree, 0, "degree")
        with self._limit(budget):
            return self._ideal.series.up_to(degree)

    def groebner_basis(
        self, order: Literal["grevlex", "lex"] = "grevlex", *, budget: float | None = None
    ) -> tuple[sp.Expr, ...]:
        """Return the reduced Gröbner basis.

        Parameters
        ----------
        order : {"grevlex", "lex"}, default "grevlex"
            The monomial order, in which the first variable is the largest.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        tuple of sympy expressions
            Monic polynomials by falling leading monomial, as sympy writes them.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2 + y**2 - 1, x - y]).groebner_basis("lex")
        (x - y, y**2 - 1/2)
        """
        if order not in ("grevlex", "lex"):
            raise ValueError(f'order must be "grevlex" or "lex", not {order!r}.')
        with self._limit(budget):
            basis = self._ideal.basis
            if order == "lex":
                basis = converted(basis, tuple((variable,) for variable in range(self._ideal.count)))
            monic = [f / f[lead] for f, lead in zip(basis.polynomials, basis.leads, strict=True)]
            return tuple(to_sympy(f, self._variables) for f in reversed(monic))

    def normal_form(self, polynomial: Any, *, budget: float | None = None) -> sp.Expr:
        """Return the remainder of a polynomial on division by the grevlex Gröbner basis.

        Parameters
        ----------
        polynomial : sympy expression or Poly
            A polynomial over Q in the ideal's variables.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        sympy expression
            The remainder, which is zero exactly for the members of the ideal.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2 + y**2 - 1]).normal_form(x**3)
        -x*y**2 + x
        """
        with self._limit(budget):
            return to_sympy(self._ideal.basis.normal_form(self._read(polynomial)), self._variables)

    def intersection(self, other: "Ideal", *, budget: float | None = None) -> "Ideal":
        """Return the intersection with another ideal, as ``self & other`` does.

        Parameters
        ----------
        other : Ideal
            An ideal in the same variables.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Ideal
            The polynomials in both ideals. Its zeros are the union of theirs.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> (Ideal([x, y]) & Ideal([x - y])).generators
        (x - y,)
        """
        with self._limit(budget):
            return self._like(self._ideal.intersection(self._operand(other)))

    def quotient(self, other: "Ideal | sp.Expr", *, budget: float | None = None) -> "Ideal":
        """Return the ideal quotient by another ideal or a polynomial.

        Parameters
        ----------
        other : Ideal or sympy expression
            An ideal in the same variables, or one polynomial.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Ideal
            The polynomials f for which f·``other`` lies in this ideal.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2 * y]).quotient(x).generators
        (x*y,)
        """
        with self._limit(budget):
            return self._meet([self._ideal.quotient(f) for f in self._divisors(other)])

    def saturation(self, other: "Ideal | sp.Expr", *, budget: float | None = None) -> "Ideal":
        """Return the saturation by another ideal or a polynomial, which drops the components on which that vanishes.

        Parameters
        ----------
        other : Ideal or sympy expression
            An ideal in the same variables, or one polynomial.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Ideal
            The polynomials f for which ``f·otherᵏ`` lies in this ideal for some k.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2 * y]).saturation(x).generators
        (y,)
        """
        with self._limit(budget):
            return self._meet([self._ideal.saturation(f) for f in self._divisors(other)])

    def eliminate(self, variables: Iterable[sp.Symbol], *, budget: float | None = None) -> "Ideal":
        """Return the elimination ideal, which describes the projection of the zeros along some variables.

        Parameters
        ----------
        variables : sequence of sympy.Symbol
            The variables to eliminate. At least one other must remain.
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Ideal
            The members that are free of these variables, as an ideal in the others.

        Examples
        --------
        >>> from sympy.abc import x, y, z
        >>> Ideal([x - z**2, y - z**3]).eliminate([z])
        Ideal([x**3 - y**2], variables=(x, y))
        """
        gone = names_of(as_variables(variables))
        kept = [position for position, name in enumerate(self._names) if name not in gone]
        if not kept or not set(gone) <= set(self._names):
            raise ValueError(f"Eliminate some, but not all, of the variables {self._variables}; got {gone}.")
        with self._limit(budget):
            names = tuple(self._variables[position] for position in kept)
            return self._of(self._ideal.eliminated(kept), names, self._budget)

    def image(
        self, coordinates: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float | None = None
    ) -> "Ideal":
        """Return the ideal of the image of the complex zeros under a rational map, away from the map's poles.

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
        Ideal
            An ideal in the new variables, whose zeros are the closure of the image.

        Examples
        --------
        >>> from sympy.abc import u, v, x, y
        >>> Ideal([x + y - 1]).image([1 / x, 1 / y], (u, v)).generators
        (u*v - u - v,)
        """
        with self._limit(budget):
            closure = image(Equations(self._variables, self._ideal), *as_map(coordinates, variables))
            return self._over_rationals(closure, self._budget)

    def minimal_primes(self, *, budget: float | None = None) -> tuple["Ideal", ...]:
        """Return the smallest prime ideals of Q[variables] that contain the ideal.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        tuple of Ideal
            One prime for each irreducible component of the zeros over Q, by falling dimension.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> [prime.generators for prime in Ideal([y * (x**2 - 2 * y**2), x**2 - 2]).minimal_primes()]
        [(y + 1, x**2 - 2), (y - 1, x**2 - 2), (y, x**2 - 2)]
        """
        with self._limit(budget):
            return tuple(map(self._like, self._primes))

    def radical(self, *, budget: float | None = None) -> "Ideal":
        """Return the radical: the polynomials that have a power in the ideal.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        Ideal
            All polynomials over Q that vanish on the complex zeros.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2, x * y]).radical().generators
        (x,)
        """
        with self._limit(budget):
            return self._meet(self._primes)

    def roots(self, *, budget: float | None = None) -> "NDArray[np.complex128]":
        """Return all the complex zeros, if they are finitely many.

        Each root is rounded from a proved enclosure, and the list is proved complete. Square systems with simple roots
        are solved by homotopy continuation, and all others by Gröbner bases.

        Parameters
        ----------
        budget : float, optional
            Seconds of CPU time for this call, in place of the object's own budget.

        Returns
        -------
        ndarray of complex, shape (roots, variables)
            Each root once, the real ones first. A real coordinate has an imaginary part of exactly 0.

        Raises
        ------
        ValueError
            If there are infinitely many zeros.
        OverflowError
            If a root is too large for a float.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> Ideal([x**2 + 1, (y - 2) ** 2]).roots().tolist()
        [[-1j, (2+0j)], [1j, (2+0j)]]
        """
        import numpy as np

        from .numerical.roots import certified_roots

        with self._limit(budget):
            zeros = certified_roots(self._ideal) or self._roots_of_primes()
        zeros.sort(key=lambda zero: (any(z.imag for z in zero), [(z.real, z.imag) for z in zero]))
        roots = np.array(zeros, dtype=complex).reshape(-1, len(self._variables))
        if not np.isfinite(roots).all():
            raise OverflowError("A root is too large for a float. AlgebraicSet.points() gives the real ones exactly.")
        return roots

    def export(self, format: display.Format) -> str:
        r"""Return the generators as LaTeX, or as a script for another algebra system.

        Parameters
        ----------
        format : {"latex", "singular", "macaulay2"}
            LaTeX is for math mode. A script defines the ring ``R`` and the ideal ``I``.

        Returns
        -------
        str
            The text. A script replaces a name that is more than a letter and digits, and gives it in a comment.

        Examples
        --------
        >>> from sympy.abc import x, y
        >>> print(Ideal([x**2, x * y]).export("latex"))
        \left\langle x^{2}, x y \right\rangle
        """
        check_format(format)
        note = self._truncation(f"{COMMENTS[format]} {{}}\n")
        if format == "latex":
            listed = ", ".join(Formula.of(f, self._variables).latex() for f in self.generators)
            return rf"{note}\left\langle {listed or 0} \right\rangle"
        return note + display.script(Equations(self._variables, self._ideal), format)

    def _truncation(self, template: str) -> str:
        """Return the template, filled with a sentence that says how far the ideal is complete; or nothing."""
        if self._complete_up_to is None:
            return ""
        counts = ", ".join(f"{count:,} of degree {degree}" for degree, count in self.generator_counts.items())
        return template.format(
            f"Complete up to degree {self._complete_up_to} (generators: {counts or 'none'}). "
            "The image may have further equations of higher degree."
        )

    def _roots_of_primes(self) -> list[list[complex]]:
        if self.dimension > 0:
            raise ValueError(
                f"The zeros have dimension {self.dimension}, and so are infinitely many. See minimal_primes()."
            )
        return [zero for model in self._models for zero in complex_zeros(model)]

    @cached_property
    def _models(self) -> list[BirationalModel]:
        return minimal_primes(self._ideal)

    @property
    def _primes(self) -> list[FlintIdeal]:
        return [model.prime for model in self._models]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._ideal, self._variables, self._budget, self._complete_up_to)

    def __contains__(self, polynomial: Any) -> bool:
        with self._limit():
            return self._read(polynomial) in self._ideal

    def __le__(self, other: "Ideal") -> bool:
        with self._limit():
            return self._ideal <= self._operand(other)

    def __lt__(self, other: "Ideal") -> bool:
        with self._limit():
            return self <= other and self != other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ideal):
            return NotImplemented
        with self._limit():
            same_ring = set(self._names) == set(other._names)
            return same_ring and self._ideal.polynomials == self._operand(other).polynomials

    def __hash__(self) -> int:
        with self._limit():
            return hash((frozenset(self._names), self._ideal.series))

    def __add__(self, other: "Ideal") -> "Ideal":
        generators = distinct([*self._ideal.generators, *self._operand(other).generators])
        return self._like(FlintIdeal(generators, self._ideal.count))

    def __mul__(self, other: "Ideal") -> "Ideal":
        products = distinct(f * g for g in self._operand(other).generators for f in self._ideal.generators)
        return self._like(FlintIdeal(products, self._ideal.count))

    def __and__(self, other: "Ideal") -> "Ideal":
        return self.intersection(other)

    def __repr__(self) -> str:
        code = printing.call("Ideal", self.generators, self._variables)
        return code + self._truncation("  # {}") if code else str(self)

    def __str__(self) -> str:
        return display.text("Ideal", self.generators, self._variables) + self._truncation("  # {}")

    def _repr_html_(self) -> str:
        heading = display.heading("Ideal", self._variables)
        generators = display.bullets(self.generators or [sp.S.Zero], self._variables)
        return display.inert(f"{heading}, generated by{generators}{self._truncation('<p>{}</p>')}")

    @cached_property
    def _names(self) -> Variables:
        return names_of(self._variables)

    def _limit(self, budget: float | None = None) -> AbstractContextManager[None]:
        return limit(budget, self._budget)

    def _like(self, ideal: FlintIdeal) -> "Ideal":
        return self._of(ideal, self._variables, self._budget)

    def _meet(self, ideals: list[FlintIdeal]) -> "Ideal":
        return self._like(intersection(ideals, self._ideal.count).reduced())

    def _read(self, polynomial: Any) -> Polynomial:
        return to_flint([as_expression(polynomial)], self._variables)[0]

    def _divisors(self, other: "Ideal | sp.Expr") -> list[Polynomial]:
        return self._operand(other).generators if isinstance(other, Ideal) else distinct([self._read(other)])

    def _operand(self, other: "Ideal") -> FlintIdeal:
        """The other ideal, with its variables in the order of this one."""
        if not isinstance(other, Ideal):
            raise TypeError(f"Expected an Ideal, not the {type(other).__name__} {other!r}.")
        if other._names == self._names:
            return other._ideal
        if set(other._names) != set(self._names):
            raise ValueError(
                f"The ideals have different variables, {self._variables} and {other._variables}. "
                "Pass the same variables= to both."
            )
        return other._ideal.widened(self._ideal.count, [self._names.index(name) for name in other._names])
