"""Name and measure sets: lines, planes, spheres, cylinders, cones and tori, and the kinds of quadrics.

A *primitive* is a shape that is fitted by its own parameters, such as a centre and a radius. A set gets a primitive's
name if that fits its points as well as the set's general equation does. A *sketch* is a small sample on which first
fits are made.
"""

from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import System
from ..neighbours import spread
from ..noise import noise_level
from ..spectrum import principal_frame
from .ellipsoids import ellipsoid
from .estimate import Estimate
from .estimation import HOPELESS, minimise, weights
from .hull import Hull
from .hypersurface import Hypersurface
from .kinds import FLATS, Known
from .primitives import CONE, CYLINDER, Primitive, primitives
from .quadrics import Quadric, classify
from .shape import Shape

__all__ = ["Estimate", "Shape", "named"]

# Each primitive is first tried on this many points, where most are seen to be hopeless.
_SKETCH_POINTS = 200
# Of two primitives that both fit, the winner must be twenty times likelier. This is twice the logarithm of that.
_DECISIVE = 6.0
# A band of a cone that is wider than this share of its radius is far from any sphere.
_NARROW = 0.3
# This share of a band's points is left out at each rim, since it may belong to the neighbouring faces.
_RIM = 0.07


def named(
    system: System, points: Floats, floor: float, asked: frozenset[str] = frozenset(), known: Known | None = None
) -> Estimate | None:
    """Return the named shape that fits some members of a set as well as its general equations do, or None.

    The estimate's system has the dimension and the degrees of the given one, and is exactly that shape. ``floor`` is
    the least noise that counts. If any kinds are ``asked`` for, the shape is one of them. A set that is ``known`` to be
    a primitive is only measured.
    """
    frame = system.frame
    floor = max(floor, np.finfo(float).eps * (8 * frame.scales.max(initial=0) + np.abs(frame.origin).max()))
    if system.degree == 1:
        return _flat(system, points, floor) if not asked or FLATS.get(system.dimension) in asked else None
    if known is not None and (not asked or known.primitive.kind in asked) and len(points) > known.primitive.freedom:
        primitive, guess = known
        hull = Hull(frame, points, floor)
        best = minimise(primitive.model, guess, hull.points, primitive.freedom, hull.floor, np.inf)[0]
        if primitive.kind == "sphere" and (not asked or "cone" in asked):
            primitive, best = _sphere_or_chamfer(system, hull, primitive, best)
        return Estimate.of_primitive(primitive, best, hull)
    options = _options(system, asked)
    rows = spread(len(points), max(_SKETCH_POINTS, 3 * len(system.coefficients)))
    sketch = Hypersurface.of(system, points[rows], floor) if options else None
    if sketch is None:
        return None
    attempts = ((primitive, _start(primitive, sketch)) for primitive in options)
    starts = [(primitive, start) for primitive, start in attempts if start is not None]
    if not starts and (asked or system.degree != 2):
        return None
    general = sketch if len(rows) == len(points) else Hypersurface.of(system, points, floor) or sketch
    match = _best_match(starts, general, break_ties=bool(asked))
    if match is not None:
        special = Estimate.of_primitive(match.primitive, match.parameters, general.hull)
        if general.allows(special.system):
            return special
    return _quadric(system, general) if system.degree == 2 and not asked else None


def _sphere_or_chamfer(system: System, hull: Hull, sphere: Primitive, parameters: Floats) -> tuple[Primitive, Floats]:
    """Return the given sphere with its parameters, or a cone with its own if that fits clearly better.

    A chamfer is a narrow band of a cone. It is close to a sphere, which a search can settle for. The faces on either
    side bend away as a sphere does, so the band is judged without its rims.
    """
    variances, axes = np.linalg.eigh(np.cov(hull.points.T))
    if len(variances) != 3 or variances[0] > _NARROW**2 * variances[1]:
        return sphere, parameters
    offsets = hull.points - parameters[:3]
    latitudes = offsets @ axes[:, 0] / np.linalg.norm(offsets, axis=1)
    low, high = np.quantile(latitudes, [_RIM, 1 - _RIM])
    general = Hypersurface.of(system, hull.members[(low < latitudes) & (latitudes < high)], hull.least_noise)
    cone = None if general is None else _start(CONE, general)
    if general is None or cone is None:
        return sphere, parameters
    inner, costs = general.hull.points, []
    for primitive, start in ((sphere, parameters), (CONE, cone)):
        best = minimise(primitive.model, start, inner, primitive.freedom, general.scale)[0]
        costs.append(general.excess(primitive.model(best, inner)[0]) + 2 * primitive.freedom)
    if costs[0] < costs[1] + _DECISIVE:
        return sphere, parameters
    return CONE, minimise(CONE.model, cone, hull.points, CONE.freedom, general.scale)[0]


