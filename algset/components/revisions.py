"""The moves that change components that a mixture already has. Each says whether it did."""

from dataclasses import replace
from itertools import combinations
from math import log

import numpy as np

from ..fitting.neighbours import LANDMARKS
from ..fitting.noise import EFFECT_SIZE, gate, median
from ..fitting.rules import parameter_count
from ..fitting.selection import may_be_irreducible
from ..polynomials.arrays import Integers
from ..polynomials.system import System
from .component import Component
from .factors import can_factor
from .growth import grow
from .irreducible import split
from .merging import FEW, joint, main_part, mergeable, trimmed_joint
from .mixture import Mixture
from .partition import best_effort
from .patches import GLANCE, find_patches
from .polish import reconsidered
from .regrouping import regroupings
from .seams import SEAM_LOSS, touching
from .state import State

# The nats on each residual that a simpler set may lose: as the effect size allows if it fits closely, and else little.
_CLOSE_LOSS, _NOISY_LOSS = log(EFFECT_SIZE), 0.1
_MOST_REJOINED = 6
# The points for each parameter that support a set well.
_SUPPORT = 20
# A component with less than this share of the points of the larger ones may be a fragment.
_SMALL = 0.75


def revise(state: State) -> bool:
    """Polish; let each component look inside itself, grow, and change its kind; then merge and regroup them."""
    state.polish(steps=2)
    changed = sum(_overgrow(state, component) for component in state.survivors()) > 0
    for move in (look_inside, _regrow, _reconsider, _divide):
        for component in state.survivors():
            changed |= state.is_new(move.__name__, [component]) and move(state, component)
    changed |= merge(state)
    changed |= _merge_trimmed(state)
    if changed:
        state.polish(steps=3)
    for _ in range(3):
        if not (_regroup(state) or _rejoin(state)):
            break
        changed = True
    return changed


def is_plain(mixture: Mixture) -> bool:
    """Whether the components are flats and quadrics that leave only noise, and do not run into each other."""
    components = mixture.components
    simple = all(c.fit.white and not mixture.cloud.is_coarse(c.noise) and c.system.degree <= 2 for c in components)
    twisted = any(c.system.dimension == 1 < c.system.rank for c in components)
    return simple and not twisted and not any(map(touching, combinations(components, 2)))


def look_inside(state: State, component: Component) -> bool:
    """Grow from patches that are finer or thinner than the component, which may be a loose fit to several sets."""
    cloud, found = state.cloud, False
    patches = find_patches(cloud, component.members, GLANCE, state.rng, component if component.fit.white else None)
    # Curvature alone makes the patches of a true set somewhat surprising.
    least = GLANCE.chance * (4 if component.fit.white else 2)
    for patch in [patch for patch in patches if patch.surprise > least][:3]:
        if component not in state.mixture.components:
            break
        part = grow(cloud, patch.rows, state.free(component), cloud.rules, ceiling=1.4 * component.noise)
        if part and _is_same(part, component):
            break
        found |= state.offer(part)
    return found


def _is_same(part: Component, whole: Component) -> bool:
    """Whether a region grown inside a component has only found that component once more."""
    if part.system.dimension != whole.system.dimension or part.noise < 0.8 * whole.noise:
        return False
    return part.system.kind == whole.system.kind or bool(np.isin(whole.members, part.members).mean() > 0.8)


def _regrow(state: State, component: Component) -> bool:
    free = state.free(component)
    if free.sum() - len(component.members) <= 5 + len(component.members) / 50:
        return False
    rules, system = state.cloud.rules, component.system
    # A well-supported set of high degree would only use more freedom to take in another set as a factor.
    if component.fit.white and system.degree >= 4 and len(component.members) > _SUPPORT * parameter_count(system):
        rules = replace(rules, degree=system.degree)
    # Points that it shares with another set would hold it to that set.
    shares = state.mixture.responsibilities[state.mixture.components.index(component), component.members]
    seed = component.members[shares >= min(0.8, median(shares))]
    return state.offer(grow(state.cloud, seed, free, rules, system))


def _overgrow(state: State, component: Component) -> bool:
    """Among too many components to try in groups, let a small one grow over the other small ones."""
    mixture = state.mixture
    sizes = [len(c.members) for c in mixture.components]
    if len(sizes) <= FEW or len(component.members) > (bound := _SMALL * np.quantile(sizes, 0.8)):
        return False
    large = [c for c in mixture.components if len(c.members) > bound]
    whole = grow(state.cloud, component.members, ~mixture.owned(large), state.cloud.rules)
    if whole is None or len(whole.members) < 1.3 * len(component.members):
        return False
    state.offer(whole)
    return len(state.mixture.components) < len(sizes)


def _reconsider(state: State, component: Component) -> bool:
    """Choose its kind anew, with care, and try again to factor it."""
    if other := reconsidered(state.mixture, state.mixture.components.index(component)):
        return state.offer(other, [component], _CLOSE_LOSS)
    # The pieces of a space curve are found by chance, and are cheap to look for again.
    cheap = can_factor(component.system) or component.system.dimension == 1 < component.system.rank
    if not cheap or not (state.is_new("split", [component]) or component.is_crossed):
        return False
    return take_apart(state, component)


