"""Minimal primes over Q: split an ideal until each part is birational to an irreducible hypersurface."""

import math
from collections.abc import Iterator, Sequence

from ..arithmetic import Polynomial, degrees, factors, primitive, restricted, ring, support
from ..groebner.flint_ideal import FlintIdeal, intersection
from ..groebner.monomials import hitting_sets
from . import zero_dimensional
from .projection import BirationalModel, CoordinateProjection, free_variables, pulled_back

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
        primes, rest = _split(part, least)
        found += [
            new for new in primes if new.prime.basis is part.basis or not any(a.prime <= new.prime for a in found)
        ]
        parts += rest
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


def _split(ideal: FlintIdeal, least: int) -> tuple[list[BirationalModel], list[_Part]]:
    """Cover the zeros of a proper ideal with those of primes and of larger ideals."""
    # A variable is the cheapest factor to find, and to saturate by.
    for f in sorted(ideal.nonlinear, key=lambda f: f.term_content().is_constant()):
        if _is_composite(f, pieces := sorted(factors(f), key=len)):
            if len(pieces) == 1 or ideal.dimension == 0:
                return [], [(ideal.plus(piece), least) for piece in pieces]
            return [], [(ideal.plus(pieces[0]), least), (ideal.saturation(pieces[0]), least)]
    if len(ideal.nonlinear) <= 1:
        return [_hypersurface(ideal.reduced())], []
    if ideal.dimension == 0:
        return [BirationalModel(prime, (), form, f) for prime, form, f in zero_dimensional.maximal_ideals(ideal)], []

    projection = CoordinateProjection(ideal)
    for denominator in projection.denominators:
        if (saturated := ideal.saturation(denominator)) is not ideal:
            return [], [(part, least) for part in (saturated, *_dropped_by(ideal, saturated))]

    # Now all components are dominant. Once each variable's eliminant is squarefree the ideal is radical (Seidenberg
    # 1974), and then a generic form separates the fibre, so the loop ends.
    forms = projection.forms()
    while True:
        form, base = next(forms)
        if base is not None:
            return [BirationalModel(ideal.reduced(), projection.free, form, base=base)], []
        equation = projection.eliminant(form)
        if _is_composite(equation, pieces := factors(equation)):
            cut = pulled_back(min(pieces, key=len), projection.free, form, ideal)
            if len(pieces) == 1:
                return [], [(ideal.plus(cut), ideal.dimension)]
            saturated = ideal.saturation(cut)
            return [], [(part, ideal.dimension) for part in (saturated, *_dropped_by(ideal, saturated))]
        if degrees(equation)[-1] == projection.degree:
            return [BirationalModel(ideal.reduced(), projection.free, form, equation)], []


def _hypersurface(prime: FlintIdeal) -> BirationalModel:
    """A flat, or an irreducible hypersurface in one, is its own model."""
    free = free_variables(prime)
    if not prime.nonlinear:
        return BirationalModel(prime, free, ring(prime.count).constant(0), ring(len(free) + 1).gen(len(free)))
    (f,) = prime.nonlinear
    (variable,) = set(support(f)) - set(free)
    return BirationalModel(prime, free, f.context().gen(variable), primitive(restricted(f, [*free, variable])))


def _dropped_by(ideal: FlintIdeal, saturated: FlintIdeal) -> Iterator[FlintIdeal]:
    """Larger ideals with the zeros that a proper saturation drops.

    Adding the polynomial that it was saturated by would do, but brings in that one's intersections with the other
    components, which are of high degree. The equations of those components are small, and saturate them away.
    """
    for f in saturated.polynomials:
        if f not in ideal:
            yield ideal.saturation(f)
            ideal = ideal.plus(f)


def _is_composite(f: Polynomial, its_factors: Sequence[Polynomial]) -> bool:
    return its_factors[0].total_degree() < f.total_degree()


def is_prime(model: BirationalModel) -> bool:
    """Check a model. Over Q(u), the form generates a field as large as the whole quotient ring.

    Factors of its minimal polynomial would show in the fibre over the model's base point, if it has one.
    """
    prime, projection = model.prime, model.projection
    if not projection.degree:
        return False
    if model.base is not None:
        equation = model.fibre_equation(model.base)
    elif not pulled_back(equation := model.equation, model.free, model.form, prime).is_zero():
        return False
    return (
        equation is not None
        and degrees(equation)[-1] == projection.degree
        and not _is_composite(equation, factors(equation))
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
