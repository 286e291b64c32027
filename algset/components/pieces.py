"""The test of whether some simpler sets are the pieces of a component."""

from math import log, prod, sqrt

import numpy as np

from ..fitting.fit import LAYERED, PATTERN_POINTS, SLIGHT_PATTERN
from ..fitting.neighbours import spread
from ..fitting.noise import EFFECT_SIZE, gate, noise_level, residual_pattern
from ..fitting.rules import description_cost, parameter_count
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .cloud import Cloud
from .component import Component, union_gain
from .seams import SEAM_LOSS, meeting, touching

# The share of a rough set's points that must be near the flats that replace it.
_ON_WALLS = 0.85


def explain(cloud: Cloud, whole: Component, pieces: list[Component]) -> bool:
    """Whether the pieces describe the members as briefly as the whole does."""
    system, count = whole.system, len(whole.members)
    if any(piece.system.dimension > system.dimension for piece in pieces):
        return False
    if touching(pieces, whole) and whole.fit.log_sheets < LAYERED:
        return False
    if cloud.rules.rough and all(piece.fit.is_warped(whole.fit) for piece in pieces):
        near = np.any([p.projection.distances[whole.members] < gate(system.codimension) * p.noise for p in pieces], 0)
        if near.mean() > _ON_WALLS:
            return True
    factors = _may_be_parts(pieces, system)
    if cloud.rules.rough and factors and union_gain(pieces, whole) > 0:
        return True
    if whole.fit.white and not factors:
        # Arcs can follow any curve, but one equation of a lower degree hardly fits unrelated sets by chance.
        return union_gain(pieces, whole) > SEAM_LOSS * count
    if cloud.is_coarse(whole.noise) and not whole.is_crossed:
        # In heavy noise a few pieces can pass as near to the points as any smooth set does. Only their density tells.
        # Factors are owed the overhead that each further component costs, and the error of the estimate.
        # Curved ones that meet are not, as their product would show the crossing.
        owed = whole.overhead * (len(pieces) - 1) + sqrt(count) / 2
        apart = all(not piece.system.rank for piece in pieces) or not meeting(pieces)
        return union_gain(pieces, whole) > (-owed if factors and apart and system.codimension == 1 else 0)
    if _only_nearly(cloud, whole, pieces):
        return False
    distances = np.min([comparable(p.projection.distances[whole.members], p.system, system) for p in pieces], axis=0)
    parameters = sum(parameter_count(piece.system) for piece in pieces)
    noise = max(noise_level(distances, system.codimension, parameters), whole.fit.floor)
    strays = np.sum(distances > 2 * gate(system.codimension) * whole.noise)
    saving = description_cost(system, whole.noise, count) * (1 - parameters / parameter_count(system))
    if system.rank > 1:
        # Further equations only make a set more special, though the count of parameters cannot show it.
        saving = max(saving, 0)
    noisy = whole.fit.white or cloud.is_coarse(whole.noise)
    allowance = log(EFFECT_SIZE if cloud.rules.rough else 1.05 if noisy else 1.1)
    return count * system.codimension * (log(noise / whole.noise) - allowance) < saving and (
        strays < 0.01 * count + parameter_count(system) - min(parameters, parameter_count(system)) + 1
    )


def comparable(distances: Floats, piece: System, whole: System) -> Floats:
    """Distances from a piece, shrunk to what the same noise gives in the whole's fewer normal directions."""
    return distances * gate(whole.codimension, 0.9) / gate(piece.codimension, 0.9)


def _only_nearly(cloud: Cloud, whole: Component, pieces: list[Component]) -> bool:
    """Whether the pieces leave a pattern in the residuals where the whole leaves next to none. Factors would not."""
    own = whole.fit.pattern.correlation
    if own > SLIGHT_PATTERN or whole.noise <= whole.fit.floor or whole.system.rank > 1 or cloud.rules.rough:
        return False
    rows = whole.members[spread(len(whole.members), PATTERN_POINTS)]
    nearest = np.argmin([piece.projection.distances[rows] for piece in pieces], axis=0)
    feet = np.array([piece.projection.feet[rows] for piece in pieces])[nearest, np.arange(len(rows))]
    pattern = residual_pattern(cloud.points[rows], feet, whole.system.codimension)
    return not pattern.white and pattern.correlation > own + SLIGHT_PATTERN / 4


def _may_be_parts(pieces: list[Component], whole: System) -> bool:
    """Whether Bézout's bound on the degree of a set leaves room for all of these pieces.

    A piece that keeps the whole's equations is only a part of their zeros, so they do not give its degree.
    """
    alike = [piece.system for piece in pieces if piece.system.dimension == whole.dimension]
    least = sum(prod(s.degrees) if len(s.degrees) == s.rank and s.kind != whole.kind else s.rank + 1 for s in alike)
    return least <= prod(whole.degrees[-whole.rank :]) - (len(whole.degrees) > whole.rank)
