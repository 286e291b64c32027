"""Hand the members of one component to others."""

from collections.abc import Sequence

import numpy as np

from ..mixture.component import Component, build_component


def shared_out(whole: Component, pieces: Sequence[Component]) -> list[Component]:
    """The pieces, each with those members of the whole that are nearest to its set, or that it has already."""
    gates = np.array([np.full(len(whole), 1.5), *(piece.gates(whole.members) for piece in pieces)])
    gates[1:] -= [whole.cloud.mask(piece.members)[whole.members] for piece in pieces]
    parts = (whole.members[gates.argmin(axis=0) == index] for index in range(1, len(gates)))
    return [
        new
        for piece, rows in zip(pieces, parts, strict=True)
        if (new := build_component(whole.cloud, piece.model, rows))
    ]
