"""Settle which component owns the points where the equations of one set also vanish on another.

The equations of a twisted cubic, for example, may also vanish on a line. Likelihood cannot tell the two apart there, so
the *outer* set, whose equations vanish on both, gives those points up to the *inner* one.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate
from ..polynomials.arrays import Floats
from .density import Density

# A point is on the inner set if it is within this many gates of it.
_ON = 1.2
# A point is near the inner set if it is within this many gates of it.
HALO = 10
# Less than this share of the outer set may be near the inner one without being on it.
_MOST_NEAR = 0.35
# The distance from one set to another is measured at this many landmarks.
_PROBES = 50
# The nats by which the outer set's log density is lowered on the inner set.
_GIVE_WAY = 5.0


def nestings(densities: Sequence[Density]) -> Iterator[tuple[int, int]]:
    """Yield the indices (outer, inner) of each pair in which the outer set's equations vanish on the inner set.

    The inner set has the same dimension and lies in a smaller flat, so those zeros are not the outer set's own.
    """
    for outer, whole in enumerate(densities):
        if whole.system.rank <= 1:
            continue
        for inner, piece in enumerate(densities):
            smaller = piece.system.frame.span < whole.system.frame.span
            if smaller and piece.system.dimension == whole.system.dimension and np.mean(_gates(piece, whole) < 1) > 0.5:
                # In heavy noise a set that merely crosses another is that near to it too, but then so is the other.
                away = _gates(whole, piece)
                if np.mean((away > _ON) & (away < HALO)) < _MOST_NEAR:
                    yield outer, inner


def _gates(source: Density, target: Density) -> Floats:
    """Return the distances from some landmarks of ``source`` to the set of ``target``, in gates of the target."""
    reach = gate(max(target.codimension, 1)) * target.scale
    probes = source.landmarks[spread(len(source.landmarks), _PROBES)]
    return target.system.descend(probes, cutoff=HALO * reach).distances / reach


def yielded(piece: Density, distances: Floats) -> Floats:
    """Return the nats that an outer set gives up for points at these distances from the inner set ``piece``."""
    return np.where(distances < _ON * gate(max(piece.codimension, 1)) * piece.scale, _GIVE_WAY, 0.0)
