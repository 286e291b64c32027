"""Clusters of hypersurfaces that run into each other at small angles, where a greedy search goes astray."""

from collections.abc import Iterator

import numpy as np

from ...fitting.noise import gate
from ...mixture.component import Component
from ...mixture.seams import PARALLEL
from ...polynomials.arrays import Integers
from ..state import State

# A cluster stops growing once it has this many components.
_MOST_SETS = 12


def doubtful_clusters(state: State) -> Iterator[list[Component]]:
    """Yield the clusters that have not been tried: a doubtful hypersurface, those alongside it, and so on."""
    for first in state.untried("cluster"):
        if first.system.codimension > 1 or state.rules.frame:
            continue
        cluster = [first] if _is_doubtful(state, first) else []
        for component in cluster:
            if len(cluster) < _MOST_SETS and _is_doubtful(state, component):
                cluster += [other for other in _alongside(state, component, component.own) if other not in cluster]
        if cluster and state.is_new("cluster", state.origins(*cluster)):
            yield cluster


def _is_doubtful(state: State, component: Component) -> bool:
    """Return whether a component may have strayed from one set to another, or ends where another takes over."""
    if component.exact or state.prior.trusts(component):
        return False
    beyond = np.flatnonzero(~component.reached)
    return (
        not component.white
        or (not component.model.family.is_named and component.system.degree > 2)
        or bool(_alongside(state, component, beyond))
    )


def _alongside(state: State, component: Component, places: Integers) -> list[Component]:
    """Return the other hypersurfaces that run parallel to a component and within its noise, at some of its rows.

    ``places`` are indices into the component's ``rows``.
    """
    found, reach = [], gate(1) * component.noise
    rows = component.rows[places[component.projection.distances[places] < reach]]
    for other in state.mixture.touching([component]):
        near = rows[other.at(rows, other.projection.distances, np.inf) < gate(1) * other.noise]
        if other.system.codimension == 1 and len(near) > 2:
            ours, theirs = (each.system.normals(state.cloud.points[near]) for each in (component, other))
            cosines = np.abs(np.einsum("pv,pv->p", ours, theirs))
            if np.count_nonzero(cosines > PARALLEL) > 2:
                found.append(other)
    return found
