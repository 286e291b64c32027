"""The surcharges that the priors for machined parts and for rough scans add to the cost."""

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

# At an edge of a surface, a member's neighbours on other sets lie opposite to those on its own. By chance alone, the
# cosine between the one direction and the reverse of the other reaches this.
_OPPOSED_BY_CHANCE = 0.12
# That cosine is measured at this many members.
_EDGE_PROBES = 400
# The nats that a member of a general surface pays for each unit of that cosine.
_EDGE = 4.5
# On rough data, each point must gain these nats for a doubling of the degree. Twenty scanned flat faces gain at most
# 0.45 as quadrics.
_DEGREE = 0.5
# Each point must gain these nats for e times the parameters. A true ellipsoid gains 0.7 over a sphere.
_PARAMETERS = 0.3
# A set whose normals agree to this squared cosine is only a warped flat.
_WARPED = 0.996
# The normals are compared at this many points.
_WARP_PROBES = 160
# The nats that each point of a warped flat pays.
_WARP = 0.7
# Cutting a set in half must gain this times log 2 a point in each normal direction, which is a factor of 1.5 in rms.
_CUT = 0.58
# The price of a cut stops rising once a component has less than this share of the cloud.
_SMALLEST_SHARE = 1 / 25
# A loose flat could stand in for the background. Each point pays a nat at this noise, and little below it.
_LOOSE = 0.055
# A rough cloud has about this many independent residuals, so a parameter must be worth as many points as share one.
_INDEPENDENT = 400
# At most this many points are taken to share one residual.
_MOST_SHARING = 6

_edge_shares: WeakKeyDictionary[Component, float] = WeakKeyDictionary()


def edge_share(surface: Component) -> float:
    """Estimate the share of a surface's members that lie where it ends and other points go on.

    Where two sets only cross, the members lie on both sides of the foreign points, and the share is zero. It is zero
    too for any set that is no surface in space.
    """
    if surface.system.dimension != 2 or surface.system.codimension > 1:
        return 0.0
    if surface not in _edge_shares:
        cloud = surface.cloud
        places = spread(len(surface), _EDGE_PROBES)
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
    """The prices for a machined part, which is made of named faces that may run into each other smoothly."""

    def of_component(self, component: Component) -> float:
        """Make a general surface pay for its edges.

        The estimate of the density along a set is too low at an edge. Without this price, one surface that bends
        through several faces would gain by having fewer edges than they have.
        """
        return 0.0 if component.model.family.is_named else _EDGE * len(component) * edge_share(component)

    def of_seam(self, small: Component, large: Component) -> float:
        """Charge nothing for a smooth joint between two named faces, and the usual price for any other."""
        both_named = small.model.family.is_named and large.model.family.is_named
        return 0.0 if both_named else super().of_seam(small, large)


@dataclass(frozen=True)
class ScanPrices(PartPrices):
    """The prices for a rough scan.

    On a rough surface neighbours share their residuals, so any further freedom gains a little on every point. These
    prices demand an effect size of it, and not mere significance. ``weight`` scales the prices of freedom and
    curvature.
    """

    weight: float = 1.0
    allows_misfit = True

    def of_freedom(self, model: Model) -> float:
        """Return the nats that each point pays for the degree and the parameters of its set."""
        system = model.system
        freedom = max(model.parameters / (system.codimension * (system.dimension + 1)), 1)
        return self.weight * system.rank * (_DEGREE * log2(system.degree) + _PARAMETERS * log(freedom))

    def of_curvature(self, system: System, feet: Floats) -> float:
        """Return the nats that each point pays if a hypersurface is nearly flat at its ``feet``.

        A real wall sags, and a scanner bends it further, so a nearly flat set must gain more to be curved.
        """
        if system.rank != 1 or system.codimension > 1:
            return 0.0
        normals = system.normals(feet[spread(len(feet), _WARP_PROBES)])
        is_nearly_flat = np.linalg.eigvalsh(normals.T @ normals)[-1] > _WARPED * len(normals)
        return self.weight * _WARP if is_nearly_flat else 0.0

    def halved(self) -> "ScanPrices":
        return ScanPrices(self.weight / 2)

    def of_component(self, component: Component) -> float:
        """Add to the price of edges those for a small share of the cloud, for looseness, and for parameters."""
        count, total = len(component), len(component.cloud)
        cut = -_CUT * component.system.codimension * log(max(count / total, _SMALLEST_SHARE))
        looseness = (component.noise / _LOOSE) ** 4
        sharing = min(total / _INDEPENDENT, _MOST_SHARING)
        return super().of_component(component) + count * (cut + looseness) + sharing * component.fixed_cost
