"""An ideal seen over the field Q(u) of its free variables, where it has finitely many zeros."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product

from flint import fmpq

from ..arithmetic import (
    Monomial,
    Point,
    Polynomial,
    coefficients,
    degrees,
    distinct,
    factors,
    moved,
    primitive,
    restricted,
    ring,
    substituted,
    support,
)
from ..groebner.basis import GroebnerBasis, converted, eliminants
from ..groebner.flint_ideal import FlintIdeal
from ..groebner.monomials import hilbert_series, hitting_sets, minimal, unit
from ..groebner.order import graded_order
from .zero_dimensional import minimal_polynomial


class CoordinateProjection:
    """The projection of an ideal's zeros onto the ``free`` coordinates (Gianni, Trager, Zacharias 1988).

    ``degree`` counts the points of a generic fibre, with multiplicity. It is 0 when that fibre is empty or infinite.
    """

    def __init__(self, ideal: FlintIdeal, free: tuple[int, ...] | None = None) -> None:
        self.ideal = ideal
        self.free = free_variables(ideal) if free is None else free
        self._bound = tuple(variable for variable in range(ideal.count) if variable not in self.free)
        # When no leading monomial has a free variable, the quotient ring is a free module, and the basis will do.
        self._is_finite = not any(lead[variable] for lead in ideal.basis.leads for variable in self.free)
        self._basis = ideal.basis if self._is_finite else converted(ideal.basis, (self._bound, self.free))
        self._leads = [tuple(lead[variable] for variable in self._bound) for lead in self._basis.leads]
        fibre = hilbert_series(self._leads, len(self._bound))
        self.degree = fibre.degree if fibre.dimension == 0 else 0

    @cached_property
    def _corners(self) -> list[tuple[Polynomial, Monomial]]:
        """A minimal basis over Q(u), with its leading monomials."""
        return [(self._basis.polynomials[self._leads.index(lead)], lead) for lead in minimal(self._leads)]

    @cached_property
    def denominators(self) -> list[Polynomial]:
        """Irreducible polynomials in the free variables. A component that is not dominant lies on one of them."""
        if self._is_finite:
            return []
        leading = distinct(coefficients(f, self._bound)[lead] for f, lead in self._corners)
        return sorted(distinct(h for f in leading for h in factors(f)), key=lambda h: (h.total_degree(), len(h)))

    def contraction(self) -> FlintIdeal:
        """The ideal of the components that project dominantly."""
        ideal = self.ideal
        for denominator in self.denominators:
            ideal = ideal.saturation(denominator)
        return ideal

    def forms(self) -> Iterator[tuple[Polynomial, Point | None]]:
        """Linear forms whose eliminants are likely to factor, or with a base point that proves them irreducible.

        Eliminants are dear, the more so the more variables the form has. So forms are tried on a random fibre first:
        each variable needed to generate it, and then sums that grow by the variables that raise the degree.
        """
        variables, rng = ring(self.ideal.count).gens(), random.Random(0)
        for reach in count(1):
            base = tuple(fmpq(rng.randint(10, 100 * reach)) for _ in self.free)
            if (fibre := self.fibre(base)) is None:
                continue
            best, reached = variables[0] * 0, 0
            if not self.generating:
                # Any form separates a fibre of one point.
                yield best, base
            for grows, x in product((False, True), reversed(self.generating)):
                form = best + rng.randint(1, reach**2) * x if grows else x
                equation = minimal_polynomial(fibre, form)
                if factors(equation) != [equation]:
                    yield form, None
                elif equation.total_degree() == self.degree:
                    yield form, base
                if (degree := equation.total_degree()) > reached:
                    best, reached = form, degree

    @cached_property
    def generating(self) -> list[Polynomial]:
        """The variables that are needed to generate the quotient ring over Q(u)."""
        variables, size = ring(self.ideal.count).gens(), len(self._bound)
        return [variables[v] for index, v in enumerate(self._bound) if unit(index, size) not in self._leads]

    def fibre(self, base: Point) -> FlintIdeal | None:
        """The zeros over a point, unless a denominator vanishes there. The basis over Q(u) then stays a basis."""
        if not self.free:
            return self.ideal
        values = list(zip(self.free, base, strict=True))
        if not all(substituted(h, values) for h in self.denominators):
            return None
        pins = [ring(self.ideal.count).gen(variable) - value for variable, value in values]
        polynomials = [*pins, *(substituted(f, values) for f, _ in self._corners)]
        return FlintIdeal.of_basis(GroebnerBasis.of(graded_order(self.ideal.count), polynomials))

    def eliminant(self, form: Polynomial) -> Polynomial:
        """The minimal polynomial F(u, t) of the form over Q(u), for an ideal that is its own contraction."""
        if len(self.ideal.nonlinear) == 1:
            # A hypersurface in a flat is its own model.
            (f,), kept = self.ideal.nonlinear, [*self.free, *support(form)]
            if form in ring(self.ideal.count).gens() and set(support(f)) <= set(kept):
                return primitive(restricted(f, kept))
        if not self.free:
            return minimal_polynomial(self.ideal, form)
        # With t as the first variable, t − form joins the graded basis as it is.
        wider = self.ideal.count + 1
        *polynomials, value = (moved(f, wider, range(1, wider)) for f in (*self.ideal.polynomials, form))
        graph = GroebnerBasis.of(graded_order(wider), [*polynomials, ring(wider).gen(0) - value])
        return primitive(next(eliminants(graph, [*(variable + 1 for variable in self.free), 0])))


@dataclass(frozen=True, eq=False)
class BirationalModel:
    """A prime ideal with a birational map x ↦ (x[free], form(x)) from its zeros onto the hypersurface ``equation``.

    That equation can be huge. An irreducible fibre over the point ``base`` proves the ideal prime without it.
    """

    prime: FlintIdeal
    free: tuple[int, ...]
    form: Polynomial
    known_equation: Polynomial | None = None
    base: Point | None = None

    @cached_property
    def projection(self) -> CoordinateProjection:
        return CoordinateProjection(self.prime, self.free)

    @cached_property
    def equation(self) -> Polynomial:
        return self.projection.eliminant(self.form) if self.known_equation is None else self.known_equation

    def fibre_equation(self, base: Point) -> Polynomial | None:
        """The minimal polynomial of the form over a point, if that has the degree that it has in general."""
        if (fibre := self.projection.fibre(base)) is None:
            return None
        equation = minimal_polynomial(fibre, self.form)
        return equation if equation.total_degree() == self.projection.degree else None


def free_variables(ideal: FlintIdeal) -> tuple[int, ...]:
    """As many variables as the dimension, with no relation among them."""
    supports = [frozenset(variable for variable, power in enumerate(lead) if power) for lead in ideal.basis.leads]
    if len(ideal.nonlinear) == 1:
        # Any variable of a single equation may be solved for, and the lowest degree gives the smallest fibre.
        (f,) = ideal.nonlinear
        supports[-1] = frozenset([min(support(f), key=degrees(f).__getitem__)])
    bound = next(hitting_sets(supports, ideal.count - ideal.dimension))
    return tuple(variable for variable in range(ideal.count) if variable not in bound)


def pulled_back(f: Polynomial, free: tuple[int, ...], form: Polynomial, ideal: FlintIdeal) -> Polynomial:
    """The normal form of f(x[free], form(x)). Horner's rule reduces as it goes, so that no power is expanded."""
    by_power = coefficients(f, [len(free)])
    value = form * 0
    for power in range(degrees(f)[-1], -1, -1):
        coefficient = moved(by_power.get((power,), f * 0), ideal.count, free)
        value = ideal.basis.product(value, form) + ideal.basis.normal_form(coefficient)
    return value
