"""On real surfaces every further freedom is significant, so each must also show an effect of some size."""

from dataclasses import replace

import numpy as np

from ..fitting.neighbours import nearest, spread
from ..fitting.noise import EFFECT_SIZE, gate, median, residual_pattern, tailed_rms
from ..fitting.rules import parameter_count
from ..fitting.selection import choose
from .cloud import Cloud
from .component import Component, describe
from .mixture import Mixture
from .polish import polished

_PATCHES, _PATCH = 10, 50
# Correlated residuals count for little, so a small part of a rough cloud needs up to this many of them for each parameter.
_SMALL_SHARE, _RESIDUALS_PER_PARAMETER = 0.06, 40
# A lower degree may give up the points beyond this share, as a higher one bends to take in strays.
_CORE = 0.8


def rough_share(mixture: Mixture) -> float:
    """The share of the components' points that are on sets which fit closely but only nearly, as in a scan."""
    cloud, sizes = mixture.cloud, np.array([len(component.members) for component in mixture.components])
    rough = [is_close(cloud, component) and _correlated(cloud, component) for component in mixture.components]
    return float(sizes @ rough / max(sizes.sum(), 1))


def is_close(cloud: Cloud, component: Component) -> bool:
    """Whether a set fits too well to be a wrong one, though not exactly. A flat cannot bend, and gets more room."""
    room = 4 if component.system.degree == 1 < component.system.dimension else 1
    return cloud.rules.floor < component.noise and cloud.is_crisp(component.noise / room)


def _correlated(cloud: Cloud, component: Component) -> bool:
    """Roughness can change quickly along a set, so it is read from a few patches at the points' full density."""
    rows = component.members
    if len(rows) > 2 * _PATCHES * _PATCH:
        points = cloud.points[rows]
        rows = rows[np.unique(nearest(points[spread(len(rows), _PATCHES)], points, _PATCH)[0])]
    pattern = residual_pattern(cloud.points[rows], component.projection.feet[rows], component.system.codimension)
    return not pattern.white


def typical_noise(mixture: Mixture) -> float:
    """The noise of the median point's component."""
    components = mixture.components
    return median(np.repeat([c.noise for c in components], [len(c.members) for c in components]))


def simplified(mixture: Mixture) -> Mixture:
    """Lower every degree that does not shrink the residuals by the effect size, and drop slight components."""
    cloud = mixture.cloud
    for _ in range(3):
        lowered = (_lowered(mixture, component) or component for component in mixture.components)
        kept = tuple(component for component in lowered if not _slight(component, len(cloud)))
        if kept == mixture.components:
            break
        mixture = polished(Mixture(cloud, kept), steps=3).pruned()
    return mixture


def _slight(component: Component, total: int) -> bool:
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
    for degree in range(1, system.degree):
        rules, kept = replace(cloud.rules, degree=degree, dimension=system.dimension), rows
        for _ in range(3):
            if (fit := choose(cloud.points[kept], rules, degree)) is None:
                break
            distances = fit.system.descend(cloud.points[rows]).distances
            kept = rows[distances < gate(system.codimension) * fit.noise]
        if fit is None:
            continue
        lower, own = (np.min([d, *others], axis=0) for d in (distances, component.projection.distances[rows]))
        bound = EFFECT_SIZE * min(max(component.noise, typical_noise(mixture)), EFFECT_SIZE * component.noise)
        core = len(kept) > _CORE * len(rows) and fit.noise < bound
        if core or tailed_rms(lower, fit.noise) < EFFECT_SIZE * tailed_rms(own, fit.noise):
            return describe(cloud, fit.system, component.members)
    return None
