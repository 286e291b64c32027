"""Where two components run into each other with the same tangents, as the parts of one set do."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from ..fitting.neighbours import nearest, subsample
from ..fitting.noise import median
from .component import Component

# The cosine above which tangents are parallel.
PARALLEL = 0.92
# The price for each point of the smaller of two surfaces with a seam, which is nearly the bit that says which side of
# it the point is on; and the price if the larger is named. The named faces of a designed part pay nothing.
_SEAM, _NAMED_SEAM = 0.6, 0.2
# The nats that say where a general surface stops, which are those of three parameters.
_PLACE = 15.0


def join_smoothly(first: Component, second: Component) -> bool:
    """Whether the points that both could claim are some, and the sets are parallel at most of them."""
    if first.system.dimension != second.system.dimension or not first.system.dimension:
        return False
    if second not in first.joints:
        first.joints[second] = _are_parallel(first, second)
    return first.joints[second]


def _are_parallel(first: Component, second: Component) -> bool:
    shared = first.claims[first.cloud.mask(second.rows[second.claims])[first.rows[first.claims]]]
    if len(shared) < 3:
        return False
    feet = first.projection.feet[subsample(shared, 40)]
    # The equations of one set may vanish on the other too, so each is asked only where it has members.
    landmarks = (c.projection.feet[c.own] for c in (first, second))
    here, there = (each[nearest(feet, each, 1).indices[:, 0]] for each in landmarks)
    if first.system.codimension == 1:
        return (
            median(np.abs(np.einsum("pv,pv->p", first.system.normals(here), second.system.normals(there)))) > PARALLEL
        )
    overlaps = first.system.tangents(here) @ second.system.tangents(there).transpose(0, 2, 1)
    return median(np.linalg.svd(overlaps, compute_uv=False)[:, -1]) > PARALLEL


def seam_cost(changed: Sequence[Component], neighbours: Sequence[Component], design: float) -> float:
    """The price of the seams of some components, with each other and with their neighbours.

    Two general surfaces can follow any one, and their densities would describe the border between them for nothing.
    """
    changed, neighbours = ([c for c in group if c.system.dimension > 1] for group in (changed, neighbours))
    total = 0.0
    for pair in (*combinations(changed, 2), *product(changed, neighbours)):
        small, large = sorted(pair, key=len)
        price = _SEAM * len(small) + _PLACE
        if large.model.family.irreducible:
            price = _NAMED_SEAM * len(small) * (1 - design if small.model.family.irreducible else 1)
        total += price if price and not small.cells.isdisjoint(large.cells) and join_smoothly(small, large) else 0
    return total
