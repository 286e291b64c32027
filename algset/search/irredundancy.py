"""A decomposition is irredundant: a set that is only a part of another is no component, however well it fits."""

from collections.abc import Sequence
from itertools import product
from math import log

import numpy as np

from ..fitting.noise import EFFECT_SIZE, gate, median, noise_level
from ..mixture.component import THIN, Component
from ..mixture.density import REACH
from .thresholds import FILLED, FINER, MOST, NEAR, SCRAP, SMALL_PART, UNSURE


def redundant(added: Sequence[Component], others: Sequence[Component]) -> tuple[Component, Component] | None:
    """Return the smallest component that lies in another, and that other; or None. One of the two must be ``added``."""
    pairs = [*product(added, [*added, *others]), *product(others, added)]
    found = ((part, whole) for part, whole in pairs if part is not whole and lies_in(part, whole))
    return min(found, key=lambda pair: len(pair[0]), default=None)


def are_one_set(components: Sequence[Component], whole: Component) -> bool:
    """Return whether two of some components differ from ``whole`` in their noise level alone, and so are that one set.

    The noise of a scan grows with range, so the near and the far side of a hidden wall would gain as two components.
    They are one if, each with its own noise, they lose less by sharing their parameters than those cost.
    """
    members = whole.cloud.mask(whole.members)
    parts = [c for c in components if c.model.kind == whole.model.kind and members[c.members].mean() > MOST]
    if len(parts) != 2 or not all(part.white and part.thickness < THIN for part in parts):
        return False
    loss, codimension = 0.0, whole.system.codimension
    for part in parts:
        own = part.member_projection.distances
        shared = whole.system.descend(part.member_points).distances
        levels = [max(noise_level(distances, codimension), whole.rules.floor) for distances in (own, shared)]
        loss += len(part) * codimension * log(levels[1] / levels[0])
    return loss < min(part.fixed_cost for part in parts)


def lies_in(part: Component, whole: Component) -> bool:
    """Return whether a component is only a part of another, as a row of a grid is of its plane.

    That is so if most of its points are within the other's noise, if it is a noisier part of the same named set, or if
    it is a scrap that the other misses.
    """
    lower = part.system.dimension < whole.system.dimension
    small = len(part) < SMALL_PART * (len(part) + len(whole))
    if part.system.dimension > whole.system.dimension and not small:
        return False
    if (lower and not part.system.dimension) or _casts_doubt(part, whole, small):
        return False
    near = whole.projection.distances < NEAR * gate(whole.system.codimension) * whole.noise
    # The equations of a component may vanish on a second one of its dimension, where it has no points.
    near &= whole.reached | lower | (len(whole.system.degrees) < 2)
    shared = np.mean(whole.at(part.members, near, False))
    noisier = shared > SMALL_PART and small and _is_noisier_part(part, whole)
    return bool(shared > MOST or noisier or _is_scrap(part, whole))


def _is_noisier_part(part: Component, whole: Component) -> bool:
    """Return whether ``whole`` is named and fits the part's points about as well, as when noise grows with range."""
    if part.system.dimension != whole.system.dimension or not whole.model.family.is_named:
        return False
    distances = whole.at(part.members, whole.projection.distances, np.inf)
    return median(distances) < EFFECT_SIZE * median(part.projection.distances[part.own])


def _casts_doubt(part: Component, whole: Component, small: bool) -> bool:
    """Return whether the part has far less noise than the whole, and the whole is not plainly right anyway."""
    if whole.noise <= (FINER if small else EFFECT_SIZE) * part.noise:
        return False
    named = part.model.family.is_named and part.system.dimension == whole.system.dimension
    if named and not whole.model.family.is_named and whole.noise > 2 * FINER * part.noise and part.filling > FILLED:
        # A few points at a cusp can lie on a tiny set by chance.
        return part.thickness < THIN and 2 * len(part) > UNSURE * part.model.parameters
    alike = part.system.dimension < whole.system.dimension or part.system.kind == whole.system.kind
    return whole.thickness > THIN or not ((small and whole.close) or (whole.white and (small or alike)))


def _is_scrap(part: Component, whole: Component) -> bool:
    """Return whether the part only holds points that a general set misses, as it does near its singular points.

    Those points are then near the whole, or they do not fill a larger set that has some of its equations.
    """
    if whole.model.family.is_named or whole.thickness > THIN:
        return False
    if part.system.dimension > whole.system.dimension and part.filling < FILLED:
        return bool(np.median(whole.gates(part.members)) < REACH)
    tiny = len(part) < SCRAP * len(whole) and whole.system.degree > 2
    return tiny and bool(np.median(whole.gates(part.members)) < FINER)
