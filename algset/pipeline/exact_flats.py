"""Noisy sets in exact flats, as in a table with a column for the group, or in a few drawings at different heights.

The objective takes noise to be alike in all directions, so it prefers the flat, which has none. Each is therefore
searched in its own coordinates, as the whole cloud is when it lies in one.
"""

from collections.abc import Callable

import numpy as np

from ..fitting.families import Flats, General
from ..fitting.neighbours import local_dimension, nearest, subsample
from ..mixture.cloud import Cloud
from ..mixture.component import THIN, Component, build_component
from ..mixture.objective import Mixture
from ..search.thresholds import MOST
from .chart import Chart

# The dimension of a flat's points is measured on so many for each of its own, and must fall short by the second.
_PROBES, _SHORTFALL = 40, 0.35


def within_exact_flats(mixture: Mixture, search: Callable[[Cloud], Mixture]) -> Mixture:
    """The sets inside the flats, if all the components are exact flats and nearly all their points are on such sets.

    Among faces that are filled, a narrow one is a face too, and no noisy curve.
    """
    cloud, flats = mixture.cloud, sorted(mixture.components, key=len, reverse=True)
    if cloud.rules.dimension or cloud.rules.shapes or cloud.rules.frame or cloud.rules.noise_is_known:
        return mixture
    if not flats or any(flat.system.rank or not flat.exact for flat in flats):
        return mixture
    components, spare = [], (1 - MOST) * sum(map(len, flats))
    for flat in flats:
        inner = _sets_in(flat, search) if flat.system.dimension > 1 else []
        if (spare := spare - (not inner) * len(flat)) < 0:
            return mixture
        components += inner or [flat]
    # A skewed background is narrow at the end of a column, so in the last flat it would take the tails of the noise.
    return Mixture(Cloud.of(cloud.points, cloud.rules), components)


def _sets_in(flat: Component, search: Callable[[Cloud], Mixture]) -> list[Component]:
    """None unless they are thin, leave only noise, and hold most of its points."""
    cloud, frame = flat.cloud, flat.system.frame
    chart = Chart(frame.origin, 1.0, frame.axes, cloud.rules.floor)
    points = chart.inward(cloud.points[flat.members])
    some = points[subsample(np.arange(len(points)), _PROBES * frame.span)]
    own = local_dimension(nearest(some, some, 8, np.arange(len(some))).squares)
    if own > frame.span - _SHORTFALL:
        return []
    found = [c for c in search(Cloud.of(points, cloud.rules)).components if c.white and c.thickness < THIN]
    if sum(map(len, found)) < MOST * len(flat):
        return []
    systems = [chart.system(component.system) for component in found]
    models = (General(s.degrees[0]).model(s) if s.rank else Flats().model(s.frame) for s in systems)
    inner = (build_component(cloud, model, flat.members[c.members]) for model, c in zip(models, found, strict=True))
    return list(filter(None, inner))
