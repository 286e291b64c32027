"""Proposers of mergers. An irreducible set need not be connected, so even distant pieces of it are joined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...fitting.fit import Fit
from ...fitting.neighbours import subsample
from ...fitting.noise import gate
from ...fitting.prices import NO_SURCHARGE
from ...fitting.rules import Rules
from ...fitting.selection import choose
from ...mixture.component import THIN, Component, build_component
from ...mixture.partition import best_fit
from ...mixture.seams import ends_at, join_smoothly
from ...polynomials.monomials import monomial_count
from ..state import Move, State
from ..thresholds import MERGER_SLACK, NEAR, PARTNERS

# This many members of each component are used to test whether another set passes through it.
_PROBES = 5


def merges(state: State) -> Iterator[Move]:
    """Propose to merge each component with those whose points its set nearly passes through, and with the nearest."""
    cloud, listed = state.cloud, state.mixture.components
    if len(listed) < 2:
        return
    probes = np.vstack([cloud.points[np.resize(subsample(c.members, _PROBES), _PROBES)] for c in listed])
    centres = np.array([component.system.frame.origin for component in listed])
    dimensions = np.array([component.system.dimension for component in listed])
    # Once scraps are gone, a far piece may be among the nearest few.
    for first in state.untried(f"merge {len(listed) > PARTNERS + 1}"):
        reach = gate(first.system.codimension) * first.noise
        gates = np.median(first.system.descend(probes, cutoff=reach).distances.reshape(-1, _PROBES), axis=1) / reach
        alike = dimensions == first.system.dimension
        gaps = np.where(alike, np.linalg.norm(centres - first.system.frame.origin, axis=1), np.inf)
        near = np.argsort(gates)[: min(np.sum(gates < 4), 4 * PARTNERS)]
        for index in dict.fromkeys([*near, *np.argsort(gaps)[: PARTNERS + 1]]):
            second = listed[index]
            if first not in state.mixture.masses:
                break
            if second is first or second not in state.mixture.masses or not alike[index]:
                continue
            if state.is_new("pair", state.origins(first, second)):
                yield from (
                    Move([first, second], [whole]) for whole in _merged_components(state, first, second, index in near)
                )


def chains(state: State) -> Iterator[Move]:
    """Propose one curve for three or more that run smoothly into each other, where no merger of two might gain."""
    for first in state.untried("chain"):
        chain = [first] if first.system.dimension == 1 and not first.exact and not _is_sure(state, first) else []
        for part in chain:
            others = (c for c in state.mixture.touching([part]) if c not in chain and not _is_sure(state, c))
            chain += [other for other in others if len(chain) < PARTNERS and _continues(part, other)]
        # A set that only touches the others is the likeliest to be the largest.
        for parts in (chain, sorted(chain, key=len)[:-1]):
            if len(parts) <= 2 or not state.is_new("chain", state.origins(*parts)):
                continue
            fit = _joint_fit(state, parts, replace(state.rules, dimension=1))
            if fit:
                yield from (Move(parts, [whole]) for whole in _with_members(state, fit, parts))


def _continues(first: Component, second: Component) -> bool:
    """Return whether a curve runs smoothly into another component, with or without an overlap."""
    return second.system.dimension == 1 and (
        join_smoothly(first, second) or ends_at(first, second) or ends_at(second, first)
    )


def _with_members(state: State, fit: Fit, parts: Sequence[Component]) -> Iterator[Component]:
    """Yield the component that a fitted set makes with the parts' members that lie on it, if they are enough."""
    members = np.unique(np.concatenate([part.members for part in parts]))
    reach = NEAR * gate(fit.system.codimension) * fit.noise
    members = members[fit.system.descend(state.cloud.points[members], cutoff=reach).distances < reach]
    return filter(None, [build_component(state.cloud, fit.model, members)])


def _merged_components(state: State, first: Component, second: Component, near: bool) -> Iterator[Component]:
    """Yield up to two sets that fit most of the points of both components: one of their degree, and one of a higher.

    Parts that join smoothly may be approximations of any set. Others must save parameters by their merger. ``near``
    says that the first set passes close to the points of the second.
    """
    parts, rules, dimension = (first, second), state.rules, first.system.dimension
    smooth = not first.cells.isdisjoint(second.cells) and join_smoothly(first, second)
    parameters: float = sum(part.model.parameters for part in parts) + MERGER_SLACK
    own = highest = max(part.system.degree for part in parts)
    while first.system.codimension * (monomial_count(dimension + 1, highest + 1) - 1) <= parameters:
        highest += 1
    if smooth and not all(part.white and part.model.family.is_named for part in parts):
        highest, parameters = rules.degree, np.inf
    elif smooth and dimension == 2:
        highest = max(highest, 4)
    degrees = {own, own if first.exact and second.exact else min(highest, rules.degree)}
    if not near and all(_is_sure(state, part) for part in parts):
        degrees = {max(degrees)} if smooth else set()
    kinds = state.prior.kinds_of_merger(parts)
    if degrees and kinds:
        degrees = {max(degrees)}
        rules = replace(rules, shapes=rules.shapes or kinds)
    rules = replace(rules, dimension=dimension, most_parameters=parameters)
    for degree in sorted(degrees):
        fit = first in state.mixture.masses and _joint_fit(state, parts, replace(rules, degree=degree))
        if fit and fit.model.parameters <= parameters and (fit.system.degree > own or degree == min(degrees)):
            yield from _with_members(state, fit, parts)


def _is_sure(state: State, part: Component) -> bool:
    """Return whether a named set is well determined. Under a prior that allows misfit, it need not be white."""
    is_thin_shape = part.model.family.is_named and part.thickness < THIN / 10
    return is_thin_shape and (part.white or state.prior.prices.allows_misfit)


def _joint_fit(state: State, parts: Sequence[Component], rules: Rules) -> Fit | None:
    """Return one set that fits the points of all the parts about as well as their own sets do, or None.

    A fragment bends to take in what lies ahead of it, so the points that a first fit misses are left out.
    """
    size = max(60, 3 * max(len(part.system.coefficients) for part in parts))
    worst = max(part.noise for part in parts)
    cores = [part.members[part.reached[part.own]] for part in parts]
    points = np.vstack([state.cloud.points[subsample(core, size)] for core in cores])
    # The joint set may have more noise than the worst part, if a part may be bent or the prior allows misfit.
    for_bending = 0.0 if all(part.is_sure for part in parts) else 1.2
    for_misfit, for_final_misfit = (3, 2) if rules.prices.allows_misfit else (0, 0)
    limit = (1.3 + for_bending + for_misfit) * worst
    sampled = len(points) / sum(map(len, parts))
    fit = choose(points, replace(rules, prices=NO_SURCHARGE, sampled=sampled, most_noise=2 * limit), provisional=True)
    if fit is None or fit.noise > limit:
        return None
    for _ in range(2):
        reach = gate(fit.system.codimension, 0.98) * fit.noise
        kept = [core[fit.system.descend(state.cloud.points[core], cutoff=reach).distances < reach] for core in cores]
        if any(len(rows) < 0.6 * len(core) for rows, core in zip(kept, cores, strict=True)):
            return None
        before = fit
        fit = best_fit(state.cloud, np.unique(np.concatenate(kept)), rules, fit.model)
        if fit is None or fit.noise < 1.1 * worst or fit.noise > 0.9 * before.noise:
            break
    return fit if fit and fit.noise < (1.3 + for_final_misfit) * worst else None
