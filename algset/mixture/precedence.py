"""Where the equations of one set also vanish on another, the points there are the other's."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate
from ..polynomials.arrays import Floats
from .density import Density

# The gates within which a point is on a piece, and near it.
_ON, HALO = 1.2, 10
# The share of the outer set that may be near the inner one.
_MOST_NEAR = 0.35
_PROBES, _GIVE_WAY = 50, 5.0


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
                if np.mean((away > _ON) & (away < HALO)) < _MOST_NEAR:
                    yield outer, inner


def _gates(source: Density, target: Density) -> Floats:
    """How far some landmarks of one set are from another, in its gates."""
    reach = gate(max(target.codimension, 1)) * target.scale
    probes = source.landmarks[spread(len(source.landmarks), _PROBES)]
    return target.system.descend(probes, cutoff=HALO * reach).distances / reach


def yielded(piece: Density, distances: Floats) -> Floats:
    """The nats that a set gives up at these distances from one nested in it, which likelihood cannot tell from it."""
    return np.where(distances < _ON * gate(max(piece.codimension, 1)) * piece.scale, _GIVE_WAY, 0.0)
