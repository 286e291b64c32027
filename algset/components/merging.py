"""Irreducible is not connected: components that are pieces of one set become that set, however far apart they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import log

import numpy as np

from ..fitting.neighbours import DENSITY_NEIGHBOURS, LANDMARKS, nearest, spread
from ..fitting.noise import EFFECT_SIZE, gate, median, noise_level, tailed_rms
from ..fitting.rules import parameter_count
from ..fitting.selection import choose
from ..fitting.trimming import inliers
from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count
from .cloud import Cloud, parts_among
from .component import Component, describe, union_gain
from .seams import touching

# Every group is tried only while there are this few components. Beyond that, a pair must nearly agree already,
# or be among the smallest.
FEW = 8
_NEARLY = 12
# The parameters that a seam between two pieces is worth.
_SEAM = 5
# The factor by which a merger of rough sets may raise the residuals of any one.
_ROUGH_RISE = 3
# A minor part of a component has less than this share of the points of its largest.
_MINOR = 0.4


def mergeable(components: Sequence[Component]) -> Iterator[tuple[Component, ...]]:
    """The groups that may be one set."""
    for dimension in sorted({c.system.dimension for c in components}):
        alike = [c for c in components if c.system.dimension == dimension]
        for size in (2, 3) if len(alike) <= FEW else (2,):
            yield from (group for group in combinations(alike, size) if _worth_trying(group, len(alike)))
        if len(alike) > FEW:
            smallest = sorted(alike, key=lambda c: len(c.members))[:FEW]
            yield from combinations(smallest, 2)


def _worth_trying(group: Sequence[Component], count: int) -> bool:
    if len(group) == 2:
        first, second = sorted(group, key=lambda c: -len(c.members))
        gap = median(first.projection.distances[second.members])
        if gap < _NEARLY * max(first.noise, second.noise):
            return True
    return count <= FEW


def joint(cloud: Cloud, group: Sequence[Component], tolerated: float = 0.0) -> Component | None:
    """One set of fewer parameters that fits the group's points about as well, if there is one.

    In a rough cloud that is also true of a set whose residuals are no more than those ``tolerated`` elsewhere, or than
    those of the coarsest part.
    """
    own = sum(parameter_count(c.system) for c in group)
    parameters = own + _SEAM * (len(group) - 1) * touching(group)
    dimension, lowest = group[0].system.dimension, max(c.system.degree for c in group)
    degrees = [d for d in range(lowest + 1, cloud.rules.degree + 1) if monomial_count(dimension + 1, d) <= parameters]
    degrees = [] if cloud.rules.rough else degrees
    if len(group) > 2 and not degrees:
        return None
    rules = replace(cloud.rules, degree=max(degrees, default=lowest), dimension=dimension)
    size = max(80, 3 * max(len(c.system.coefficients) for c in group))
    rows = np.concatenate([c.core[spread(len(c.core), size)] for c in group])
    fit = choose(cloud.points[rows], rules, rules.degree)
    if fit is None or fit.noise > 3 * max(c.noise for c in group):
        return None
    cores = np.unique(np.concatenate([c.core for c in group]))
    fit = choose(cloud.points[np.union1d(rows, cores[spread(len(cores), 1000)])], rules)
    if fit is None or parameter_count(fit.system) >= parameters:
        return None
    members = np.unique(np.concatenate([c.members for c in group]))
    if fit.white:
        reach = 1.5 * gate(fit.system.codimension) * fit.noise
        members = members[fit.system.descend(cloud.points[members]).distances < reach]
    whole = describe(cloud, fit.system, members)
    if whole is None or (parameter_count(fit.system) >= own and not touching(group, whole)):
        return None
    # A product of a higher degree would fit rough pieces too, and be hard to tell from an irreducible set.
    if whole.system.degree > lowest and cloud.is_crisp(whole.noise) and not whole.fit.white:
        return None
    if cloud.rules.rough and any(whole.fit.is_warped(part.fit) for part in group) and touching(group):
        return whole
    largest, coarsest = max(group, key=lambda c: len(c.members)).noise, max(c.noise for c in group)
    if cloud.rules.rough and whole.noise < max(tolerated, min(1.25 * coarsest, 2 * largest)):
        return whole if _roughly_fits_each(whole, group, tolerated) else None
    return whole if _fits_each(whole, group) or (whole.fit.white and _layers(whole, group)) else None


def main_part(component: Component) -> Integers:
    """Its core, without a few points far from the rest, which it may have taken from the clutter or another set."""
    rows = component.core[spread(len(component.core), LANDMARKS)]
    feet = component.projection.feet[rows]
    parts = parts_among(nearest(feet, feet, DENSITY_NEIGHBOURS)[0], np.ones(len(rows), bool))
    sizes = np.bincount(parts)[parts]
    main = rows[sizes > _MINOR * sizes.max()]
    return main if 2 * len(main) > len(rows) else rows


def trimmed_joint(cloud: Cloud, group: Sequence[Component]) -> Component | None:
    """One set for most of the points of each component. A fragment bends to take in whatever lies ahead of it."""
    mains = [main_part(component) for component in group]
    rules = replace(cloud.rules, degree=max(c.system.degree for c in group), dimension=group[0].system.dimension)
    if (near := inliers([cloud.points[rows] for rows in mains], rules)) is None:
        return None
    kept = (rows[mask] for rows, mask in zip(mains, near, strict=True))
    parts = [describe(cloud, c.system, rows, c.projection) for c, rows in zip(group, kept, strict=True)]
    return None if None in parts else joint(cloud, [part for part in parts if part])


def _layers(whole: Component, group: Sequence[Component]) -> bool:
    """Whether the parts only cut the whole's noise into layers, which shrinks it by no more than the labels cost."""
    return whole.system.kind == group[0].system.kind and union_gain(group, whole) < 0


def _levels(whole: Component, group: Sequence[Component]) -> Floats:
    """The noise of each part's points about the whole."""
    return np.array([noise_level(whole.projection.distances[p.core], whole.system.codimension) for p in group])


def _roughly_fits_each(whole: Component, group: Sequence[Component], tolerated: float) -> bool:
    """No part may be missed altogether, nor a dominant one take a higher degree only to reach the others."""
    noises = np.array([part.noise for part in group])
    limits = np.maximum(2 * tolerated, _ROUGH_RISE * noises)
    raised = [p.system.degree < whole.system.degree and len(p.members) > 0.75 * len(whole.members) for p in group]
    return bool((_levels(whole, group) < np.where(raised, 0.9 * noises, limits)).all())


def _fits_each(whole: Component, group: Sequence[Component]) -> bool:
    """Noise must hardly grow on any part. Misfit, which any cut shrinks, may grow by the effect size on average."""
    codimension, sizes = whole.system.codimension, np.array([len(part.members) for part in group])
    ratios = _levels(whole, group) / [part.noise for part in group]
    if whole.fit.white and all(part.fit.white for part in group):
        chances = 2 * np.array([parameter_count(part.system) for part in group]) / (sizes * codimension)
        return bool((ratios < np.minimum(1.15 + chances, 2)).all())
    if sizes @ [part.fit.white for part in group] > sizes.sum() / 2:
        return bool(ratios.max() < EFFECT_SIZE)
    effects = [
        tailed_rms(whole.projection.distances[part.members], whole.noise)
        / (tailed_rms(part.projection.distances[part.members], whole.noise) + 1e-300)
        for part in group
    ]
    average = min(sizes @ np.log(np.maximum(each, 1)) for each in (ratios, effects)) / sizes.sum()
    return bool(average < log(EFFECT_SIZE) and ratios.max() < 2 * EFFECT_SIZE)
