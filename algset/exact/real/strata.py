"""The real points of a prime ideal.

Over the complex numbers a prime splits into conjugate components. The real points are dense in one of them exactly
when its equation in the hypersurface model changes sign (Bochnak, Coste, Roy, Theorem 4.5.1). Every other real point
is singular, so it lies on a prime of lower dimension, which is treated in the same way.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq_poly

from ..arithmetic import Point, coefficients, moved, substituted, support, univariate
from ..groebner.flint_ideal import FlintIdeal
from ..primes.absolute import Splitting, split
from ..primes.minimal import minimal_primes
from ..primes.projection import BirationalModel, pulled_back
from .cells import sample_points
from .fibres import independent_bases, real_base
from .jacobians import has_few_minors, singular_minors
from .points import real_zeros
from .roots import RealRoot, real_roots


@dataclass(frozen=True, eq=False)
class Stratum:
    """A prime with its real points.

    ``sign_changes`` has, for each conjugate in which they are dense, points where its equation is negative and
    positive. The strata ``below`` hold the other real points. In place of all these, three ``bases`` may show that the
    prime does not split and that its real points are dense: two have independent fibres, and the last a real point.
    """

    model: BirationalModel
    splitting: Splitting | None = None
    sign_changes: dict[RealRoot, tuple[Point, Point]] = field(default_factory=dict)
    below: tuple["Stratum", ...] = ()
    bases: tuple[Point, ...] = ()

    @cached_property
    def points(self) -> list[tuple[RealRoot, ...]]:
        """The real zeros of a prime of dimension zero."""
        return real_zeros(self.model)


def stratify(models: Iterable[BirationalModel], known: list[Stratum] | None = None) -> tuple[Stratum, ...]:
    """The strata of these primes. ``known`` spares the second visit to a prime that lies below two others."""
    known = [] if known is None else known
    strata = []
    for model in models:
        stratum = next((old for old in known if old.model.prime.generators == model.prime.generators), None)
        if stratum is None:
            known.append(stratum := _stratum(model, known))
        strata.append(stratum)
    return tuple(strata)


def _stratum(model: BirationalModel, known: list[Stratum]) -> Stratum:
    if (bases := independent_bases(model)) and (base := real_base(model)):
        return Stratum(model, bases=(*bases, base))
    splitting = split(model.equation)
    changes = sign_changes(splitting, real_roots(splitting.field), sample_points(model.equation))
    below = stratify(minimal_primes(singular_part(model, splitting, len(changes))), known)
    return Stratum(model, splitting, changes, below)


def sign_changes(
    splitting: Splitting, roots: Sequence[RealRoot], points: Iterable[Point]
) -> dict[RealRoot, tuple[Point, Point]]:
    """For each conjugate factor that takes both signs on the points, a negative and a positive one."""
    seen: dict[RealRoot, dict[int, Point]] = {root: {} for root in roots}
    undecided, stream = list(roots), iter(points)
    while undecided and (point := next(stream, None)) is not None:
        value = factor_at(splitting, point)
        for root in undecided:
            seen[root].setdefault(root.sign_of(value), point)
        undecided = [root for root in undecided if not {-1, 1} <= seen[root].keys()]
    return {root: (seen[root][-1], seen[root][1]) for root in roots if root not in undecided}


def factor_at(splitting: Splitting, point: Point) -> fmpq_poly:
    return univariate(substituted(splitting.factor, enumerate(point)))


def singular_part(model: BirationalModel, splitting: Splitting, dense: int) -> FlintIdeal:
    """An ideal of lower dimension with all real points of the prime that are not on its ``dense`` real conjugates."""
    prime, size = model.prime, len(model.free) + 1
    if dense == splitting.count or len(support(model.equation)) == 1:
        # The conjugates of a polynomial in one variable are disjoint, and the real ones change sign.
        return FlintIdeal([model.form**0], prime.count)
    if splitting.count == 2 and not real_roots(splitting.field):
        # A real zero of p + a·q, with a not real, is a zero of p and q.
        conditions = [moved(part, size) for part in coefficients(splitting.factor, [size]).values()]
    elif has_few_minors(prime.basis, prime.count):
        return prime.plus(*singular_minors(prime.basis, prime.count))
    else:
        # The singular points of the model: more points than those of the prime, but far fewer equations.
        conditions = [model.equation.derivative(variable) for variable in range(size)]
    return prime.plus(*(pulled_back(f, model.free, model.form, prime) for f in conditions))
