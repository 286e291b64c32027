"""The surcharges of the priors for machined parts and for rough scans."""

from dataclasses import dataclass
from math import log, log2
from weakref import WeakKeyDictionary

import numpy as np

from ..fitting.families import Model
from ..fitting.neighbours import spread
from ..mixture.component import Component
from ..mixture.prices import MixturePrices
from ..polynomials.arrays import Floats
from ..polynomials.system import System

# At an edge of a surface, a member's foreign neighbours lie opposite to its fellow members. Chance reaches this cosine
# between the two directions, and so many members are measured.
_OPPOSED_BY_CHANCE, _EDGE_PROBES = 0.12, 400
# The nats that a member of a general surface pays for each unit of that cosine.
_EDGE = 4.5
# On rough data, the nats that each point must gain for a doubling of the degree, and for e times the parameters.
# Twenty scanned flat faces gain at most 0.45 as quadrics, and a true ellipsoid gains 0.7 over a sphere.
_DEGREE, _PARAMETERS = 0.5, 0.3
# A set whose normals agree to this squared cosine, at so many points, is a warped flat. Each point pays the third
# number.
_WARPED, _WARP_PROBES, _WARP = 0.996, 160, 0.7
# A cut in half must gain this times log 2 in each normal direction, which is a factor of 1.5 in rms. Shares of the
# cloud are priced down to the second number.
_CUT, _SMALLEST_SHARE = 0.58, 1 / 25
# A loose flat could stand in for the background. Each point pays a nat at this noise, and little below it.
_LOOSE = 0.055
# A rough cloud has about so many independent residuals, so a parameter must be worth as many points as share one.
_INDEPENDENT, _MOST_SHARING = 400, 6

_edge_shares: WeakKeyDictionary[Component, float] = WeakKeyDictionary()


def edge_share(surface: Component) -> float:
    """Estimate the share of a surface's members that lie where it ends and other points go on.

    Where two sets only cross, the members lie on both sides of the foreign points, and the share is zero. It is zero
    too for any set that is no surface in space.
    """
    if surface.system.dimension != 2 or surface.system.codimension > 1:
        return 0.0
    if surface not in _edge_shares:
        cloud, places = surface.cloud, spread(len(surface), _EDGE_PROBES)
        points, neighbours = cloud.points[surface.members[places]], cloud.neighbours[surface.members[places]]
        foreign = ~cloud.mask(surface.members)[neighbours]
        outward = np.einsum("pn,pnv->pv", foreign, cloud.points[neighbours] - points[:, None])
        inward = cloud.points[surface.members[surface.neighbours[places]]].mean(axis=1) - points
        lengths = np.linalg.norm(outward, axis=1) * np.linalg.norm(inward, axis=1) + 1e-300
        opposed = -np.sum(np.einsum("pv,pv->p", outward, inward) / lengths)
        by_chance = _OPPOSED_BY_CHANCE * np.count_nonzero(foreign.any(axis=1))
        _edge_shares[surface] = max(opposed - by_chance, 0) / len(places)
    return _edge_shares[surface]


class PartPrices(MixturePrices):
    """A machined part is made of named faces, which may run into each other smoothly."""

    def of_component(self, component: Component) -> float:
        """Make a general surface pay for its edges.

        The estimate of the density along a set is too low at an edge. Without this price, one surface that bends
        through several faces would gain by having fewer edges than they have.
        """
        return 0.0 if component.model.family.is_named else _EDGE * len(component) * edge_share(component)

    def of_seam(self, small: Component, large: Component) -> float:
        both_named = small.model.family.is_named and large.model.family.is_named
        return 0.0 if both_named else super().of_seam(small, large)


@dataclass(frozen=True)
class ScanPrices(PartPrices):
    """On a rough surface neighbours share their residuals, so any further freedom gains a little on every point.

    These prices demand an effect size of it, and not mere significance. The ``weight`` scales those for one set.
    """

    weight: float = 1.0
    allows_misfit = True

    def of_freedom(self, model: Model) -> float:
        system = model.system
        freedom = max(model.parameters / (system.codimension * (system.dimension + 1)), 1)
        return self.weight * system.rank * (_DEGREE * log2(system.degree) + _PARAMETERS * log(freedom))

    def of_curvature(self, system: System, feet: Floats) -> float:
        """A real wall sags, and a scanner bends it further, so a nearly flat set must gain more to be curved."""
        if system.rank != 1 or system.codimension > 1:
            return 0.0
        normals = system.normals(feet[spread(len(feet), _WARP_PROBES)])
        is_nearly_flat = np.linalg.eigvalsh(normals.T @ normals)[-1] > _WARPED * len(normals)
        return self.weight * _WARP if is_nearly_flat else 0.0

    def halved(self) -> "ScanPrices":
        return ScanPrices(self.weight / 2)

    def of_component(self, component: Component) -> float:
        count, total = len(component), len(component.cloud)
        cut = -_CUT * component.system.codimension * log(max(count / total, _SMALLEST_SHARE))
        looseness = (component.noise / _LOOSE) ** 4
        sharing = min(total / _INDEPENDENT, _MOST_SHARING)
        return super().of_component(component) + count * (cut + looseness) + sharing * component.fixed_cost
