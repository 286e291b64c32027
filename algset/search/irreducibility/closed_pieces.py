"""Find the pieces of a set that satisfy more equations than it does.

An irreducible set is determined by any open part of it. So if a part of a component has a further equation, the
component is reducible.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from ...fitting.rules import Rules
from ...mixture.cloud import connected_parts
from ...mixture.component import Component
from ...mixture.partition import best_component
from ...polynomials.arrays import Integers, Mask
from ..growth import grow
from ..patches import GLANCE, find_patches
from ..state import State
from ..thresholds import NEAR, PIECE_ATTEMPTS, PIECE_NOISE, SCRAP
from .criterion import is_simpler, shared_out


def closed_pieces(state: State, whole: Component) -> Iterator[list[Component]]:
    """Yield candidate divisions into a piece that has more equations than the whole, and the set of the rest."""
    system = whole.system
    highest_dimension = system.dimension + 1 if system.rank > 1 else system.dimension
    rules = replace(state.rules, degree=system.degree, highest_dimension=highest_dimension)
    # A reducible hypersurface has a factor of at most half its degree.
    first = replace(rules, degree=system.degree // 2) if system.rank == 1 else rules
    regular = _regular(whole)
    # A region of the whole's own degree tends to run on into the other pieces.
    lower = [replace(first, degree=first.degree - 1)] if not regular.all() else []
    grown = (_from_patches(state, whole, whole.members, each) for each in [*lower, first] if each.degree)
    for piece in chain(_from_connected_parts(state, whole, regular, first), chain.from_iterable(grown)):
        if not piece or not is_simpler(piece.system, system) or piece.noise > PIECE_NOISE * whole.noise:
            continue
        rest = whole.members[piece.gates(whole.members) > NEAR]
        if len(rest) < SCRAP * len(whole):
            yield [piece]
        factor_degree = piece.system.degree if system.rank == 1 else 0
        second = replace(rules, degree=max(system.degree - factor_degree, 1))
        for other in chain(
            [best_component(state.cloud, rest, second)], islice(_from_patches(state, whole, rest, second), 1)
        ):
            if other and other.noise < PIECE_NOISE * whole.noise:
                pieces = shared_out(whole, [piece, other])
                yield pieces
                # The first piece may be only a part of its set, and is then fitted again to what the second leaves.
                if system.rank > 1 and not all(each.white for each in pieces) and other.white:
                    left = best_component(state.cloud, whole.members[other.gates(whole.members) > NEAR], rules)
                    yield shared_out(whole, [left, other]) if left else []


def _from_connected_parts(state: State, whole: Component, regular: Mask, rules: Rules) -> Iterator[Component | None]:
    """Yield sets grown from the largest connected parts of the ``regular`` members, if there are several such parts."""
    parts = connected_parts(whole.neighbours, regular, max(len(whole) // 20, 13))
    for part in parts[:PIECE_ATTEMPTS] if len(parts) > 1 else []:
        found = best_component(state.cloud, whole.members[part], rules)
        if found:
            inside = state.cloud.mask(whole.members)
            yield grow(state.cloud, found.members, inside, rules, found.model, ceiling=1.3 * whole.noise)


def _regular(whole: Component) -> Mask:
    """Return a mask of the members far from singular points; all of them for a hypersurface or a huge set."""
    system = whole.system
    if system.rank < 2 or len(whole) * len(system.degrees) * system.frame.span > 200_000:
        return np.ones(len(whole), bool)
    weakest = np.linalg.svd(system.jacobians(whole.projection.feet[whole.own]), compute_uv=False)[:, system.rank - 1]
    return weakest > 0.5 * np.median(weakest)


def _from_patches(state: State, whole: Component, among: Integers, rules: Rules) -> Iterator[Component]:
    """Yield components of the whole's dimension, grown from patches ``among`` some of its members."""
    cloud = state.cloud
    rules = replace(rules, dimension=whole.system.dimension)
    if len(among) < GLANCE.fewest or whole.system.frame.span > 3:
        return
    tried, inside = np.zeros(len(cloud), bool), cloud.mask(among)
    patches = (p for p in find_patches(cloud.under(rules), among, GLANCE, state.rng) if tried[p.rows].mean() < 0.5)
    for patch in islice(patches, PIECE_ATTEMPTS):
        tried[patch.rows] = True
        piece = grow(cloud, patch.rows, inside, rules, ceiling=1.3 * whole.noise)
        if piece:
            # A region that has run on into the other pieces says nothing of where to start next.
            tried[piece.members] |= is_simpler(piece.system, whole.system)
            if len(piece) > SCRAP * len(among):
                yield piece
