"""Noisy sets in exact flats, as in a table with a column for the group, or in a few drawings at different heights.

A component is to be the smallest set that holds its points, and no likelihood can show that an exact flat is too large:
every point in it gains by the directions without noise, and so does every outlier. Like irreducibility, this is
therefore a constraint. A flat that its points do not fill is searched in its own coordinates.
"""

from dataclasses import replace

import numpy as np

from ..fitting.families import Flats, General, Model
from ..fitting.neighbours import local_dimension, nearest, subsample
from ..mixture.cloud import Cloud
from ..mixture.component import THIN, Component, build_component
from ..mixture.objective import Mixture
from ..polynomials.system import Frame, System
from .loop import run
from .polishing import polish
from .state import State
from .thresholds import MOST

# The dimension of a flat's points is measured on this many of them for each dimension of the flat.
_PROBES = 40
# The points do not fill the flat if their dimension is less than its own by this much.
_SHORTFALL = 0.35


def within_exact_flats(state: State) -> Mixture | None:
    """Return the sets inside the flats, if all components are exact flats and nearly all their points are on such sets.

    Otherwise return None. Beside flats that their points fill, a narrow one is a flat too, and no noisy curve.
    """
    cloud = state.cloud
    flats = sorted(state.mixture.components, key=len, reverse=True)
    if cloud.rules.dimension or cloud.rules.shapes or cloud.rules.frame or cloud.rules.noise_is_known:
        return None
    if not flats or any(flat.system.rank or not flat.exact for flat in flats):
        return None
    components: list[Component] = []
    # This many more points may be in flats that hold no smaller sets.
    spare = (1 - MOST) * sum(map(len, flats))
    for flat in flats:
        inner = _sets_in(state, flat) if flat.system.dimension > 1 else []
        if not inner:
            spare -= len(flat)
        if spare < 0:
            return None
        components += inner or [flat]
    # A skewed background is narrow at the end of a column, so in the last flat it would take the tails of the noise.
    return Mixture(Cloud.of(cloud.points, cloud.rules), components)


def _sets_in(state: State, flat: Component) -> list[Component]:
    """Return the sets inside one flat; none unless they are thin, leave white noise, and hold most of its points."""
    frame = flat.system.frame
    points = (flat.member_points - frame.origin) @ frame.axes
    some = points[subsample(np.arange(len(points)), _PROBES * frame.span)]
    if local_dimension(nearest(some, some, 8, np.arange(len(some))).squares) > frame.span - _SHORTFALL:
        return []
    inner = State.of(Cloud.of(points, state.rules), state.prior, state.rng, state.budget)
    run(inner, inner.prior.proposers)
    polish(inner.mixture)
    found = [component for component in inner.mixture.components if component.white and component.thickness < THIN]
    if sum(map(len, found)) < MOST * len(flat):
        return []
    embedded = (build_component(flat.cloud, _embedded(c.system, frame), flat.members[c.members]) for c in found)
    return list(filter(None, embedded))


def _embedded(system: System, flat: Frame) -> Model:
    """Return a set that is given along the axes of a flat as a set in the whole space."""
    own = system.frame
    frame = Frame(flat.origin + flat.axes @ own.origin, flat.axes @ own.axes, own.scales)
    if not system.rank:
        return Flats().model(frame)
    return General(system.degrees[0]).model(replace(system, frame=frame))
