"""Two answers of the search that a look at the whole mixture overturns."""

import numpy as np

from ..fitting.fit import Fit
from ..fitting.neighbours import subsample
from ..fitting.whitening import whitened
from ..mixture.component import Component, build_component
from ..mixture.objective import Mixture

# The core of a set and the shells beside it, in noise levels.
_CORE, _SHELL = 1.0, (2.5, 4.5)
# At an edge one shell keeps this share of the core's density, and the other has less than this share of that.
_DENSE, _EMPTY = 0.1, 0.15
_PARALLEL = 0.9
# Patches on a set hold less than this share of its points, and keep within so many of its gates.
_PATCHES, _NEAR = 0.3, 5.0
# One set is as close as several if its noise is within this factor.
_AS_CLOSE = 1.1
_FITTED = 1500


def as_one_set(mixture: Mixture) -> Mixture:
    """A lone set that misfits, with any small ones that patch it, as the set of the next degree if that leaves noise.

    The search takes such misfit for roughness, as there are no other sets to show that the cloud has none.
    """
    if not mixture.components:
        return mixture
    cloud, (main, *others) = mixture.cloud, sorted(mixture.components, key=len, reverse=True)
    if main.model.family.irreducible or main.exact or (main.white and not others):
        return mixture
    if sum(map(len, others)) > _PATCHES * len(main) or any(np.median(main.gates(c.members)) > _NEAR for c in others):
        return mixture
    members = np.unique(np.concatenate([component.members for component in mixture.components]))
    points = cloud.points[subsample(members, _FITTED)]
    higher = whitened(Fit(main.model, points, main.system.descend(points), cloud.rules))
    new = higher and higher.noise < _AS_CLOSE * main.noise and build_component(cloud, higher.model, members)
    return Mixture(cloud, [new]) if new else mixture


def without_edges(mixture: Mixture) -> Mixture:
    """The mixture, or none if all its sets are thick and most of their points are on edges.

    A skewed cloud is densest along its edges, where a coarse background cannot follow it.
    """
    components = mixture.components
    if not components or any(component.close for component in components):
        return mixture
    on_edges = sum(len(component) for component in components if _is_edge(mixture, component))
    return Mixture(mixture.cloud) if 2 * on_edges > sum(map(len, components)) else mixture


def _is_edge(mixture: Mixture, component: Component) -> bool:
    system, cloud = component.system, mixture.cloud
    if system.codimension != 1 or cloud.rules.noise_is_known:
        return False
    rows, feet = component.rows[component.reached], component.projection.feet[component.reached]
    normals = system.normals(feet)
    heights = np.einsum("pv,pv->p", cloud.points[rows] - feet, normals) / component.noise
    # A set that runs alongside explains its own points.
    owners, counted = np.array(mixture.owners(rows), object), np.ones(len(rows), bool)
    for other in set(owners) - {None, component}:
        if other.system.codimension == 1:
            own = owners == other
            cosines = np.einsum("pv,pv->p", normals[own], other.system.normals(cloud.points[rows[own]]))
            counted[own] = np.abs(cosines) < _PARALLEL
    core = np.sum(np.abs(heights) < _CORE) / (2 * _CORE)
    low, high = sorted(
        np.sum(counted & (side > _SHELL[0]) & (side < _SHELL[1])) / (_SHELL[1] - _SHELL[0])
        for side in (heights, -heights)
    )
    return bool(high > _DENSE * core and low < _EMPTY * high)
