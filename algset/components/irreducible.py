"""Keep components irreducible: split one that is a union.

Likelihood cannot do this, since a product has the same points as its factors.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..fitting.fit import WARP_RISE
from ..fitting.neighbours import spread
from ..fitting.noise import gate, noise_level
from ..fitting.selection import choose
from ..polynomials.system import System
from .admission import FINE
from .cloud import Cloud
from .component import Component, describe
from .factors import can_factor, sides
from .growth import grow
from .nested import in_smaller_flats
from .patches import GLANCE, find_patches
from .pieces import comparable, explain
from .precedence import ends_sharply
from .seams import crossing

_SPLIT_ATTEMPTS = 4
# A smaller share of any set is nearly flat.
_FAIR_PART = 0.15


def split(cloud: Cloud, whole: Component, known: Sequence[Component], rng: np.random.Generator) -> list[Component]:
    """Simpler sets that explain the points of ``whole`` as well as it does; none if it seems irreducible."""
    if whole.system.degree == 1:
        return []
    if not can_factor(whole.system):
        return _peeled(cloud, whole, known, rng)
    # Factors that cross at a small angle can escape the algebra, but the crossing shows in the gradient.
    crossed = whole.system.degree > 2 and whole.is_crossed
    pieces = _factors(cloud, whole, rng) or (_peeled(cloud, whole, known, rng) if crossed else [])
    return [factor for piece in pieces for factor in _factored(cloud, piece, rng)]


def _factored(cloud: Cloud, piece: Component, rng: np.random.Generator) -> list[Component]:
    factors = _factors(cloud, piece, rng) if can_factor(piece.system) else []
    return [last for factor in factors for last in _factored(cloud, factor, rng)] or [piece]


def _factors(cloud: Cloud, whole: Component, rng: np.random.Generator) -> list[Component]:
    """Fit a set to each side of the likeliest factorisation, and let the two trade points."""
    system = whole.system
    rows = whole.members[spread(len(whole.members), max(500, 12 * len(system.coefficients)))]
    points, leanings = cloud.points[rows], sides(system, whole.projection.feet[rows], rng)
    rules = replace(cloud.rules, degree=system.degree - 1)
    groups = [side > np.quantile(side[side > 0], 0.25) for side in (leanings, -leanings) if (side > 0).sum() > 5]
    for allowed in (6, 2.5, 1.5):
        fits = [choose(points[group], rules, rules.degree) for group in groups if group.sum() > 4]
        systems = [fit.system for fit in fits if fit is not None and fit.system.dimension <= system.dimension]
        if not systems:
            return []
        distances = np.array([comparable(piece.descend(points).distances, piece, system) for piece in systems])
        level = noise_level(distances.min(axis=0), system.codimension)
        rise = max(allowed, WARP_RISE) if rules.rough else allowed
        if level > rise * whole.noise + FINE * (allowed - 1.5) * system.frame.scales[0] / 50:
            return []
        near = distances.min(axis=0) < gate(system.codimension) * max(level, rules.floor)
        groups = [near & (distances.argmin(axis=0) == side) for side in range(len(systems))]
    nearest = np.argmin([piece.descend(cloud.points[whole.members]).distances for piece in systems], axis=0)
    pieces = []
    for side, group in enumerate(groups):
        fit = choose(points[group], rules, incumbent=systems[side]) if group.sum() > 4 else None
        # A factor may pass through a few outliers only, and is then no piece.
        if fit is not None and (piece := describe(cloud, fit.system, whole.members[nearest == side])):
            pieces.append(piece)
    return pieces if pieces and explain(cloud, whole, pieces) else []


def _peeled(cloud: Cloud, whole: Component, known: Sequence[Component], rng: np.random.Generator) -> list[Component]:
    """The first piece is a ``known`` component, an island, or grown afresh; the second is what that leaves."""
    for piece in _pieces(cloud, whole, known, rng):
        taken = piece.projection.distances[whole.members] < 1.2 * gate(piece.system.codimension) * piece.noise
        if not _simpler(piece.system, whole.system) or piece.noise > 2 * whole.noise or taken.sum() < 6:
            continue
        if explain(cloud, whole, [piece]):
            return [piece]
        rest = whole.members[~taken]
        hypersurfaces = whole.system.rank == 1 and piece.system.frame.span >= whole.system.frame.span - 1
        degree = whole.system.degree - (piece.system.degree if hypersurfaces else 0)
        rules = replace(cloud.rules, degree=max(degree, 1))
        fit = (
            choose(
                cloud.points[rest[spread(len(rest), max(600, 6 * len(whole.system.coefficients)))]], rules, rules.degree
            )
            if len(rest) > 5
            else None
        )
        if fit is None or fit.noise > 4 * whole.noise + 0.1 * (whole.noise <= rules.floor):
            continue
        other = grow(cloud, rest, cloud.mask(rest), rules, fit.system)
        if other and _simpler(other.system, whole.system) and explain(cloud, whole, [piece, other]):
            return [piece, other]
        # The rest may have no equation of its own below the bound on the degree, and then keeps the whole's.
        if whole.system.rank == 1 or (other := describe(cloud, fit.system, rest)) is None:
            continue
        nested = fit.system.kind == whole.system.kind and ends_sharply(piece, whole.members, misses=0.05)
        if _is_branch(piece, other, whole) or (nested and explain(cloud, whole, [piece, other])):
            return [piece, other]
    return []


def _is_branch(piece: Component, rest: Component, whole: Component) -> bool:
    """Whether a fair part of a curve is a line, which runs into the rest of it nowhere."""
    fair = piece.system.degree == 1 and len(piece.members) > _FAIR_PART * len(whole.members)
    return fair and piece.fit.white and piece.noise < 1.2 * whole.noise and crossing(piece, rest)


def _pieces(
    cloud: Cloud, whole: Component, known: Sequence[Component], rng: np.random.Generator
) -> Iterator[Component]:
    inside = cloud.mask(whole.members)
    yield from (piece for piece in known if inside[piece.members].mean() > 0.5)
    # A reducible hypersurface has a factor of at most half its degree.
    degree = whole.system.degree // 2 if whole.system.rank == 1 else whole.system.degree
    rules = replace(cloud.rules, degree=degree)
    islands = cloud.islands(inside)
    for island in islands[:2] if len(islands) > 1 else []:
        fit = choose(cloud.points[island[spread(len(island), 1000)]], rules)
        if fit and fit.noise < 2 * whole.noise and (piece := describe(cloud, fit.system, island)):
            yield piece
    yield from in_smaller_flats(cloud, whole, rng)
    rules = replace(rules, dimension=whole.system.dimension)
    # A piece that may take the whole's degree tends to grow into the whole, so flats get attempts of their own.
    for bound in sorted({degree, 1}, reverse=True) if whole.system.dimension < 3 else [degree]:
        tried, attempts = np.zeros(len(cloud), bool), 0
        bounded = replace(rules, degree=bound)
        for patch in find_patches(cloud.under(bounded), whole.members, GLANCE, rng):
            if attempts < _SPLIT_ATTEMPTS and tried[patch.rows].mean() < 0.5:
                attempts += 1
                tried[patch.rows] = True
                if piece := grow(cloud, patch.rows, inside, bounded, ceiling=1.3 * whole.noise):
                    tried[piece.members] = True
                    if bound == degree or len(piece.members) > _FAIR_PART * len(whole.members):
                        yield piece


def _simpler(piece: System, whole: System) -> bool:
    """Whether the piece satisfies more equations than the whole, or lower ones."""
    return (*piece.kind[1], np.inf) < (*whole.kind[1], np.inf)
