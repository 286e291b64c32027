"""A decomposition is irredundant: a set that is only a part of another is no component, however well it fits."""

from collections.abc import Container, Sequence

import numpy as np

from ..fitting.noise import gate, noise_level
from .component import Component

# A part with this share of the two's points, or this many times finer, rather casts doubt on the whole.
_SMALL_PART, _MUCH_FINER = 0.15, 3.0
# A scrap has less than this share of the whole's points.
_SCRAP = 0.07


def redundant(components: Sequence[Component], suspects: Container[Component]) -> Component | None:
    """One of the suspects that lies in another component, such as a row of a grid or a smooth patch of a scan."""
    pairs = ((part, whole) for part in components if part in suspects for whole in components)
    return next((part for part, whole in pairs if _lies_in(part, whole) or _is_scrap(part, whole)), None)


def doubled(components: Sequence[Component]) -> list[Component]:
    """Those that are the same set as a noisier one. Noise of two levels, as from two sensors, is one heavy tail."""
    return [fine for fine in components if any(_is_core(fine, coarse) for coarse in components)]


def _is_core(fine: Component, coarse: Component) -> bool:
    if fine.system.kind != coarse.system.kind or fine.noise >= coarse.noise:
        return False
    pairs = ((fine, coarse), (coarse, fine))
    levels = (noise_level(one.projection.distances[other.members], one.system.codimension) for one, other in pairs)
    return all(level < 1.2 * coarse.noise for level in levels)


def _lies_in(part: Component, whole: Component) -> bool:
    if len(part.members) > _SMALL_PART * (len(whole.members) + len(part.members)):
        return False
    lower = part.system.dimension < whole.system.dimension
    if not ((lower and whole.fit.white) or whole.noise < _MUCH_FINER * part.noise):
        return False
    return bool(np.mean(_near(part, whole, 1.2) & (whole.reaches(part.members) | lower)) > 0.85)


def _is_scrap(part: Component, whole: Component) -> bool:
    """Whether the part is only where the whole misses its own points: in its tails or, if it bends much, at a cusp."""
    if len(part.members) > _SCRAP * len(whole.members) or part.noise < 0.8 * whole.noise:
        return False
    near, missed = _near(part, whole, 3.6 + part.noise / whole.noise), ~_near(part, whole, 1)
    if whole.system.degree > 2:
        return bool(np.sum(near & missed) >= 0.6 * missed.sum())
    return bool(np.sum(near & missed & whole.reaches(part.members)) >= 0.85 * missed.sum())


def _near(part: Component, whole: Component, gates: float) -> np.ndarray:
    return whole.projection.distances[part.members] < gates * gate(whole.system.codimension) * whole.noise
