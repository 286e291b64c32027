"""The moves that change one component of a mixture, and the order of all moves. Each says whether it did."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.noise import median
from ..fitting.rules import parameter_count
from .component import Component
from .factors import can_factor
from .growth import grow
from .irreducible import split
from .merging import FEW
from .partition import best_effort
from .patches import GLANCE, find_patches
from .polish import reconsidered
from .reunions import CLOSE_LOSS, merge, merge_trimmed, regroup, rejoin
from .state import State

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
    changed |= merge_trimmed(state)
    if changed:
        state.polish(steps=3)
    for _ in range(3):
        if not (regroup(state) or rejoin(state)):
            break
        changed = True
    return changed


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
        return state.offer(other, [component], CLOSE_LOSS)
    # The pieces of a space curve are found by chance, and are cheap to look for again.
    cheap = can_factor(component.system) or component.system.dimension == 1 < component.system.rank
    if not cheap or not (state.is_new("split", [component]) or component.is_crossed):
        return False
    return take_apart(state, component)


def take_apart(state: State, component: Component, rivals: Sequence[Component] = ()) -> bool:
    """Replace a reducible component by its pieces, whatever the likelihood says. ``rivals`` may be among them."""
    known = [c for c in (*state.mixture.components, *rivals) if c is not component]
    if pieces := split(state.cloud, component, known, state.rng):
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
