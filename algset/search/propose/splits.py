"""Proposers that put several components in the place of one."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...fitting.neighbours import nearest, subsample
from ...fitting.rules import Rules
from ...mixture.component import Component, build_component
from ...mixture.objective import Mixture
from ...mixture.partition import best_component
from ...polynomials.arrays import Integers
from ..loop import run
from ..state import Move, State
from ..thresholds import FILLED, MIRRORED, TWO_LAYERS, UNSURE
from .births import grown_patches, pooled, traced_patches
from .merges import merges
from .refits import changes_of_family, refits, regrowths


def layers(state: State) -> Iterator[Move]:
    """Propose a set for each side of a hypersurface whose residuals keep away from zero, as between two close sets."""
    for old in state.untried("layers"):
        distances = old.projection.distances[old.own]
        layered = not old.exact and distances.mean() > TWO_LAYERS * np.sqrt(np.mean(distances**2))
        if layered and old.system.codimension == 1:
            feet = old.projection.feet[old.own]
            above = np.einsum("pv,pv->p", state.cloud.points[old.members] - feet, old.system.normals(feet)) > 0
            sides = (best_component(state.cloud, old.members[side], state.rules) for side in (above, ~above))
            yield Move([old], list(filter(None, sides)))


def searches_inside(state: State) -> Iterator[Move]:
    """Propose what a fresh search finds among a doubtful component's members, with degree or dimension bounded."""
    for old in state.untried("inside"):
        system, rules = old.system, state.rules
        sparse = not old.exact and is_sparse(old)
        # Few irreducible sets need more equations of a high degree than their codimension, and most unions do.
        surplus = len(system.degrees) > system.rank and system.degrees[0] > 2 and not old.exact
        if (rules.prices.allows_misfit and system.degree > 2) or surplus:
            yield Move([old], _found_among(state, old.members, replace(rules, degree=2)))
        elif sparse or not state.is_settled(old) or _lies_between_two(old):
            if old.filling > FILLED:
                yield Move([old], _found_among(state, old.members, replace(rules, highest_dimension=system.dimension)))
            elif not state.prior.trusts(old):
                smaller = replace(rules, highest_dimension=system.dimension - 1)
                yield Move([old], _found_among(state, old.members, smaller))


def is_sparse(component: Component) -> bool:
    """Return whether a general set has so few points that it could pass through several small sets."""
    few = len(component) * component.system.codimension < UNSURE * component.model.parameters
    return few and not component.model.family.is_named


def _lies_between_two(component: Component) -> bool:
    """Return whether neighbours along a set are equally far from it, as on two sets that cross at a small angle."""
    if component.exact or not component.system.dimension or not component.white:
        return False
    feet, distances, _ = component.projection.take(subsample(component.own, 400))
    sizes = distances - distances.mean()
    return bool(sizes @ sizes[nearest(feet, feet, 1, np.arange(len(feet))).indices[:, 0]] > MIRRORED * sizes @ sizes)


def _found_among(state: State, rows: Integers, rules: Rules) -> list[Component]:
    """Return the components that a short search under some rules finds among some rows."""
    inner = State(Mixture(state.cloud.part(rows).under(rules)), state.prior, state.rng, state.budget)
    run(inner, (traced_patches, grown_patches, pooled, refits, changes_of_family, regrowths, merges))
    found = (build_component(state.cloud, c.model, rows[c.members]) for c in inner.mixture.components)
    return list(filter(None, found))
