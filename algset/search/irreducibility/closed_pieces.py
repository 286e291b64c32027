"""The pieces of a set with several equations. An irreducible set is determined by any open piece of it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ...fitting.neighbours import subsample
from ...fitting.selection import choose
from ...mixture.component import Component, build_component
from ...mixture.partition import best_fit
from ..growth import grow
from ..patches import QUICK, find_patches
from ..state import State
from .criterion import is_simpler
from .smaller_flats import in_smaller_flats

_ATTEMPTS = 2


def closed_pieces(state: State, whole: Component) -> Iterator[list[Component]]:
    """Divisions into a piece that has more equations than the whole, and what that leaves."""
    cloud = state.cloud
    for piece in chain(_islands(state, whole), in_smaller_flats(state, whole), _grown(state, whole)):
        if not is_simpler(piece.system, whole.system) or piece.noise > 2 * whole.noise:
            continue
        rest = whole.members[piece.gates(whole.members) > 1.2]
        left = whole.system.degree - piece.system.degree * (whole.system.rank == 1)
        rules = replace(state.rules, degree=max(left, 1))
        if len(rest) > 5 and (fit := best_fit(cloud, rest, rules)):
            if fit.noise < 2 * whole.noise and (other := build_component(cloud, fit.model, rest)):
                yield [piece, other]


def _islands(state: State, whole: Component) -> Iterator[Component]:
    islands = state.cloud.islands(state.cloud.mask(whole.members), max(len(whole) // 20, 13))
    for island in islands[:2] if len(islands) > 1 else []:
        fit = choose(state.cloud.points[subsample(island, 600)], replace(state.rules, degree=whole.system.degree), True)
        yield from filter(None, [fit and build_component(state.cloud, fit.model, island)])


def _grown(state: State, whole: Component) -> Iterator[Component]:
    """A piece that may take the whole's degree tends to grow into the whole, so flats get attempts of their own."""
    cloud, inside = state.cloud, state.cloud.mask(whole.members)
    # A reducible hypersurface has a factor of at most half its degree.
    highest = whole.system.degree // (1 + (whole.system.rank == 1))
    for degree in sorted({1, highest}) if whole.system.rank > 1 else [highest]:
        rules, tried, attempts = (
            replace(state.rules, degree=degree, dimension=whole.system.dimension),
            np.zeros(len(cloud), bool),
            0,
        )
        for patch in find_patches(
            cloud.under(rules), subsample(whole.members, 1000), QUICK._replace(balls=10), state.rng
        ):
            if attempts < _ATTEMPTS and tried[patch.rows].mean() < 0.5:
                attempts, tried[patch.rows] = attempts + 1, True
                if piece := grow(cloud, patch.rows, inside, rules, ceiling=1.3 * whole.noise):
                    tried[piece.members] = True
                    if len(piece) > 0.1 * len(whole):
                        yield piece
