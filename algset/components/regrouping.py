"""Put hypersurfaces together again from their segments.

Where sets cross at a small angle, a growing region can leave one for the other, and a curve can end up in many parts.
No move of a single component mends that. So all are cut where they meet, and the segments are dealt out anew.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, milp

from ..fitting.neighbours import spread
from ..fitting.noise import EFFECT_SIZE, gate
from ..polynomials.arrays import Floats, Integers, Mask, kernel
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import System
from .component import Component
from .mixture import Mixture

_MOST_MONOMIALS = 130
_MOST_SEGMENTS = 48
_SMALLEST_SEGMENT = 6
# Moments square the condition number, so they cannot see a residual below this.
_FINEST = 3e-6
# The nats that a parameter costs, and that a point costs when no group takes it.
_PARAMETER, _LEFT_OUT = 4.0, 1.5


class Group(NamedTuple):
    """Some segments, the equation that fits them all, and the nats that it costs with its residuals."""

    segments: frozenset[int]
    degree: int
    coefficients: Floats
    cost: float


def regroupings(mixture: Mixture) -> list[tuple[System, Integers]]:
    """The sets, with their points, of the cheapest cover of the segments. Those that the mixture has are left out."""
    cloud, frame = mixture.cloud, mixture.cloud.background.frame
    degrees = [d for d in range(1, cloud.rules.degree + 1) if monomial_count(frame.span, d) <= _MOST_MONOMIALS]
    cuts = sorted(_cut(mixture), key=lambda cut: -len(cut[1]))[: _MOST_SEGMENTS // max(frame.span - 1, 1)]
    if cloud.rules.frame or len(degrees) < 2 or len({owner for owner, _ in cuts}) < 2:
        return []
    segments = _Segments.of(mixture, cuts, degrees[-1])
    owners = {owner: frozenset(i for i, cut in enumerate(cuts) if cut[0] is owner) for owner, _ in cuts}
    # A component as it stands has no equation here, and costs its parameters and its own residuals.
    present = [
        Group(own, 0, np.empty(0), _PARAMETER * (len(c.system.coefficients) - 2) + segments.sizes[list(own)].sum() / 2)
        for c, own in owners.items()
    ]
    fresh = [group for degree in degrees for group in segments.groups(degree, frame.span)]
    known = {(own, c.system.degree) for c, own in owners.items()}
    return [
        (
            System(frame, group.coefficients[:, None], (group.degree,), 1),
            np.unique(np.concatenate([cuts[index][1] for index in group.segments])),
        )
        for group in _cheapest_cover(present + fresh, segments.sizes)
        if group.degree and (group.segments, group.degree) not in known
    ]


def _cut(mixture: Mixture) -> Iterator[tuple[Component, Integers]]:
    """The connected parts of each hypersurface, without the points that another could claim."""
    claims = [
        (c.projection.distances < gate(c.system.codimension, 0.98) * c.noise) & (shares > 0.03)
        for c, shares in zip(mixture.components, mixture.responsibilities, strict=True)
    ]
    alone = np.sum(claims, axis=0) < 2
    for index, component in enumerate(mixture.components):
        if component.system.codimension == 1:
            own = alone & (mixture.labels == index)
            for rows in mixture.cloud.islands(own, _SMALLEST_SEGMENT * component.system.dimension**2):
                yield component, rows


@dataclass(frozen=True, eq=False)
class _Segments:
    """For each segment the mean moments of the monomials and of their gradients, the first in units of its noise."""

    values: Floats
    gradients: Floats
    sizes: Floats
    limits: Floats
    # Whether its residuals are only noise, so that no credit is due for shrinking them.
    whites: Mask

    @classmethod
    def of(cls, mixture: Mixture, cuts: list[tuple[Component, Integers]], degree: int) -> "_Segments":
        cloud, frame = mixture.cloud, mixture.cloud.background.frame
        basis, lower = monomials(frame.span, degree), monomials(frame.span, degree - 1)
        values, gradients, limits = [], [], []
        for owner, rows in cuts:
            limits.append(1.2 + 2 / sqrt(len(rows)) if owner.fit.white else EFFECT_SIZE)
            rows = rows[spread(len(rows), 600)]
            noise = max(sqrt(np.mean(owner.projection.distances[rows] ** 2)), 0.7 * owner.noise, _FINEST)
            at = basis(frame.coordinates(cloud.points[rows]))
            feet = lower(frame.coordinates(owner.projection.feet[rows]))
            values.append(at.T @ at / (len(rows) * noise**2))
            gradients.append(basis.gradient_moments(feet.T @ feet / len(rows), frame.scales))
        sizes = np.array([len(rows) for _, rows in cuts], float)
        return cls(
            np.array(values), np.array(gradients), sizes, np.array(limits), np.array([c.fit.white for c, _ in cuts])
        )

    def groups(self, degree: int, span: int) -> list[Group]:
        """Groups that one equation of this degree fits, by a beam search that adds a segment at a time."""
        size, count = monomial_count(span, degree), len(self.sizes)
        values, gradients = (np.ascontiguousarray(m[:, :size, :size]) for m in (self.values, self.gradients))
        trials, found = np.eye(count, dtype=bool), []
        depth = 2 if count * size < 700 else 1
        while len(trials):
            coefficients, ratios = _fit_groups(values, gradients, self.sizes, trials)
            fits = np.flatnonzero((ratios < self.limits**2).all(axis=1))
            costs = np.maximum(ratios[fits], trials[fits] * self.whites) @ self.sizes / 2
            # Each segment sends on the groups in which it joins the most points at the least misfit.
            order = np.argsort(costs - 3 * np.sqrt(trials[fits] @ self.sizes) - trials[fits] @ self.sizes / 2)
            ranked = trials[fits[order]]
            order = order[(ranked & (np.cumsum(ranked, axis=0) <= depth)).any(axis=1)]
            found += [
                Group(frozenset(np.flatnonzero(trials[row]).tolist()), degree, coefficients[row], cost)
                for row, cost in zip(fits[order], costs[order] + _PARAMETER * (size - 1), strict=True)
            ]
            beam = trials[fits[order]]
            trials = np.unique((beam[:, None] | np.eye(count, dtype=bool))[~beam], axis=0)
        return found


def _cheapest_cover(groups: list[Group], sizes: Floats) -> list[Group]:
    table = np.zeros((len(sizes), len(groups)))
    for column, group in zip(table.T, groups, strict=True):
        column[list(group.segments)] = 1
    costs = np.array([group.cost for group in groups])
    useful = np.flatnonzero(costs < _LEFT_OUT * sizes @ table)
    costs, table = np.r_[costs[useful], _LEFT_OUT * sizes], np.hstack([table[:, useful], np.eye(len(sizes))])
    options = {"node_limit": 20, "mip_rel_gap": 1e-3, "presolve": False}
    solution = milp(costs, constraints=LinearConstraint(table, 1), integrality=np.ones(len(costs)), options=options).x
    return [] if solution is None else [groups[index] for index in useful[solution[: len(useful)] > 0.5]]


@kernel
def _fit_groups(values: Floats, gradients: Floats, sizes: Floats, groups: Mask) -> tuple[Floats, Floats]:
    """Each group's equation (Taubin's, by inverse iteration), and its mean squared residual on each of its segments."""
    size = values.shape[1]
    equations, ratios = np.ones((len(groups), size)), np.zeros(groups.shape)
    root, slopes, pull = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    for g in range(len(groups)):
        root[:], slopes[:], equation = 0.0, 0.0, equations[g]
        for s in np.flatnonzero(groups[g]):
            for a in range(size):
                for b in range(size):
                    root[a, b] += sizes[s] * values[s, a, b]
                    slopes[a, b] += sizes[s] * gradients[s, a, b]
        for a in range(size):
            ridge = 1e-14 * root[a, a]
            for b in range(a + 1):
                total = root[a, b] - _dot(root[a], root[b], b)
                root[a, b] = total / root[b, b] if b < a else sqrt(max(total, 0.0) + ridge)
        for _ in range(6):
            for a in range(size):
                pull[a] = (_dot(slopes[a], equation, size) - _dot(root[a], pull, a)) / root[a, a]
            for a in range(size - 1, -1, -1):
                equation[a] = pull[a] / root[a, a]
                for b in range(a):
                    pull[b] -= root[a, b] * equation[a]
            equation /= sqrt(_dot(equation, equation, size))
        for s in np.flatnonzero(groups[g]):
            residual, slope = 0.0, 1e-300
            for a in range(size):
                residual += equation[a] * _dot(values[s, a], equation, size)
                slope += equation[a] * _dot(gradients[s, a], equation, size)
            ratios[g, s] = abs(residual / slope)
    return equations, ratios


@kernel
def _dot(first: Floats, second: Floats, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += first[i] * second[i]
    return total
