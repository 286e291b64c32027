"""The search on rough sets, such as scanned surfaces, whose residuals are shared between neighbours.

There every further freedom is significant, so each must also show an effect of some size.
"""

from dataclasses import replace

import numpy as np

from ..fitting.neighbours import nearest, spread
from ..fitting.noise import EFFECT_SIZE, gate, residual_pattern, tailed_rms
from ..fitting.rules import parameter_count
from ..fitting.selection import choose
from ..polynomials.arrays import Integers, Mask
from .cloud import Cloud
from .component import Component, describe
from .growth import grow
from .mixture import Mixture
from .proposals import propose
from .reunions import merge
from .revisions import look_inside
from .state import State

# A cloud is rough if sets that fit only nearly hold this share of the points.
ROUGH = 0.42
_PATCHES, _PATCH = 10, 50
_FINER = 4
# Correlated residuals count for little, so a small component needs up to this many of them for each parameter.
_SMALL_SHARE, _RESIDUALS_PER_PARAMETER = 0.06, 40
# A lower degree may give up the points beyond this share, as a higher one bends to take in strays.
_CORE = 0.8
# A fresh fragment is measured against this share of the usual total.
_FRAGMENT = 0.1


def rough_share(mixture: Mixture) -> float:
    """The share of the components' points that are on sets which fit closely but only nearly, as in a scan."""
    cloud, sizes = mixture.cloud, np.array([len(component.members) for component in mixture.components])
    rough = [cloud.is_close(component.fit) and _correlated(cloud, component) for component in mixture.components]
    return float(sizes @ rough / max(sizes.sum(), 1))


def _correlated(cloud: Cloud, component: Component) -> bool:
    """Roughness can change quickly along a set, so it is read from a few patches at the points' full density."""
    rows = component.members
    if len(rows) > 2 * _PATCHES * _PATCH:
        points = cloud.points[rows]
        rows = rows[np.unique(nearest(points[spread(len(rows), _PATCHES)], points, _PATCH)[0])]
    pattern = residual_pattern(cloud.points[rows], component.projection.feet[rows], component.system.codimension)
    return not pattern.white


def climb_rough(state: State, typical: float) -> Mixture:
    """Find rough sets, whose residuals are about ``typical``. Some move would always gain, so few are made."""
    # What is far finer than the surfaces is the pattern in which they were sampled, such as the plane of one sweep.
    rules = replace(state.cloud.rules, rough=True, floor=max(state.cloud.rules.floor, typical / _FINER))
    cloud = state.cloud.under(rules)
    # A product of rough sets is hard to factor, so the higher degrees must beat what quadrics have found.
    state.cloud = cloud.under(replace(rules, degree=min(rules.degree, 2)))
    state.mixture = Mixture(cloud, state.mixture.components)
    for _ in range(2):
        propose(state)
    state.cloud = cloud
    state.polish(steps=2)
    for component in state.survivors():
        if rules.degree > 2 and component.system.rank:
            _raise_degree(state, component)
    for round_ in range(4):
        # Fresh fragments that are as fine as the main surfaces get one chance to merge before they are judged.
        fresh = (round_ < 2 and _look_inside_loose(state)) or not round_
        _simplify(state, spared=fresh * EFFECT_SIZE * state.mixture.typical_noise)
        if not (merge(state, f"merge {round_}") or fresh):
            break
        state.polish(steps=3)
    return state.mixture


def _look_inside_loose(state: State) -> bool:
    """A loose component may be a blob around a small object, as when it has taken over dropped fragments."""
    loose = (c for c in state.survivors() if c.noise > 2 * state.mixture.typical_noise and state.is_new("look", [c]))
    return sum(look_inside(state, component) for component in loose) > 0


def _raise_degree(state: State, component: Component) -> None:
    """Grow a component over its neighbours too, and keep the result if it replaces several as well as they fit."""
    cloud = state.cloud
    whole = grow(cloud, component.members, np.ones(len(cloud), bool), cloud.rules, component.system)
    if whole is not None and whole.system.degree > 2:
        parts = [c for c in state.mixture.components if np.isin(c.members, whole.members).mean() > 0.8]
        if sum(c.system.rank for c in parts) > 1 or whole.noise * EFFECT_SIZE < component.noise:
            state.offer(whole, parts, loss=0.05)


def _simplify(state: State, spared: float) -> None:
    """Lower every degree that does not shrink the residuals by the effect size, and drop slight components.

    Those with less noise than is ``spared`` are held to a lower standard.
    """
    for _ in range(3):
        mixture = state.mixture
        lowered = (_lowered(mixture, component) or component for component in mixture.components)
        total = min(len(mixture.cloud), 2 * max((len(c.members) for c in mixture.components), default=0))
        kept = tuple(c for c in lowered if not _slight(c, total * (_FRAGMENT if c.noise < spared else 1)))
        if kept == mixture.components:
            break
        state.mixture = Mixture(mixture.cloud, kept)
        state.polish(steps=3)


def _slight(component: Component, total: float) -> bool:
    """Whether a component is both small, beside a ``total`` that the largest sets, and poorly supported."""
    size, system = len(component.members), component.system
    needed = parameter_count(system) * min(total / size, _RESIDUALS_PER_PARAMETER)
    return size < _SMALL_SHARE * total and size * system.codimension < needed


def _lowered(mixture: Mixture, component: Component) -> Component | None:
    """A set of lower degree that fits about as well, when other components take what they can."""
    cloud, system = mixture.cloud, component.system
    if system.degree == 1 or component.noise <= cloud.rules.floor:
        return None
    rows = component.members[spread(len(component.members), 800)]
    others = [c.projection.distances[rows] for c in mixture.components if c is not component and c.reaches(rows).any()]
    # A second sheet may have taken points of a larger component, or far strays. Either would wreck a first fit.
    shared = _on_larger(mixture, component, rows)
    own_points = cloud.points[rows[~shared]]
    offsets = np.linalg.norm(own_points - np.median(own_points, axis=0), axis=1)
    start = rows[~shared][offsets <= np.quantile(offsets, _CORE)]
    for degree in range(1, system.degree):
        rules, kept = replace(cloud.rules, degree=degree, dimension=system.dimension), start
        for _ in range(3):
            if (fit := choose(cloud.points[kept], rules, degree)) is None:
                break
            distances = fit.system.descend(cloud.points[rows]).distances
            kept = rows[distances < gate(system.codimension) * fit.noise]
        if fit is None:
            continue
        lower, own = (np.min([d, *others], axis=0) for d in (distances, component.projection.distances[rows]))
        bound = EFFECT_SIZE * min(max(component.noise, mixture.typical_noise), EFFECT_SIZE * component.noise)
        close = fit.noise < bound or fit.is_warped(component.fit)
        core = close and len(np.union1d(kept, rows[shared])) > _CORE * len(rows)
        if core or tailed_rms(lower, fit.noise) < EFFECT_SIZE * tailed_rms(own, fit.noise):
            return describe(cloud, fit.system, component.members if len(kept) > _CORE * len(rows) else kept)
    return None


def _on_larger(mixture: Mixture, component: Component, rows: Integers) -> Mask:
    """Which of some members a larger component could take; none, if that is nearly all."""
    shared = np.zeros(len(rows), bool)
    for other in mixture.components:
        if len(other.members) > len(component.members) and other.reaches(rows).any():
            shared |= other.projection.distances[rows] < gate(other.system.codimension) * other.noise
    return shared & (shared.mean() < 0.95)
