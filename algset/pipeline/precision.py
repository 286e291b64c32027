"""Give an exact set the last digits that the search could not see, because of its noise floor or of added noise."""

from dataclasses import replace

import numpy as np

from ..fitting.families import General
from ..fitting.neighbours import subsample
from ..fitting.noise import gate, median
from ..fitting.selection import choose
from ..fitting.sharpening import sharpen
from ..mixture.cloud import Cloud
from ..mixture.component import Component, build_component
from ..mixture.objective import Mixture

# A point is a stray if it is this many times as far from its set as the typical one. At least the given share is kept.
_STRAY, _KEPT = 8, 0.95


def at_full_precision(mixture: Mixture) -> tuple[Mixture, bool]:
    """Replace each component by the set that fits its true points to the last digit, if there is one.

    Returns the mixture, and whether steps in the points are still taken to be rounding. They are not if most are exact,
    as are the values of a function on a grid.
    """
    cloud = mixture.cloud.without_dither()
    is_dithered = cloud is not mixture.cloud
    candidates = {old: _exact_set(cloud, old) for old in mixture.components if old.exact or is_dithered}
    exact = {old: new for old, new in candidates.items() if new}
    # Among noisy sets, an exact one is only a step of the rounding, or the sweep of a beam.
    if not exact or (is_dithered and 2 * sum(map(len, exact)) < sum(map(len, mixture.masses))):
        return mixture, True
    others = (build_component(cloud, c.model, c.members) for c in mixture.components if c not in exact)
    return Mixture(cloud, [*exact.values(), *filter(None, others)]), False


def _exact_set(cloud: Cloud, component: Component) -> Component | None:
    """Return the component that fits the members in ``cloud`` to the last digit, unless the given one does already."""
    model = component.model
    near = component.member_projection.distances < gate(component.system.codimension) * component.noise
    points = cloud.points[subsample(component.members[near], max(600, 4 * len(model.system.coefficients)))]
    rules = replace(cloud.rules, dimension=model.system.dimension)
    if not component.exact:
        # The added noise has let in some points of the sets that cross this one, and the true points show which.
        distances = model.system.descend(points).distances
        points = points[distances <= max(_STRAY * median(distances), np.quantile(distances, _KEPT))]
        fit = choose(points, rules)
        is_one_step = np.ptp(points, axis=0).min() == 0 and model.system.rank > 0
        if fit is None or not fit.exact or is_one_step or np.mean(fit.projection.distances > 10 * fit.noise) > 0.1:
            return None
        model = fit.model
    system = sharpen(model.system, points, rules)
    if system is not model.system:
        model = General(system.degree).model(system)
    return None if model is component.model else build_component(cloud, model, component.members)