def _options(system: System, asked: frozenset[str]) -> list[Primitive]:
    """Return the primitives that a set of this degree and span could be, among any kinds that are ``asked`` for."""
    span = system.frame.span
    options = primitives(span, system.degree) if len(system.degrees) == 1 else []
    if not asked:
        return options
    if system.degrees == (2,):
        options.append(ellipsoid(span))
    return [option for option in options if option.kind in asked]


def _flat(system: System, points: Floats, floor: float) -> Estimate | None:
    """Refit a point, a line or a plane robustly. Return None for any other flat, or if the points are too few."""
    dimension, codimension = system.dimension, system.codimension
    if dimension not in FLATS or not codimension or len(points) <= dimension:
        return None
    # A flat with equations of its own has them because the user chose its terms, and so is only measured.
    scale = np.inf
    for _ in range(12):
        feet, distances, _ = system.descend(points)
        before = scale
        scale = max(noise_level(distances, codimension), floor)
        shares = weights(distances, scale * sqrt(codimension))
        frame = principal_frame(feet if system.rank else points, shares / shares.sum()).leading(dimension)
        system = system if system.rank else System.flat(frame)
        if scale > 0.99 * before:
            break
    return Estimate.of_flat(system, Hull(frame, points, floor))


def _start(primitive: Primitive, sketch: Hypersurface) -> Floats | None:
    """Return the parameters of a primitive fitted to the sketch, or None if it is far worse than the equation."""
    near = np.abs(sketch.distances) <= 3 * sketch.scale
    guess = primitive.guess(sketch.feet[near], sketch.normals[near])
    parameters, level = minimise(primitive.model, guess, sketch.hull.points, primitive.freedom, sketch.scale)
    return parameters if level < HOPELESS * sketch.scale else None


class _Match(NamedTuple):
    """A primitive that fits as well as the general equation. Its ``cost`` is Akaike's criterion, up to a constant."""

    cost: float
    primitive: Primitive
    parameters: Floats


def _best_match(starts: list[tuple[Primitive, Floats]], general: Hypersurface, break_ties: bool) -> _Match | None:
    """Return the best primitive that fits as well as the general equation, or None.

    If two fit nearly alike, the result is None unless ``break_ties`` is set.
    """
    points, matches = general.hull.points, list[_Match]()
    for primitive, start in starts:
        if primitive is CONE and any(match.primitive is CYLINDER for match in matches):
            continue
        parameters = minimise(primitive.model, start, points, primitive.freedom, general.scale)[0]
        distances = primitive.model(parameters, points)[0]
        if general.matched_by(distances, primitive.freedom):
            matches.append(_Match(general.excess(distances) + 2 * primitive.freedom, primitive, parameters))
    matches.sort(key=lambda match: match.cost)
    if not matches or (not break_ties and len(matches) > 1 and matches[1].cost < matches[0].cost + _DECISIVE):
        return None
    return matches[0]


def _quadric(system: System, general: Hypersurface) -> Estimate:
    """Classify and measure a general quadric. Its kind is "conic" or "quadric" if the data does not decide."""
    hull = general.hull
    matrix = hull.matrices(system.coefficients[:, 0])
    size = np.linalg.norm(matrix)
    quadric = Quadric(matrix / size, hull.matrices(general.deviations) / size)
    # As many as three numbers, those of two straight directions, are tested at once.
    verdict = classify(quadric, general.feet, sqrt(general.residuals.critical(3)))
    if verdict is None:
        kind = "conic" if system.frame.span == 2 else "quadric"
        return Estimate(kind, system, hull, lambda _: {}, quadric.matrix, quadric.deviations)
    kind, quadric, measure = verdict
    estimate = Estimate(kind, system, hull, measure, quadric.matrix, quadric.deviations, lambda matrix: matrix)
    if quadric.straight or estimate.pointed:
        # The classification has moved the equation, so that it is exactly a cylinder, a paraboloid or a cone.
        return replace(estimate, system=estimate.system_at(quadric.matrix))
    return estimate
