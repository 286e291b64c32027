"""Equations with real algebraic coefficients. Each such number is one more variable, so all arithmetic is over Q."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_poly

from ..arithmetic import Polynomial, coefficients, distinct, restricted, support, univariate
from ..groebner.basis import GroebnerBasis, converted
from ..groebner.flint_ideal import FlintIdeal, intersection
from ..precision import working_precision
from ..symbolic import Variables, as_system, fresh, to_flint, to_rational, to_sympy
from .numbers import NotReal, algebraic_numbers, as_real_root
from .radicals import to_number
from .roots import RealRoot, evaluated_at, precisions, real_roots, relations, value_at


@dataclasses.dataclass(frozen=True, eq=False)
class Equations:
    """The generators of ``ideal`` are polynomials in the ``variables`` and then the ``constants``.

    ``given`` has the numbers as the user wrote them. ``known_field`` has the relations among the first constants.
    """

    variables: Variables
    ideal: FlintIdeal
    constants: tuple[RealRoot, ...] = ()
    given: Mapping[RealRoot, sp.Expr] = dataclasses.field(default_factory=dict)
    known_field: FlintIdeal | None = None

    @classmethod
    def read(cls, generators: Iterable[Any], variables: Iterable[sp.Symbol] | None) -> "Equations":
        expressions, names = as_system(generators, variables)
        try:
            numbers = algebraic_numbers(sp.Tuple(*expressions))
            roots = {number: (number, root) for number, root in numbers.items()}
        except NotReal:
            expressions, roots = _with_whole_coefficients(expressions)
        ideal = FlintIdeal(to_flint(expressions, [*names, *roots]), len(names) + len(roots))
        given = {root: number for number, root in roots.values()}
        return cls(names, ideal, tuple(root for _, root in roots.values()), given).over(tuple(given))

    def __reduce__(self) -> tuple[Any, ...]:
        return Equations, (self.variables, self.ideal, self.constants, self.given, self.known_field)

    def expression(self, f: Polynomial) -> sp.Expr:
        """A polynomial in sympy. A coefficient that is not in the user's numbers is written as one number."""
        size = len(self.variables)
        if all(variable < size or self.constants[variable - size] in self.given for variable in support(f)):
            return to_sympy(f, (*self.variables, *(self.given.get(root, sp.Dummy()) for root in self.constants)))
        parts = coefficients(f, range(size)).items()
        products = ((sp.Mul(*map(sp.Pow, self.variables, m)), self._number(c)) for m, c in parts)
        return sp.Add(*(monomial * term for monomial, value in products for term in sp.Add.make_args(value)))

    def _number(self, f: Polynomial) -> sp.Expr:
        """A multiple of one constant stays one, so that a point's equation is x − c for its coordinate c."""
        scale = f.leading_coefficient() if len(f) == f.total_degree() == 1 else fmpq(1)
        return to_rational(scale) * to_number(self.value(f / scale), self.given)

    def value(self, f: Polynomial) -> RealRoot:
        """That of a polynomial in the constants alone."""
        if f.is_constant():
            return real_roots(fmpq_poly([0, 1]) - univariate(f))[0]
        return evaluated_at(restricted(f, self.positions), self.constants)

    @cached_property
    def numbers(self) -> list[sp.Expr]:
        return [to_number(constant, self.given) for constant in self.constants]

    @property
    def positions(self) -> tuple[int, ...]:
        """Where the constants are among the ideal's variables."""
        return tuple(range(len(self.variables), self.ideal.count))

    @property
    def symbols(self) -> Variables:
        """The variables, and a symbol for each constant."""
        return (*self.variables, *(fresh(f"c{index}", self.variables) for index in range(len(self.constants))))

    @cached_property
    def field(self) -> FlintIdeal:
        """The relations among the constants."""
        if not self.constants:
            return FlintIdeal([], self.ideal.count)
        return relations(self.constants, self.known_field).widened(self.ideal.count, self.positions)

    @cached_property
    def lifted(self) -> FlintIdeal:
        """An ideal over Q whose quotient ring is that of the equations over the field of their constants."""
        if not self.constants:
            return self.ideal
        return FlintIdeal([*self.ideal.generators, *self.field.generators], self.ideal.count)

    @cached_property
    def basis(self) -> GroebnerBasis:
        """The reduced basis over the field of the constants, together with that of their relations."""
        if not self.constants:
            return self.ideal.basis
        return converted(self.lifted.basis, (tuple(range(len(self.variables))), self.positions))

    def having(self, generators: Iterable[Polynomial]) -> "Equations":
        return dataclasses.replace(self, ideal=FlintIdeal(generators, self.ideal.count))

    def reduced(self) -> "Equations":
        """The same ideal by its reduced basis, without constants if it can be written so."""
        size, basis = len(self.variables), self.basis
        kept = [
            (f, lead)
            for f, lead in zip(basis.polynomials, basis.leads, strict=True)
            if any(lead[:size]) or not any(lead)
        ]
        generators = [f / f[lead] if any(f.degrees()[size:]) else f for f, lead in kept]
        if any(any(f.degrees()[size:]) for f in generators):
            return self.having(generators)
        rational = FlintIdeal(generators, self.ideal.count).widened(len(self.variables))
        return Equations(self.variables, rational, (), self.given)

    def over(self, constants: tuple[RealRoot, ...]) -> "Equations":
        """The same equations with more constants."""
        if constants == self.constants:
            return self
        size = len(self.variables)
        positions = [*range(size), *(size + constants.index(constant) for constant in self.constants)]
        return Equations(self.variables, self.ideal.widened(size + len(constants), positions), constants, self.given)

    def implies(self, other: "Equations") -> bool:
        """Whether the other equations lie in the ideal of these."""
        if self.point is not None and other.misses(self.point):
            return False
        mine, theirs = aligned([self, other])
        return theirs.ideal <= mine.lifted

    def misses(self, point: Sequence[RealRoot]) -> bool:
        """True proves that the point is no zero. Enclosures show that without any relation among the numbers."""
        with working_precision(next(precisions())):
            return not all(value_at(f, (*point, *self.constants)).contains(0) for f in self.ideal.generators)

    @cached_property
    def point(self) -> tuple[RealRoot, ...] | None:
        """The one zero, if each generator gives one variable's value, as those of a component do."""
        size, values = len(self.variables), {}
        for f in self.ideal.generators:
            used = [variable for variable in support(f) if variable < size]
            if len(used) != 1 or not (slope := f.derivative(used[0])).is_constant():
                return None
            values[used[0]] = f.context().gen(used[0]) - f / slope
        if not len(values) == len(self.ideal.generators) == size:
            return None
        return tuple(self.value(values[variable]) for variable in range(size))

    def __and__(self, other: "Equations") -> "Equations":
        mine, theirs = aligned([self, other])
        return mine.having(distinct([*mine.ideal.generators, *theirs.ideal.generators]))

    def __or__(self, other: "Equations") -> "Equations":
        mine, theirs = aligned([self, other])
        left, right = mine.ideal.generators, theirs.ideal.generators
        shared = [f for f in left if f in right]
        left, right = ([f for f in side if f not in shared] for side in (left, right))
        return mine.having([*shared, *distinct(f * g for f in left for g in right)])


