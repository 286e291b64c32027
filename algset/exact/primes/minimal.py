"""Minimal primes over Q: split an ideal until each part is birational to an irreducible hypersurface."""

import math
from collections.abc import Iterator, Sequence

from ..arithmetic import Polynomial, degrees, factors
from ..groebner.flint_ideal import FlintIdeal, intersection
from ..groebner.monomials import hitting_sets
from . import zero_dimensional
from .projection import BirationalModel, CoordinateProjection, pulled_back

# An ideal, and a dimension below which its components do not matter, as other parts contain them.
_Part = tuple[FlintIdeal, int]


def minimal_primes(ideal: FlintIdeal) -> list[BirationalModel]:
    """The minimal primes, by falling dimension.

    The part of highest dimension is always split first. So a new prime is minimal unless it contains an earlier one.
    """
    found: list[BirationalModel] = []
    # By Krull's theorem, each equation lowers the dimension by at most one.
    parts = [(part, max(part.count - len(part.generators), 0)) for part in factored(ideal)]
    seen: dict[str, int] = {}
    while parts:
        parts.sort(key=lambda part: part[0].dimension)
        part, least = parts.pop()
        if part.dimension < least or seen.get(key := str(part.polynomials), math.inf) <= least:
            continue
        seen[key] = least
        if any(model.prime <= part for model in found):
            continue
        outcome = _split(part, least)
        if isinstance(outcome, BirationalModel):
            found.append(outcome)
        else:
            parts += outcome
    return found


def factored(ideal: FlintIdeal) -> list[FlintIdeal]:
    """Ideals with irreducible generators whose zeros together are the ideal's. It needs no Gröbner basis."""
    known: dict[str, tuple[int, Polynomial]] = {}
    choices = [
        frozenset(known.setdefault(str(factor), (len(known), factor))[0] for factor in factors(f))
        for f in ideal.generators
    ]
    polynomials = [factor for _, factor in known.values()]
    chosen = list(hitting_sets(choices))
    return [
        FlintIdeal((polynomials[index] for index in sorted(choice)), ideal.count)
        for choice in chosen
        if not any(other < choice for other in chosen)
    ]


def _split(ideal: FlintIdeal, least: int) -> BirationalModel | list[_Part]:
    """Prove a proper ideal prime, or cover its zeros with those of larger ideals."""
    for f in ideal.nonlinear:
        if _is_composite(f, pieces := factors(f)):
            if len(pieces) == 1 or ideal.dimension == 0:
                return [(_cut(ideal, piece), least) for piece in pieces]
            return [(ideal.plus(pieces[0]), least), (ideal.saturation(pieces[0]), least)]

    projection = CoordinateProjection(ideal)
    for denominator in projection.denominators:
        if not (saturated := ideal.saturation(denominator)) <= ideal:
            return [(part, least) for part in (saturated, *_dropped_by(ideal, saturated))]

    # Now all components are dominant. Once each variable's eliminant is squarefree the ideal is radical (Seidenberg
    # 1974), and then a generic form separates the fibre, so the loop ends.
    forms = projection.forms()
    while True:
        equation = projection.eliminant(form := next(forms))
        if _is_composite(equation, pieces := factors(equation)):
            cuts = (pulled_back(f, projection.free, form, ideal) for f in sorted(pieces, key=len))
            if len(pieces) == 1 or ideal.dimension == 0:
                return [(_cut(ideal, f), ideal.dimension) for f in cuts]
            saturated = ideal.saturation(next(cuts))
            return [(part, ideal.dimension) for part in (saturated, *_dropped_by(ideal, saturated))]
        if degrees(equation)[-1] == projection.degree:
            return BirationalModel(ideal.reduced(), projection.free, form, equation)


def _dropped_by(ideal: FlintIdeal, saturated: FlintIdeal) -> Iterator[FlintIdeal]:
    """Larger ideals with the zeros that a proper saturation drops.

    Adding the polynomial that it was saturated by would do, but brings in that one's intersections with the other
    components, which are of high degree. The equations of those components are small, and saturate them away.
    """
    for f in saturated.polynomials:
        if f not in ideal:
            yield ideal.saturation(f)
            ideal = ideal.plus(f)


def _cut(ideal: FlintIdeal, f: Polynomial) -> FlintIdeal:
    return zero_dimensional.plus(ideal, f) if ideal.dimension == 0 else ideal.plus(f)


def _is_composite(f: Polynomial, its_factors: Sequence[Polynomial]) -> bool:
    return its_factors[0].total_degree() < f.total_degree()


def is_prime(model: BirationalModel) -> bool:
    """Check a model. Over Q(u), the form generates a field as large as the whole quotient ring."""
    prime, equation = model.prime, model.equation
    projection = CoordinateProjection(prime, model.free)
    return (
        degrees(equation)[-1] == projection.degree > 0
        and not _is_composite(equation, factors(equation))
        and pulled_back(equation, model.free, model.form, prime).is_zero()
        and projection.contraction() <= prime
    )


def covers(primes: Sequence[FlintIdeal], target: FlintIdeal) -> bool:
    """Whether distinct primes that contain ``target`` have all its complex zeros. It uses no decomposition."""
    doubtful = [part for part in factored(target) if not any(prime <= part for prime in primes)]
    if doubtful and all(prime.dimension == 0 for prime in primes) and target.dimension == 0:
        zeros = sum(prime.series.degree for prime in primes)
        return zeros == target.series.degree or zeros == zero_dimensional.count_zeros(target)
    common = intersection(primes, target.count).generators if doubtful else []
    return all(part.has_power_of(f) for part in doubtful for f in common)
