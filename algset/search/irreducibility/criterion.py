"""The test of whether some simpler sets are the irreducible pieces of a component."""

from collections.abc import Sequence
from itertools import combinations
from math import log, prod, sqrt

import numpy as np

from ...fitting.neighbours import subsample
from ...fitting.noise import median
from ...mixture.cloud import connected_parts
from ...mixture.component import Component, build_component
from ...mixture.density import USUAL_TAILS
from ...mixture.seams import join_smoothly, seam_cost
from ...polynomials.system import System
from ..thresholds import FILLED, PIECE_NOISE, SINGULAR, SMALL_PART

# A member that no piece explains costs these nats, as an outlier does.
_STRAY = 6.0
# Each further normal direction adds this error, in nats a point, to the comparison of sets that were fitted apart.
_ERROR = 0.04
# Residuals below this share of the cloud's size are those of arithmetic.
_CLEAN = 1e-8
# Two slopes are proportional if the log of their ratio typically varies by less than this.
_SAME_SLOPE = 0.1


def are_pieces(whole: Component, pieces: Sequence[Component]) -> bool:
    """Return whether some components are the pieces of ``whole``.

    Their degrees must allow them to be parts of its zero set, and they must describe its members as well as it does,
    within the error of that comparison.
    """
    system, count = whole.system, len(whole)
    if whole.model.family.is_named or not pieces or not _may_be_parts(pieces, system) or _is_cut(whole, pieces):
        return False
    total, members = sum(map(len, pieces)), whole.members
    # Without noise, holding the members settles it. Densities would be misjudged where those are spread unevenly.
    if all(c.noise < _CLEAN and c.system.codimension == 1 for c in (whole, *pieces)) and total >= count:
        return True
    # Components that were refitted and fresh ones are put on one footing, with the same tails.
    logs = [p.at(members, p.log_density_with(p.noise, USUAL_TAILS), -np.inf) + log(len(p) / total) for p in pieces]
    own = whole.log_density_with(whole.noise, USUAL_TAILS)[whole.own]
    if len(system.degrees) > 1:
        # Only a hypersurface tells its sheets apart. Neighbours on another piece add nothing to the density here.
        owners = np.argmax(logs, axis=0)
        own += np.log(np.maximum(np.mean(owners[whole.neighbours] == owners[:, None], axis=1), 0.25))
    gains = np.maximum(np.logaddexp.reduce(logs) - own, -_STRAY)
    # Where the points fill a set of higher dimension, the whole's Jacobian has a lower rank and its density is false.
    for piece in (piece for piece in pieces if piece.system.dimension > system.dimension):
        if piece.filling > FILLED and piece.noise < PIECE_NOISE * whole.noise:
            gains[whole.cloud.mask(piece.members)[members]] = 0
    # Each further parameter lets the whole follow a little of the noise.
    overfit = max(whole.model.parameters - sum(piece.model.parameters for piece in pieces), 0)
    # The arcs of a curve with cusps are close to factors, but true factors do not end where they meet.
    cusps = seam_cost(pieces, ()) if system.dimension == 1 else 0.0
    return bool(gains.sum() + overfit - cusps > -sqrt(count) - _ERROR * (system.codimension - 1) * count)


def _is_cut(whole: Component, pieces: Sequence[Component]) -> bool:
    """Return whether the pieces are only the whole, cut along a smooth seam. True factors would show in its slope."""
    plain = whole.system.dimension == 1 or any(piece.model.family.is_named for piece in pieces)
    close = all(piece.noise < PIECE_NOISE * whole.noise for piece in pieces)
    if len(whole.system.degrees) == 1 and close and _is_crossed(whole) and (plain or _is_product(whole, pieces)):
        return False
    # A large and curved part of an irreducible set spans what the whole does, but for a thin direction at most.
    spans = [p.system.frame.span for p in pieces if p.system.rank > 1 and len(p) > SMALL_PART * len(whole)]
    if min(spans, default=np.inf) < whole.system.frame.span - 1:
        return False
    return any(join_smoothly(*pair) for pair in combinations(pieces, 2))


def _is_product(whole: Component, pieces: Sequence[Component]) -> bool:
    """Return whether the slope of a hypersurface is proportional to that of the product of two pieces' equations."""
    if len(pieces) != 2 or any(len(piece.system.degrees) != 1 or piece.system.codimension > 1 for piece in pieces):
        return False
    feet, _, slopes = whole.projection.take(subsample(whole.own, 200))
    systems = [piece.system for piece in pieces]
    values = [s.monomials(s.frame.coordinates(feet)) @ s.coefficients for s in systems]
    gradients = [s.jacobians(feet)[:, 0] @ s.frame.axes.T for s in systems]
    ratios = np.log(np.linalg.norm(values[0] * gradients[1] + values[1] * gradients[0], axis=1) / slopes + 1e-300)
    return median(np.abs(ratios - median(ratios))) < _SAME_SLOPE


def may_be_union(component: Component) -> bool:
    """Return False for a hypersurface that cannot be a union: factors either cross, or their points lie apart."""
    if len(component.system.degrees) > 1 or _is_crossed(component):
        return True
    return len(connected_parts(component.neighbours, np.ones(len(component), bool), 6)) > 1


def _is_crossed(component: Component) -> bool:
    """Return whether a hypersurface's gradient nearly vanishes among its points, as where two factors cross."""
    slopes = component.projection.slopes[component.own]
    return bool(np.partition(slopes, len(slopes) // 100)[len(slopes) // 100] < SINGULAR * median(slopes))


def is_simpler(piece: System, whole: System) -> bool:
    """Return whether the piece satisfies more equations than the whole, or equations of lower degree."""
    return (*piece.kind[1], np.inf) < (*whole.kind[1], np.inf)


def _may_be_parts(pieces: Sequence[Component], whole: System) -> bool:
    """Return whether some piece is simpler than the whole, and Bézout's bound on its degree leaves room for them all.

    A piece that keeps the whole's equations is only a part of their zeros, so they do not give its degree.
    """
    if not any(is_simpler(piece.system, whole) for piece in pieces) or not whole.rank:
        return False
    # A hypersurface has no part of a higher dimension, and none of its own degree.
    if whole.rank == 1 and any(p.system.dimension > whole.dimension or p.system.kind == whole.kind for p in pieces):
        return False
    alike = [piece.system for piece in pieces if piece.system.dimension == whole.dimension]
    known = [len(s.degrees) == s.rank and s.kind != whole.kind for s in alike]
    least = sum(prod(s.degrees) if exact else s.rank + 1 for s, exact in zip(alike, known, strict=True))
    bound = prod(whole.degrees[-whole.rank :])
    if len(whole.degrees) > whole.rank:
        bound -= 1
    return least <= bound


def shared_out(whole: Component, pieces: Sequence[Component]) -> list[Component]:
    """Return the pieces, rebuilt with the members of the whole that are nearest to each."""
    # The first row stands for no piece, and takes the members that are over 1.5 gates from all of them.
    gates = np.array([np.full(len(whole), 1.5), *(piece.gates(whole.members) for piece in pieces)])
    # A piece is favoured by one gate for the members that it has already.
    gates[1:] -= [whole.cloud.mask(piece.members)[whole.members] for piece in pieces]
    parts = (whole.members[gates.argmin(axis=0) == index] for index in range(1, len(gates)))
    rebuilt = (build_component(whole.cloud, piece.model, rows) for piece, rows in zip(pieces, parts, strict=True))
    return list(filter(None, rebuilt))
