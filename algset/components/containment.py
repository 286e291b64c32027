"""A decomposition is irredundant: a set that is only a part of another is no component, however well it fits."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate, noise_level
from ..polynomials.arrays import Floats, Integers
from .component import Component, Density

# The noise levels within which a point is near a piece.
HALO = 10
# A part with this share of the two's points, or this many times finer, rather casts doubt on the whole.
_SMALL_PART, _MUCH_FINER = 0.15, 3.0
# A scrap has less than this share of the whole's points.
_SCRAP = 0.07
_PROBES, _GIVE_WAY = 50, 5.0


def redundant(components: Sequence[Component], suspects: Container[Component]) -> Component | None:
    """One of the suspects that lies in another component, such as a row of a grid or a smooth patch of a scan."""
    pairs = ((part, whole) for part in components if part in suspects for whole in components)
    return next((part for part, whole in pairs if _lies_in(part, whole) or _is_scrap(part, whole)), None)


def doubled(components: Sequence[Component]) -> list[Component]:
    """Those that are the same set as a noisier one. Noise of two levels, as from two sensors, is one heavy tail."""
    return [fine for fine in components if any(_is_core(fine, coarse) for coarse in components)]


def nestings(densities: Sequence[Density]) -> Iterator[tuple[int, int]]:
    """The indices of each set whose equations also vanish on another, and of that other.

    The other has the same dimension and lies in a smaller flat, so those zeros are not the first one's own.
    """
    for outer, whole in enumerate(densities):
        for inner, piece in enumerate(densities if whole.system.rank > 1 else ()):
            smaller = piece.system.frame.span < whole.system.frame.span
            if smaller and piece.system.dimension == whole.system.dimension and np.mean(_gates(piece, whole) < 1) > 0.5:
                # In heavy noise a set that merely crosses another is that near to it too, but then so is the other.
                away = _gates(whole, piece)
                if np.mean((away > 1.2) & (away < HALO)) < 0.35:
                    yield outer, inner


def _gates(source: Density, target: Density) -> Floats:
    """How far some landmarks of one set are from another, in its gates."""
    reach = gate(max(target.codimension, 1)) * target.scale
    probes = source.landmarks[spread(len(source.landmarks), _PROBES)]
    return target.system.descend(probes, cutoff=HALO * reach).distances / reach


def yielded(piece: Density, distances: Floats) -> Floats:
    """The nats that a set gives up at these distances from one nested in it, which likelihood cannot tell from it."""
    return np.where(distances < 1.2 * gate(max(piece.codimension, 1)) * piece.scale, _GIVE_WAY, 0.0)


def ends_sharply(piece: Component, rows: Integers, misses: float) -> bool:
    """Whether it has fewer near ``misses`` among the rows for each hit. A set that touches theirs has more than one."""
    distances = piece.projection.distances[rows] / (gate(piece.system.codimension) * piece.noise)
    inside = np.sum(distances < 1.2)
    return bool(inside > 0.05 * len(distances) and np.sum(distances < HALO) < (1 + misses) * inside)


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
