"""A decomposition is irredundant: a set that is only a part of another is no component, however well it fits."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..fitting.neighbours import subsample
from ..fitting.noise import EFFECT_SIZE, gate
from ..mixture.component import THIN, Component
from .thresholds import FILLED, FINER, MOST, SCRAP, SMALL_PART


def redundant(added: Sequence[Component], others: Sequence[Component]) -> tuple[Component, Component] | None:
    """The smallest component that lies in another, and that other, where at least one of the two is added."""
    pairs = [*product(added, [*added, *others]), *product(others, added)]
    found = ((part, whole) for part, whole in pairs if part is not whole and lies_in(part, whole))
    return min(found, key=lambda pair: len(pair[0]), default=None)


def lies_in(part: Component, whole: Component) -> bool:
    """Whether most of a component's points are within the noise of another, as for a row of a grid.

    A far finer set that holds many points rather casts doubt on the other. A set of the same dimension must lie where
    the other has points too, since the equations of a component may vanish on a second one.
    """
    lower = part.system.dimension < whole.system.dimension
    small = len(part) < SMALL_PART * (len(part) + len(whole))
    if (part.system.dimension > whole.system.dimension and not small) or (not part.system.dimension and lower):
        return False
    if whole.noise > (FINER if small else EFFECT_SIZE) * part.noise:
        if whole.thickness > THIN or not (
            (small and (whole.close or whole.white))
            or (whole.white and (lower or part.system.kind == whole.system.kind))
        ):
            return False
    # Near its singular points a set seems far from its own points, and one with fewer of its equations takes them.
    if (
        part.system.dimension > whole.system.dimension
        and part.filling < FILLED
        and np.median(part.gates(subsample(whole.members, 50))) < 5
    ):
        return True
    # A scrap is only where the whole misses its own points: in its tails or, if it bends much, at a cusp.
    scrap = len(part) < SCRAP * len(whole) and whole.thickness < THIN and whole.system.degree > 2
    if scrap and not whole.model.family.irreducible and np.median(whole.gates(part.members)) < 3:
        return True
    near = whole.projection.distances < 1.2 * gate(whole.system.codimension) * whole.noise
    if not lower and len(whole.system.degrees) > 1:
        near &= whole.reached
    return bool(np.mean(whole.at(part.members, near, False)) > MOST)
