"""Ideals of polynomials over Q, with sympy objects going in and out."""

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
from .typeset import Formula

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Ideal:
    """The ideal that polynomials with rational coefficients generate in Q[``variables``]. It is immutable.

    Each operation may take ``budget`` seconds, and then raises :class:`BudgetExceeded`. Derived ideals inherit that
    budget, and a method's own ``budget`` replaces it for one call.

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
        with reading(budget):
            self._ideal = FlintIdeal(to_flint(expressions, self._variables), len(self._variables))

    @classmethod
    def _of(cls, ideal: FlintIdeal, variables: Variables, budget: float) -> "Ideal":
        made = cls.__new__(cls)
        made._ideal, made._variables, made._budget = ideal, variables, as_seconds(budget)
        return made

    @classmethod
    def from_points(
        cls, points: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float = DEFAULT_SECONDS
    ) -> "Ideal":
        """All polynomials that vanish on finitely many rational points.

        >>> from sympy.abc import x, y
        >>> Ideal.from_points([(0, 0), (1, 2)], (x, y)).generators
        (2*x - y, y**2 - 2*y)
        """
        names = as_variables(variables)
        with limit(budget):
            return cls._of(ideal_of_points([as_point(p, len(names)) for p in points], len(names)), names, budget)

    @classmethod
    def from_parametrisation(
        cls, coordinates: Iterable[Any], variables: Iterable[sp.Symbol], *, budget: float = DEFAULT_SECONDS
    ) -> "Ideal":
        """All polynomials that vanish on the image of a rational map. Every symbol in it is a parameter.

        >>> from sympy.abc import t, x, y
        >>> Ideal.from_parametrisation([(1 - t**2) / (1 + t**2), 2 * t / (1 + t**2)], (x, y)).generators
        (x**2 + y**2 - 1,)
        """
        with limit(budget):
            return cls._over_rationals(implicitised(*as_map(coordinates, variables)), budget)

    @classmethod
    def _over_rationals(cls, equations: Equations, budget: float) -> "Ideal":
        if equations.constants:
            raise ValueError("The image needs irrational coefficients, and an Ideal is over Q. Use an AlgebraicSet.")
        return cls._of(equations.ideal, equations.variables, budget)

    @property
    def variables(self) -> Variables:
        return self._variables

    @property
    def generators(self) -> tuple[sp.Expr, ...]:
        """The generators as they were given, expanded and without zeros."""
        return self._generators

    @cached_property
    def _generators(self) -> tuple[sp.Expr, ...]:
        return tuple(to_sympy(f, self._variables) for f in self._ideal.generators)

    @property
    def dimension(self) -> int:
        """The dimension of the complex zeros, and −1 when there are none."""
        with self._limit():
            return self._ideal.dimension

    @property
    def degree(self) -> int:
        """The number of complex zeros, with multiplicity, on a generic affine subspace of complementary dimension."""
        with self._limit():
            return self._ideal.series.degree

    def hilbert_function(self, degree: int, *, budget: float | None = None) -> int:
        """The dimension of the polynomials of at most this degree, modulo the ideal.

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
        """The reduced Gröbner basis: monic, and descending by leading monomial, as sympy writes it.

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
        """The remainder on division by the grevlex basis. It is zero exactly for the members.

        >>> from sympy.abc import x, y
        >>> Ideal([x**2 + y**2 - 1]).normal_form(x**3)
        -x*y**2 + x
        """
        with self._limit(budget):
            return to_sympy(self._ideal.basis.normal_form(self._read(polynomial)), self._variables)

    def intersection(self, other: "Ideal", *, budget: float | None = None) -> "Ideal":
        """The polynomials in both ideals; also ``self & other``.

        >>> from sympy.abc import x, y
        >>> (Ideal([x, y]) & Ideal([x - y])).generators
        (x - y,)
        """
        with self._limit(budget):
            return self._like(self._ideal.intersection(self._operand(other)))

    def quotient(self, other: "Ideal | sp.Expr", *, budget: float | None = None) -> "Ideal":
        """The polynomials f with f·``other`` inside the ideal, for an ideal or one polynomial.

        >>> from sympy.abc import x, y
        >>> Ideal([x**2 * y]).quotient(x).generators
        (x*y,)
        """
        with self._limit(budget):
            return self._meet([self._ideal.quotient(f) for f in self._divisors(other)])

    def saturation(self, other: "Ideal | sp.Expr", *, budget: float | None = None) -> "Ideal":
        """The polynomials f with f·``other``ᵏ inside the ideal for some k: it drops the components within ``other``.

        >>> from sympy.abc import x, y
        >>> Ideal([x**2 * y]).saturation(x).generators
        (y,)
        """
        with self._limit(budget):
            return self._meet([self._ideal.saturation(f) for f in self._divisors(other)])

    def eliminate(self, variables: Iterable[sp.Symbol], *, budget: float | None = None) -> "Ideal":
        """The members without these variables, as an ideal in the others.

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
        """The ideal in new ``variables`` of the image of the zeros under a rational map, away from the map's poles.

        >>> from sympy.abc import u, v, x, y
        >>> Ideal([x + y - 1]).image([1 / x, 1 / y], (u, v)).generators
        (u*v - u - v,)
        """
        with self._limit(budget):
            closure = image(Equations(self._variables, self._ideal), *as_map(coordinates, variables))
            return self._over_rationals(closure, self._budget)

    def minimal_primes(self, *, budget: float | None = None) -> tuple["Ideal", ...]:
        """The smallest prime ideals of Q[variables] that contain the ideal, by falling dimension.

        >>> from sympy.abc import x, y
        >>> [prime.generators for prime in Ideal([y * (x**2 - 2 * y**2), x**2 - 2]).minimal_primes()]
        [(y + 1, x**2 - 2), (y - 1, x**2 - 2), (y, x**2 - 2)]
        """
        with self._limit(budget):
            return tuple(map(self._like, self._primes))

    def radical(self, *, budget: float | None = None) -> "Ideal":
        """The polynomials with a power in the ideal: all that vanish on its complex zeros.

        >>> from sympy.abc import x, y
        >>> Ideal([x**2, x * y]).radical().generators
        (x,)
        """
        with self._limit(budget):
            return self._meet(self._primes)

    def roots(self, *, budget: float | None = None) -> "NDArray[np.complex128]":
        """The (roots, variables) complex zeros, if they are finitely many: each once, and the real ones first.

        Each is rounded from a certified enclosure, and a real coordinate has no imaginary part.

        >>> from sympy.abc import x, y
        >>> Ideal([x**2 + 1, (y - 2) ** 2]).roots().tolist()
        [[-1j, (2+0j)], [1j, (2+0j)]]
        """
        import numpy as np

        with self._limit(budget):
            if self.dimension > 0:
                raise ValueError(
                    f"The zeros have dimension {self.dimension}, and so are infinitely many. See minimal_primes()."
                )
            zeros = [zero for model in self._models for zero in complex_zeros(model)]
        zeros.sort(key=lambda zero: (any(z.imag for z in zero), [(z.real, z.imag) for z in zero]))
        roots = np.array(zeros, dtype=complex).reshape(-1, len(self._variables))
        if not np.isfinite(roots).all():
            raise OverflowError("A root is too large for a float. AlgebraicSet.points() gives the real ones exactly.")
        return roots

    def export(self, format: display.Format) -> str:
        r"""The generators as "latex" for math mode, or as a "singular" or "macaulay2" script that defines ``I``.

        >>> from sympy.abc import x, y
        >>> print(Ideal([x**2, x * y]).export("latex"))
        \left\langle x^{2}, x y \right\rangle
        """
        if format == "latex":
            listed = ", ".join(Formula.of(f, self._variables).latex() for f in self.generators)
            return rf"\left\langle {listed or 0} \right\rangle"
        return display.script(Equations(self._variables, self._ideal), format)

    @cached_property
    def _models(self) -> list[BirationalModel]:
        return minimal_primes(self._ideal)

    @property
    def _primes(self) -> list[FlintIdeal]:
        return [model.prime for model in self._models]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._ideal, self._variables, self._budget)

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
        return printing.call("Ideal", self.generators, self._variables) or str(self)

    def __str__(self) -> str:
        return display.text("Ideal", self.generators, self._variables)

    def _repr_html_(self) -> str:
        generators = display.bullets(self.generators or [sp.S.Zero], self._variables)
        return display.inert(f"{display.heading('Ideal', self._variables)}, generated by{generators}")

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
