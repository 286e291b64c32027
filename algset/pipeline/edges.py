"""A skewed cloud is densest along its edges, where a coarse background cannot follow it. Those edges are no sets."""

import numpy as np

from ..mixture.component import Component
from ..mixture.objective import Mixture

# The core of a set and the shells beside it, in noise levels.
_CORE, _SHELL = 1.0, (2.5, 4.5)
# At an edge one shell keeps this share of the core's density, and the other has less than this share of that.
_DENSE, _EMPTY = 0.1, 0.15
_PARALLEL = 0.9


def without_edges(mixture: Mixture) -> Mixture:
    """The mixture, or none if all its sets are thick and most of their points are on edges."""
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
