"""The irreducible components of a real zero set, read off its strata."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..arithmetic import evaluated, moved, ring, support
from ..groebner.flint_ideal import FlintIdeal
from ..primes.projection import CoordinateProjection
from ..symbolic import Variables
from .conjugates import with_constants
from .equations import Equations
from .roots import RealRoot
from .strata import Stratum


@dataclass(frozen=True, eq=False)
class Branch:
    """The conjugate ``root`` of a stratum: an absolutely irreducible set in which the real points are dense."""

    stratum: Stratum
    root: RealRoot | None  # None where the prime is known not to split
    whole: Equations

    @property
    def symbols(self) -> Variables:
        return self.whole.symbols

    @property
    def is_prime_over_constants(self) -> bool:
        """Whether it is all that the prime has where the constants take their own values."""
        splitting = self.stratum.splitting
        return splitting is None or splitting.count == self.whole.field.series.degree

    @property
    def dimension(self) -> int:
        return len(self.stratum.model.free)

    @property
    def point(self) -> tuple[RealRoot, ...]:
        """The coordinates of a branch of dimension zero."""
        return self.stratum.points[self.root.index if self.root else 0]

    @cached_property
    def equations(self) -> Equations:
        """Generators of all polynomials that vanish on it."""
        model, splitting = self.stratum.model, self.stratum.splitting
        if splitting is None or self.root is None:
            return Equations(self.symbols, model.prime)
        if not self.dimension:
            return _pinned(self.point, model.prime, self.symbols)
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
        return other.is_prime_over_constants or self.equations.implies(other.equations)

    def without_constants(self, size: int) -> Equations:
        """Its reduced equations in the first ``size`` variables. The others are constant on it."""
        if not self.dimension and self.root is not None:
            prime = self.stratum.model.prime
            kept = prime if size == prime.count else prime.eliminated(range(size))
            return _pinned(self.point[:size], kept, self.symbols[:size])
        if self.is_prime_over_constants:
            return replace(self.whole, ideal=self.stratum.model.prime).reduced()
        equations = self.equations
        if size == len(self.symbols):
            return equations.reduced()
        kept = equations.ideal.eliminated((*range(size), *equations.positions))
        return Equations(self.symbols[:size], kept, equations.constants).reduced()


def _pinned(point: tuple[RealRoot, ...], prime: FlintIdeal, symbols: Variables) -> Equations:
    """Equations that give each coordinate of a zero of a maximal ideal. That ideal has the relations among them."""
    constants, size = tuple(dict.fromkeys(x for x in point if x.degree > 1)), len(point)
    context = ring(len(constants))
    values = [context.gen(constants.index(x)) if x.degree > 1 else context.constant(x.rational) for x in point]
    field = FlintIdeal((f.compose(*values) for f in prime.generators), len(constants)) if constants else None
    wider = size + len(constants)
    pins = [ring(wider).gen(v) - moved(value, wider, range(size, wider)) for v, value in enumerate(values)]
    return Equations(symbols, FlintIdeal(reversed(pins), wider), constants, known_field=field)


def maximal_branches(strata: Iterable[Stratum], equations: Equations) -> list[Branch]:
    """The components of the equations' real zeros, by falling dimension, from the strata of their lifted ideal."""
    by_prime = {str(stratum.model.prime.polynomials): stratum for stratum in _flattened(strata)}
    branches = [
        Branch(stratum, root, equations)
        for stratum in by_prime.values()
        for root in _real_conjugates(stratum, equations)
    ]
    kept: list[Branch] = []
    for branch in sorted(branches, key=lambda branch: -branch.dimension):
        if not any(map(branch.lies_in, kept)):
            kept.append(branch)
    return kept


def _real_conjugates(stratum: Stratum, equations: Equations) -> Sequence[RealRoot | None]:
    if stratum.splitting is None:
        return [None]
    roots, constants = list(stratum.sign_changes), equations.constants
    if stratum.splitting.count == 1:
        return [None] * len(roots)
    # The lifted ideal cannot tell the constants from their conjugates.
    if constants and stratum.model.free:
        return with_constants(stratum.model, stratum.splitting, roots, constants)
    return [root for root in roots if not constants or stratum.points[root.index][-len(constants) :] == constants]


def _flattened(strata: Iterable[Stratum]) -> Iterator[Stratum]:
    for stratum in strata:
        yield stratum
        yield from _flattened(stratum.below)
