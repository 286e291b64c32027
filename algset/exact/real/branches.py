"""The irreducible components of a real zero set, read off its strata."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from ..arithmetic import evaluated, moved, ring, support
from ..groebner.flint_ideal import FlintIdeal
from ..primes.projection import CoordinateProjection
from ..symbolic import Variables
from .equations import Equations
from .roots import RealRoot
from .strata import Stratum


@dataclass(frozen=True, eq=False)
class Branch:
    """The conjugate ``root`` of a stratum: an absolutely irreducible set in which the real points are dense."""

    stratum: Stratum
    root: RealRoot | None  # None where the prime is known not to split
    symbols: Variables

    @property
    def dimension(self) -> int:
        return len(self.stratum.model.free)

    @cached_property
    def equations(self) -> Equations:
        """Generators of all polynomials that vanish on it."""
        model, splitting = self.stratum.model, self.stratum.splitting
        if splitting is None or self.root is None:
            return Equations(self.symbols, model.prime)
        wider = model.prime.count + 1
        *variables, a = ring(wider).gens()
        factor = splitting.factor.compose(*(variables[v] for v in model.free), moved(model.form, wider), a)
        ideal = FlintIdeal([*model.prime.widened(wider).generators, evaluated(splitting.field, a), factor], wider)
        if len(model.prime.nonlinear) > 1 and len(support(model.equation)) > 1:
            # The factor also cuts the other conjugates, in lower dimension.
            ideal = CoordinateProjection(ideal, model.free).contraction()
        return Equations(self.symbols, ideal, (self.root,))

    def lies_in(self, other: "Branch") -> bool:
        """Whether it is a proper subset of the other."""
        if self.dimension >= other.dimension or not other.stratum.model.prime <= self.stratum.model.prime:
            return False
        return other.root is None or self.equations.implies(other.equations)

    def without_constants(self, size: int) -> Equations:
        """Its equations in the first ``size`` variables. The others are constant on it."""
        equations = self.equations
        if size == len(self.symbols):
            return equations
        kept = equations.ideal.eliminated((*range(size), *equations.positions))
        return Equations(self.symbols[:size], kept, equations.constants)


def maximal_branches(strata: Iterable[Stratum], equations: Equations) -> list[Branch]:
    """The components of the equations' real zeros, by falling dimension, from the strata of their lifted ideal."""
    symbols = equations.symbols
    by_prime = {str(stratum.model.prime.polynomials): stratum for stratum in _flattened(strata)}
    branches = [Branch(stratum, root, symbols) for stratum in by_prime.values() for root in _real_conjugates(stratum)]
    if equations.constants:
        # The lifted ideal cannot tell the constants from their conjugates.
        variables, extra = ring(len(symbols) + len(equations.constants)).gens(), len(equations.constants)
        pins = FlintIdeal((variables[v] - variables[v + extra] for v in equations.positions), len(variables))
        branches = [b for b in branches if b.equations.implies(Equations(symbols, pins, equations.constants))]
    kept: list[Branch] = []
    for branch in sorted(branches, key=lambda branch: -branch.dimension):
        if not any(map(branch.lies_in, kept)):
            kept.append(branch)
    return kept


def _real_conjugates(stratum: Stratum) -> list[RealRoot | None]:
    if stratum.splitting is None:
        return [None]
    return [root if stratum.splitting.count > 1 else None for root in stratum.sign_changes]


def _flattened(strata: Iterable[Stratum]) -> Iterator[Stratum]:
    for stratum in strata:
        yield stratum
        yield from _flattened(stratum.below)
