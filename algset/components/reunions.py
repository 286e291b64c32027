"""The moves that make one set of several components of a mixture. Each says whether it did."""

from itertools import combinations
from math import log

import numpy as np

from ..fitting.neighbours import LANDMARKS
from ..fitting.noise import EFFECT_SIZE, gate
from ..fitting.selection import may_be_irreducible
from ..polynomials.arrays import Integers
from ..polynomials.system import System
from .component import Component
from .growth import grow
from .irreducible import split
from .merging import FEW, joint, main_part, mergeable, trimmed_joint
from .partition import best_effort
from .regrouping import regroupings
from .seams import SEAM_LOSS, touching
from .state import State

# The nats on each residual that a simpler set may lose: as the effect size allows if it fits closely, and else little.
CLOSE_LOSS, _NOISY_LOSS = log(EFFECT_SIZE), 0.1
_MOST_REJOINED = 6


def merge(state: State, move: str = "merge") -> bool:
    """Merge groups for as long as any is one set. Groups that a ``move`` of this name has tried are passed over."""
    cloud, merged = state.cloud, False
    while True:
        tolerated = EFFECT_SIZE * state.mixture.typical_noise if cloud.rules.rough else 0.0
        for group in mergeable(state.mixture.components):
            if state.is_new(move, group) and (whole := joint(cloud, group, tolerated)):
                if cloud.rules.rough or cloud.is_close(whole.fit):
                    loss = CLOSE_LOSS * (1 + cloud.rules.rough)
                else:
                    loss = SEAM_LOSS if touching(group, whole) else _NOISY_LOSS
                if state.offer(whole, group, loss):
                    merged = True
                    break
        else:
            return merged


def merge_trimmed(state: State) -> bool:
    """Merge a pair that only some stray points of either keep apart, if the mixture can spare those."""
    cloud, components = state.cloud, state.mixture.components
    if len(components) > FEW or cloud.rules.rough:
        return False
    # A flat has no spare branch, and an exact set meets no point by chance.
    bent = [c for c in components if c.system.rank and c.noise > cloud.rules.floor]
    scattered = [c for c in bent if len(main_part(c)) < 0.95 * min(len(c.core), LANDMARKS)]
    for pair in combinations(components, 2):
        doubtful = any(c in scattered for c in pair) or (any(c in bent for c in pair) and _meet(*pair))
        if not doubtful or pair[0].system.dimension != pair[1].system.dimension or not state.is_new("trim", pair):
            continue
        whole = trimmed_joint(cloud, pair)
        if whole and not split(cloud, whole, pair, state.rng) and state.offer_together([whole], pair):
            return True
    return False


def regroup(state: State) -> bool:
    """Cut hypersurfaces where they meet, and deal the segments out again."""
    if not state.is_new("regroup", state.mixture.components):
        return False
    joints = [pieces for group in regroupings(state.mixture) if (pieces := _irreducible(state, *group))]
    if joints and state.offer_together([piece for pieces in joints for piece in pieces]):
        return True
    return len(joints) > 1 and sum(map(state.offer_together, joints)) > 0


def _irreducible(state: State, system: System, rows: Integers) -> list[Component]:
    whole = grow(state.cloud, rows, np.ones(len(state.cloud), bool), state.cloud.rules, system)
    return [] if whole is None else split(state.cloud, whole, state.mixture.components, state.rng) or [whole]


def rejoin(state: State) -> bool:
    """Where noise or misfit leaves doubt, try one set of any degree for two components or for all but one."""
    cloud, mixture, components = state.cloud, state.mixture, state.mixture.components
    crisp = cloud.is_crisp(mixture.typical_noise)
    # Two plain sets are tried as one by a merger, but in noise it may take more to follow one curve.
    if not 1 < len(components) <= _MOST_REJOINED or (mixture.is_plain and (crisp or len(components) < 4)):
        return False
    # A few outliers are more likely what the group has missed than clutter.
    missed = (mixture.labels < 0) & (np.mean(mixture.labels < 0) < 0.05)
    groups = [pair for pair in combinations(components, 2) if _meet(*pair)]
    for group in groups if crisp else [*combinations(components, len(components) - 1), *groups]:
        apart = crisp or len(group) == 1 or len({c.system.dimension for c in group}) > 1
        if (apart and all(c.fit.white for c in group)) or not state.is_new("rejoin", group):
            continue
        whole = best_effort(cloud, np.flatnonzero(mixture.owned(group) | missed))
        if whole is None or whole.noise > 1.6 * max(c.noise for c in group) or not may_be_irreducible(whole.system):
            continue
        if not split(cloud, whole, group, state.rng) and state.offer_together([whole], group):
            return True
    return False


def _meet(first: Component, second: Component) -> bool:
    """Whether a tenth of the smaller one's points could as well be the larger one's."""
    small, large = sorted((first, second), key=lambda c: len(c.members))
    near = large.projection.distances[small.members] < gate(large.system.codimension) * large.noise
    return bool(np.mean(near & large.reaches(small.members)) > 0.1)
