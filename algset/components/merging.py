"""Irreducible is not connected: components that are pieces of one set become that set, however far apart they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import log

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import EFFECT_SIZE, noise_level
from ..fitting.rules import parameter_count
from ..fitting.selection import choose
from ..polynomials.monomials import monomial_count
from .cloud import Cloud
from .component import Component, describe

# Every group is tried only while there are this few components. Beyond that, a pair must nearly agree already.
_FEW = 7
_NEARLY = 12


def merges(cloud: Cloud, components: Sequence[Component]) -> Iterator[tuple[Sequence[Component], Component]]:
    """Groups of components, each with one set of fewer parameters that fits every one of them about as well."""
    for size in (2, 3) if len(components) <= _FEW else (2,):
        for group in combinations(components, size):
            if _worth_trying(group, len(components)) and (joint := _joint(cloud, group)):
                yield group, joint


def _worth_trying(group: Sequence[Component], count: int) -> bool:
    if len({c.system.dimension for c in group}) > 1:
        return False
    if len(group) == 2:
        first, second = sorted(group, key=lambda c: -len(c.members))
        gap = np.quantile(first.projection.distances[second.members], 0.5, method="lower")
        if gap < _NEARLY * max(first.noise, second.noise):
            return True
    # Hypersurfaces of a higher degree are left to the regrouping.
    return count <= _FEW and group[0].system.codimension > 1


def _joint(cloud: Cloud, group: Sequence[Component]) -> Component | None:
    parameters = sum(parameter_count(c.system) for c in group)
    dimension, lowest = group[0].system.dimension, max(c.system.degree for c in group)
    degrees = [d for d in range(lowest + 1, cloud.rules.degree + 1) if monomial_count(dimension + 1, d) <= parameters]
    if len(group) > 2 and not degrees:
        return None
    rules = replace(cloud.rules, degree=max(degrees, default=lowest), dimension=dimension)
    size = max(80, 3 * max(len(c.system.coefficients) for c in group))
    rows = np.concatenate([c.members[spread(len(c.members), size)] for c in group])
    fit = choose(cloud.points[rows], rules, rules.degree)
    if fit is None or fit.noise > 3 * max(c.noise for c in group):
        return None
    members = np.unique(np.concatenate([c.members for c in group]))
    fit = choose(cloud.points[np.union1d(rows, members[spread(len(members), 1000)])], rules)
    if fit is None or parameter_count(fit.system) >= parameters:
        return None
    joint = describe(cloud, fit.system, members)
    return joint if joint is not None and _fits_each(joint, group) else None


def _fits_each(joint: Component, group: Sequence[Component]) -> bool:
    """Noise must hardly grow on any part. Misfit, which any cut would shrink, may grow by the effect size on average."""
    codimension, sizes = joint.system.codimension, np.array([len(part.members) for part in group])
    ratios = np.array([noise_level(joint.projection.distances[p.members], codimension) / p.noise for p in group])
    if joint.fit.white and all(part.fit.white for part in group):
        chances = 2 * np.array([parameter_count(part.system) for part in group]) / (sizes * codimension)
        return bool((ratios < np.minimum(1.15 + chances, 2)).all())
    if sizes @ [part.fit.white for part in group] > sizes.sum() / 2:
        return bool(ratios.max() < EFFECT_SIZE)
    return bool(sizes @ np.log(ratios + 1e-300) < sizes.sum() * log(EFFECT_SIZE) and ratios.max() < 2 * EFFECT_SIZE)
