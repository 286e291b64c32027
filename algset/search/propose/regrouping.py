"""Put hypersurfaces together again from their segments.

Where sets cross at a small angle, a growing region can leave one for the other, and a curve can end up in many parts.
No move of a single component mends that. So all are cut where they meet, and the segments are dealt out anew.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from ...fitting.fit import Fit
from ...fitting.neighbours import spread
from ...fitting.noise import EFFECT_SIZE, gate
from ...fitting.spectrum import principal_frame
from ...mixture.cloud import Cloud, connected_parts
from ...mixture.component import Component, build_component
from ...mixture.partition import best_fit
from ...polynomials.arrays import Floats, Integers, Mask, kernel
from ...polynomials.monomials import monomial_count, monomials
from ...polynomials.system import Frame
from ..moments import FINEST, MOST_MONOMIALS, least_quotient, quadratic_form
from ..state import Move, State
from .clusters import doubtful_clusters

# In the plane at most this many segments are regrouped, and fewer in more columns.
_MOST_SEGMENTS = 40
# A segment has at least this many points, times the square of its dimension.
_SMALLEST_SEGMENT = 6
# The nats that each parameter of a group's equation costs.
_PARAMETER = 4.0
# The nats that a group costs besides.
_OVERHEAD = 10.0
# The nats that a point costs when no group takes it.
_LEFT_OUT = 1.5


class Group(NamedTuple):
    """Some segments, the degree of an equation that fits them all, and the nats that it costs with its residuals.

    Degree zero marks the segments of an existing component, which is kept as it is.
    """

    segments: frozenset[int]
    degree: int
    cost: float


def regroupings(state: State) -> Iterator[Move]:
    """Propose, for each cluster of hypersurfaces that run into each other, the cheapest cover of its segments."""
    for cluster in doubtful_clusters(state):
        if len(cluster) > 1:
            yield from _regrouped(state, cluster)


def _regrouped(state: State, cluster: list[Component]) -> Iterator[Move]:
    """Yield the move to the cheapest cover of a cluster's segments, if that cover has any new set."""
    cloud, span = state.cloud, state.cloud.points.shape[1]
    degrees = [d for d in range(1, state.rules.degree + 1) if monomial_count(span, d) <= MOST_MONOMIALS]
    cuts = sorted(_cut(cluster), key=lambda cut: -len(cut[1]))[: _MOST_SEGMENTS // max(span - 1, 1)]
    if len(degrees) < 2 or len(cuts) < 2:
        return
    points = cloud.points[np.concatenate([owner.rows[places] for owner, places in cuts])]
    segments = _Segments.of(principal_frame(points, np.full(len(points), 1 / len(points))), cuts, degrees[-1])
    owners = {owner: frozenset(i for i, cut in enumerate(cuts) if cut[0] is owner) for owner, _ in cuts}
    # A component as it stands costs its parameters and its own residuals.
    present = {
        Group(own, 0, _PARAMETER * c.model.parameters + _OVERHEAD + segments.sizes[list(own)].sum() / 2): c
        for c, own in owners.items()
    }
    known = {(own, c.system.degree) for c, own in owners.items()}
    fresh = [g for degree in degrees for g in segments.groups(degree, span) if (g.segments, g.degree) not in known]
    cover = _cheapest_cover([*present, *fresh], segments.sizes)
    added: list[Component] = []
    for group in (group for group in cover if group.degree):
        rows = np.unique(np.concatenate([cuts[index][0].rows[cuts[index][1]] for index in group.segments]))
        fit = best_fit(cloud, rows, replace(state.rules, degree=group.degree))
        added += filter(None, [_with_shared_points(cloud, fit, rows, cluster) if fit else None])
    if added:
        yield Move([c for group, c in present.items() if group not in cover], added)


def _with_shared_points(cloud: Cloud, fit: Fit, rows: Integers, cluster: list[Component]) -> Component | None:
    """Return the component of a set fitted to some rows, with half of the cluster's other members that lie on it.

    The segments leave out the points where sets meet, so the new set takes its share of those.
    """
    others = np.setdiff1d(np.concatenate([component.members for component in cluster]), rows)
    others = others[fit.system.descend(cloud.points[others]).distances < 2 * fit.noise]
    return build_component(cloud, fit.model, np.union1d(rows, others[::2]))


def _cut(cluster: list[Component]) -> Iterator[tuple[Component, Integers]]:
    """Yield the segments of a cluster, each as its component and indices into that component's rows.

    A segment is a connected part of the members that no other component could claim.
    """
    for component in cluster:
        alone = np.ones(len(component), bool)
        for other in (other for other in cluster if other is not component):
            claims = other.reached & (other.projection.distances < gate(1, 0.98) * other.noise)
            alone &= ~other.at(component.members, claims, False)
        # A gap of a few points would not break the graph of neighbours, so it is widened.
        alone &= alone[component.neighbours[:, :3]].sum(axis=1) >= 2
        slopes = component.projection.slopes[component.own]
        alone &= slopes > 0.25 * np.median(slopes)
        smallest = _SMALLEST_SEGMENT * component.system.dimension**2
        for part in connected_parts(np.ascontiguousarray(component.neighbours[:, :6]), alone, smallest):
            yield component, component.own[part]


@dataclass(frozen=True, eq=False)
class _Segments:
    """The moments of some segments, from which an equation can be fitted to any group of them."""

    # The mean moments of the monomials, in units of each segment's noise: (segments, monomials, monomials).
    values: Floats
    # The mean moments of their gradients, in the same shape.
    gradients: Floats
    # The number of points in each segment.
    sizes: Floats
    # The largest rms residual, in units of its noise, at which an equation still fits each segment.
    limits: Floats
    # Whether each segment's residuals are only noise, so that no credit is due for shrinking them.
    whites: Mask

    @classmethod
    def of(cls, frame: Frame, cuts: list[tuple[Component, Integers]], degree: int) -> "_Segments":
        """Return the moments up to a degree, in the coordinates of a frame, of the segments that ``_cut`` yields."""
        basis = monomials(frame.span, degree)
        lower = monomials(frame.span, degree - 1)
        values, gradients, limits = [], [], []
        for owner, rows in cuts:
            limits.append(1.2 + 2 / sqrt(len(rows)) if owner.white else EFFECT_SIZE)
            rows = rows[spread(len(rows), 600)]
            noise = max(sqrt(np.mean(owner.projection.distances[rows] ** 2)), 0.7 * owner.noise, 3 * FINEST)
            at = basis(frame.coordinates(owner.cloud.points[owner.rows[rows]]))
            feet = lower(frame.coordinates(owner.projection.feet[rows]))
            values.append(at.T @ at / (len(rows) * noise**2))
            gradients.append(basis.gradient_moments(feet.T @ feet / len(rows), frame.scales))
        sizes = np.array([len(rows) for _, rows in cuts], float)
        return cls(np.array(values), np.array(gradients), sizes, np.array(limits), np.array([c.white for c, _ in cuts]))

    def groups(self, degree: int, span: int) -> list[Group]:
        """Return groups of segments that one equation of this degree fits, by a beam search that adds one at a time."""
        size, count = monomial_count(span, degree), len(self.sizes)
        values, gradients = (np.ascontiguousarray(m[:, :size, :size]) for m in (self.values, self.gradients))
        trials, found = np.eye(count, dtype=bool), []
        depth = 2 if count * size < 700 else 1
        while len(trials):
            ratios = _fit_groups(values, gradients, self.sizes, trials)
            fits = np.flatnonzero((ratios < self.limits**2).all(axis=1))
            costs = np.maximum(ratios[fits], trials[fits] * self.whites) @ self.sizes / 2
            # For each segment, the beam keeps the groups in which it joins the most points at the least misfit.
            order = np.argsort(costs - 3 * np.sqrt(trials[fits] @ self.sizes) - trials[fits] @ self.sizes / 2)
            ranked = trials[fits[order]]
            order = order[(ranked & (np.cumsum(ranked, axis=0) <= depth)).any(axis=1)]
            found += [
                Group(frozenset(np.flatnonzero(trials[row]).tolist()), degree, cost)
                for row, cost in zip(fits[order], costs[order] + _PARAMETER * (size - 1) + _OVERHEAD, strict=True)
            ]
            beam = trials[fits[order]]
            trials = np.unique((beam[:, None] | np.eye(count, dtype=bool))[~beam], axis=0)
        return found


def _cheapest_cover(groups: list[Group], sizes: Floats) -> list[Group]:
    """Return the cheapest groups that cover the segments, by an integer program. A segment left out has a price."""
    from scipy.optimize import LinearConstraint, milp

    table = np.zeros((len(sizes), len(groups)))
    for column, group in zip(table.T, groups, strict=True):
        column[list(group.segments)] = 1
    costs = np.array([group.cost for group in groups])
    useful = np.flatnonzero(costs < _LEFT_OUT * sizes @ table)
    costs = np.r_[costs[useful], _LEFT_OUT * sizes]
    table = np.hstack([table[:, useful], np.eye(len(sizes))])
    options = {"node_limit": 20, "mip_rel_gap": 1e-3, "presolve": False}
    solution = milp(costs, constraints=LinearConstraint(table, 1), integrality=np.ones(len(costs)), options=options).x
    return [] if solution is None else [groups[index] for index in useful[solution[: len(useful)] > 0.5]]


def _fit_groups(values: Floats, gradients: Floats, sizes: Floats, groups: Mask) -> Floats:
    """Return the mean squared residual of each group's equation on each of its segments, as (groups, segments).

    ``groups`` is a mask of that shape. The equation is Taubin's, found by inverse iteration.
    """
    size, ratios = values.shape[1], np.zeros(groups.shape)
    scratch = np.empty((size, size)), np.empty((size, size)), np.empty(size), np.empty(size)
    _fill_ratios(values, gradients, sizes, groups, ratios, scratch)
    return ratios


@kernel
def _fill_ratios(
    values: Floats, gradients: Floats, sizes: Floats, groups: Mask, ratios: Floats, scratch: tuple
) -> None:
    root, slopes, equation, pull = scratch
    size = len(equation)
    for g in range(len(groups)):
        for a in range(size):
            for b in range(size):
                root[a, b] = slopes[a, b] = 0.0
            for s in range(len(sizes)):
                for b in range(size if groups[g, s] else 0):
                    root[a, b] += sizes[s] * values[s, a, b]
                    slopes[a, b] += sizes[s] * gradients[s, a, b]
        least_quotient(root, slopes, equation, pull, 6)
        for s in range(len(sizes)):
            if groups[g, s]:
                ratios[g, s] = abs(
                    quadratic_form(values[s], equation) / (quadratic_form(gradients[s], equation) + 1e-300)
                )
