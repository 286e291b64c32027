"""Equations with real algebraic coefficients. Each such number is one more variable, so all arithmetic is over Q."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy as sp

from ..arithmetic import Polynomial, distinct, support
from ..groebner.basis import GroebnerBasis, converted
from ..groebner.flint_ideal import FlintIdeal, intersection
from ..symbolic import Variables, as_system, fresh, to_flint, to_sympy
from .numbers import algebraic_numbers, to_number
from .roots import RealRoot, relations


@dataclass(frozen=True, eq=False)
class Equations:
    """The generators of ``ideal`` are polynomials in the ``variables`` and then the ``constants``."""

    variables: Variables
    ideal: FlintIdeal
    constants: tuple[RealRoot, ...] = ()

    @classmethod
    def read(cls, generators: Iterable[Any], variables: Iterable[sp.Symbol] | None) -> "Equations":
        expressions, names = as_system(generators, variables)
        numbers = algebraic_numbers(sp.Tuple(*expressions))
        ideal = FlintIdeal(to_flint(expressions, [*names, *numbers]), len(names) + len(numbers))
        return cls(names, ideal, tuple(numbers.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Equations, (self.variables, self.ideal, self.constants)

    def expression(self, f: Polynomial) -> sp.Expr:
        return to_sympy(f, (*self.variables, *self.numbers))

    @cached_property
    def numbers(self) -> list[sp.Expr]:
        return [to_number(constant) for constant in self.constants]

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
        return relations(self.constants).widened(self.ideal.count, self.positions)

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
        return Equations(self.variables, FlintIdeal(generators, self.ideal.count), self.constants)

    def reduced(self) -> "Equations":
        """The same ideal by its reduced basis, without constants if it can be written so."""
        generators = [f for f in self.basis.polynomials if not set(self.positions).issuperset(support(f) or [0])]
        if any(variable in self.positions for f in generators for variable in support(f)):
            return self.having(generators)
        return Equations(self.variables, FlintIdeal(generators, self.ideal.count).widened(len(self.variables)))

    def over(self, constants: tuple[RealRoot, ...]) -> "Equations":
        """The same equations with more constants."""
        if constants == self.constants:
            return self
        size = len(self.variables)
        positions = [*range(size), *(size + constants.index(constant) for constant in self.constants)]
        return Equations(self.variables, self.ideal.widened(size + len(constants), positions), constants)

    def implies(self, other: "Equations") -> bool:
        """Whether the other equations lie in the ideal of these."""
        mine, theirs = aligned([self, other])
        return theirs.ideal <= mine.lifted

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
    return [system.over(constants) for system in systems]


def common_ideal(systems: Sequence[Equations]) -> Equations:
    """The intersection of the ideals, of which there is at least one."""
    first, *_ = systems = aligned(systems)
    return first.having(intersection([system.lifted for system in systems], first.ideal.count).generators)