def take_apart(state: State, component: Component) -> bool:
    """Replace a reducible component by its pieces, whatever the likelihood says."""
    if pieces := split(state.cloud, component, [c for c in state.mixture.components if c is not component], state.rng):
        state.mixture = state.mixture.replaced([component, *pieces], pieces)
    return bool(pieces)


def _divide(state: State, component: Component) -> bool:
    """A loose hypersurface may run between two true ones, which then lie on its two sides."""
    cloud, system, members = state.cloud, component.system, component.members
    if component.fit.white or system.codimension > 1 or cloud.is_crisp(component.noise):
        return False
    feet = component.projection.feet[members]
    above = np.einsum("pv,pv->p", cloud.points[members] - feet, system.normals(feet)) > 0
    bounded = cloud.under(replace(cloud.rules, degree=system.degree))
    halves = [half for side in (above, ~above) if (half := best_effort(bounded, members[side]))]
    return len(halves) == 2 and state.offer_together(halves, [component])


def merge(state: State, move: str = "merge") -> bool:
    """Merge groups for as long as any is one set. Groups that a ``move`` of this name has tried are passed over."""
    cloud, merged = state.cloud, False
    while True:
        tolerated = EFFECT_SIZE * state.mixture.typical_noise if cloud.rules.rough else 0.0
        for group in mergeable(state.mixture.components):
            if state.is_new(move, group) and (whole := joint(cloud, group, tolerated)):
                if cloud.rules.rough or cloud.is_close(whole.fit):
                    loss = _CLOSE_LOSS * (1 + cloud.rules.rough)
                else:
                    loss = SEAM_LOSS if touching(group, whole) else _NOISY_LOSS
                if state.offer(whole, group, loss):
                    merged = True
                    break
        else:
            return merged


def _merge_trimmed(state: State) -> bool:
    """Merge a pair that only some stray points of either keep apart, if the mixture can spare those."""
    cloud, components = state.cloud, state.mixture.components
    if len(components) > FEW or cloud.rules.rough:
        return False
    # A flat has no spare branch, and an exact set meets no point by chance.
    bent = [c for c in components if c.system.rank and c.noise > cloud.rules.floor]
    scattered = [c for c in bent if len(main_part(c)) < 0.95 * min(len(c.core), LANDMARKS)]
    for pair in combinations(components, 2):
        doubtful = any(c in scattered for c in pair) or (any(c in bent for c in pair) and _meet(*pair))
        if not doubtful or pair[0].system.dimension != pair[1].system.dimension or not state.is_new("trim", pair):
            continue
        whole = trimmed_joint(cloud, pair)
        if whole and not split(cloud, whole, pair, state.rng) and state.offer_together([whole], pair):
            return True
    return False


def _regroup(state: State) -> bool:
    if not state.is_new("regroup", state.mixture.components):
        return False
    joints = [pieces for group in regroupings(state.mixture) if (pieces := _irreducible(state, *group))]
    if joints and state.offer_together([piece for pieces in joints for piece in pieces]):
        return True
    return len(joints) > 1 and sum(map(state.offer_together, joints)) > 0


def _irreducible(state: State, system: System, rows: Integers) -> list[Component]:
    whole = grow(state.cloud, rows, np.ones(len(state.cloud), bool), state.cloud.rules, system)
    return [] if whole is None else split(state.cloud, whole, state.mixture.components, state.rng) or [whole]


def _rejoin(state: State) -> bool:
    """Where noise or misfit leaves doubt, try one set of any degree for two components or for all but one."""
    cloud, mixture, components = state.cloud, state.mixture, state.mixture.components
    crisp = cloud.is_crisp(mixture.typical_noise)
    # Two plain sets are tried as one by a merger, but in noise it may take more to follow one curve.
    if not 1 < len(components) <= _MOST_REJOINED or (is_plain(mixture) and (crisp or len(components) < 4)):
        return False
    # A few outliers are more likely what the group has missed than clutter.
    missed = (mixture.labels < 0) & (np.mean(mixture.labels < 0) < 0.05)
    groups = [pair for pair in combinations(components, 2) if _meet(*pair)]
    for group in groups if crisp else [*combinations(components, len(components) - 1), *groups]:
        apart = crisp or len(group) == 1 or len({c.system.dimension for c in group}) > 1
        if (apart and all(c.fit.white for c in group)) or not state.is_new("rejoin", group):
            continue
        whole = best_effort(cloud, np.flatnonzero(mixture.owned(group) | missed))
        if whole is None or whole.noise > 1.6 * max(c.noise for c in group) or not may_be_irreducible(whole.system):
            continue
        if not split(cloud, whole, group, state.rng) and state.offer_together([whole], group):
            return True
    return False


def _meet(first: Component, second: Component) -> bool:
    """Whether a tenth of the smaller one's points could as well be the larger one's."""
    small, large = sorted((first, second), key=lambda c: len(c.members))
    near = large.projection.distances[small.members] < gate(large.system.codimension) * large.noise
    return bool(np.mean(near & large.reaches(small.members)) > 0.1)