def aligned(systems: Sequence[Equations]) -> list[Equations]:
    """The systems over their common constants."""
    constants = tuple(dict.fromkeys(constant for system in systems for constant in system.constants))
    given = {root: number for system in reversed(systems) for root, number in system.given.items()}
    # The first system's constants come first, so what it knows of them holds for all.
    known = systems[0].known_field
    return [
        system
        if (system.constants, system.given) == (constants, given)
        else dataclasses.replace(system.over(constants), given=given, known_field=known)
        for system in systems
    ]


def _with_whole_coefficients(
    expressions: Sequence[sp.Expr],
) -> tuple[list[sp.Expr], dict[sp.Expr, tuple[sp.Expr, RealRoot]]]:
    """A symbol for each whole coefficient. One may be real though its parts are not, as in Cardano's formula."""
    roots, rewritten = {}, []
    for expression in expressions:
        by_monomial = defaultdict(list)
        for term in sp.Add.make_args(sp.expand_mul(expression, deep=False)):
            number, monomial = term.as_independent(*expression.free_symbols, as_Add=False)
            by_monomial[monomial].append(number)
        parts = []
        for monomial, summands in by_monomial.items():
            if not (number := sp.Add(*summands)).is_Rational:
                roots[symbol := sp.Dummy()] = number, as_real_root(number)
                number = symbol
            parts.append(number * monomial)
        rewritten.append(sp.Add(*parts))
    return rewritten, roots


def common_ideal(systems: Sequence[Equations]) -> Equations:
    """The intersection of the ideals, of which there is at least one."""
    first, *_ = systems = aligned(systems)
    return first.having(intersection([system.lifted for system in systems], first.ideal.count).generators)
