"""The connected pieces of some points on one set."""

from math import ceil, log

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..data.sampling import draw
from ..data.sources import ArraySource
from ..polynomials.arrays import Floats, Integers

# Pieces are found among so many points, and the others join the nearest of those.
_LINKED = 20_000
# Along a curve, a chance gap outreaches k neighbours on both sides about once in 2ᵏ, so k grows as the logarithm.
_NEIGHBOURS_PER_LOG = 3
# Fewer points than this are strays, and join the nearest piece.
_SMALLEST = 5


def pieces(feet: Floats) -> Integers:
    """Return the piece of each point of a set, numbered from the largest; -1 for one that is not finite.

    Two points are linked if each is among the other's nearest neighbours, so that a stray between pieces joins neither.
    """
    labels, finite = np.full(len(feet), -1), np.isfinite(feet).all(axis=1)
    if not finite.any():
        return labels
    some = draw(ArraySource(feet, ("",) * feet.shape[1]), _LINKED, 0).points
    count = min(ceil(_NEIGHBOURS_PER_LOG * log(len(some))) + 1, len(some))
    neighbours = KDTree(some).query(some, np.arange(count) + 1)[1]
    starts = np.repeat(np.arange(len(some)), count)
    graph = coo_array((np.ones(neighbours.size), (starts, neighbours.ravel())), (len(some),) * 2).tocsr()
    groups = connected_components(graph.multiply(graph.T), directed=False)[1]
    sizes = np.bincount(groups)
    kept = sizes[groups] >= min(_SMALLEST, sizes.max())
    found = groups[kept][KDTree(some[kept]).query(feet[finite])[1]]
    labels[finite] = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    return labels
