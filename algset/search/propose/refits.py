"""Proposers that put a better set in the place of one component."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...fitting.fit import Fit
from ...fitting.neighbours import subsample
from ...fitting.noise import EFFECT_SIZE, gate
from ...fitting.whitening import whitened
from ...mixture.component import Component, build_component
from ...mixture.density import REACH
from ...mixture.partition import best_component, best_fit
from ...polynomials.arrays import Integers
from ..admission import without_pivots
from ..growth import component_of, grow
from ..state import Move, State
from ..thresholds import DISPLACED, GROWN, NEAR, NEW_REGION, REFITS
from ..tracing import can_trace, trace


def refits(state: State) -> Iterator[Move]:
    """Propose to replace each component by itself, so that its trial makes further steps of EM."""
    for component in state.mixture.components:
        if component.exact or component in state.converged:
            continue
        state.converged.add(component)
        if any(state.is_new("refits", count, component) for count in range(REFITS)):
            yield Move([component], [component])


def changes_of_family(state: State) -> Iterator[Move]:
    """Propose the set that a careful fit chooses for a component, if it is of another kind or ends a misfit.

    For a general set, one of a lower degree is proposed too.
    """
    for old in state.untried("family"):
        near = old.projection.distances < NEAR * gate(old.system.codimension) * old.noise
        core = old.own[(near & old.reached)[old.own]]
        if len(core) < 2000:
            core = core[without_pivots(old.model, old.projection.take(core))]
        fit = best_fit(state.cloud, old.rows[core], state.rules, old.model)
        is_other = fit is not None and (fit.model.kind != old.model.kind or (fit.white and not old.white))
        new = build_component(state.cloud, fit.model, old.members) if fit and is_other else None
        if new:
            # A set with further equations has fewer members, on which its choice may be another.
            if new.system.dimension == old.system.dimension:
                state.is_new("family", new)
            yield Move([old], [new])
        # A few points of other sets can pay for a degree more, and EM would hand them back.
        if old in state.mixture.masses and old.system.degree > 1 and not old.exact and not old.model.family.is_named:
            rules = replace(state.rules, degree=old.system.degree - 1, most_noise=EFFECT_SIZE * old.noise)
            lower = best_component(state.cloud, old.rows[core], rules)
            if lower and lower.noise < rules.most_noise:
                yield Move([old], [lower])


def higher_degrees(state: State) -> Iterator[Move]:
    """Propose a set of the next degree in the place of a lone set that misfits, and of any small ones that patch it."""
    higher = next_degree(state)
    if higher:
        state.higher = None
        yield Move(state.mixture.components, [higher])


def next_degree(state: State) -> Component | None:
    """Return the set of the next degree that leaves white noise on the members of a lone general set, if any does."""
    if not state.mixture.masses:
        return None
    cloud = state.cloud
    (main, *others) = sorted(state.mixture.components, key=len, reverse=True)
    if main.model.family.is_named or main.exact or (main.white and not others):
        return None
    if sum(map(len, others)) > DISPLACED * len(main) or any(np.median(main.gates(c.members)) > REACH for c in others):
        return None
    members = np.unique(np.concatenate([component.members for component in state.mixture.components]))
    if state.is_new_region("higher", cloud.mask(members), NEW_REGION):
        points = cloud.points[subsample(members, 1500)]
        fit = whitened(Fit(main.model, points, main.system.descend(points), state.rules))
        state.higher = build_component(cloud, fit.model, members) if fit else None
    return state.higher


def regrowths(state: State) -> Iterator[Move]:
    """Propose each component grown further, over the points of the other components too."""
    cloud = state.cloud
    everything = np.ones(len(state.cloud), bool)
    for old in state.untried("regrow"):
        if old.is_sure and sum(len(c) for c in state.mixture.masses if c.is_sure) > len(cloud) - GROWN * len(old):
            continue
        new = None
        if old.system.codimension == 1 and can_trace(cloud, state.rules) and not (old.exact and old.system.degree < 3):
            new = _retraced(state, old)
        if not new and old.system.dimension and (old.exact or old.system.codimension > 1 or state.rules.frame):
            new = grow(cloud, old.members, everything, state.rules, old.model)
        if new and _adds(old, new.members) and (len(new) > len(old) or not old.exact):
            yield Move([old], [new])


def _retraced(state: State, old: Component) -> Component | None:
    """Return a hypersurface traced again from its own members, or None if that reaches no further.

    A named shape that is large and leaves only noise is no approximation of a higher degree, so its degree is not
    raised.
    """
    cloud = state.cloud
    core = old.own[old.reached[old.own]]
    everything = np.ones(len(state.cloud), bool)
    rules = replace(state.rules, degree=old.system.degree) if old.is_sure else state.rules
    even = cloud.even_clutter(len(cloud) / 2)
    traced = trace(cloud, old.rows[core], everything, rules, even, old.projection.feet[core])
    return component_of(cloud, traced, everything, state.rules) if traced and _adds(old, traced.members) else None


def _adds(old: Component, rows: Integers) -> bool:
    """Return whether some rows reach clearly beyond those that a component could take by EM."""
    within = old.reached & (old.projection.distances < gate(old.system.codimension) * old.noise)
    return int(np.count_nonzero(~old.at(rows, within, False))) > (0 if old.exact else 0.05 * len(old))
