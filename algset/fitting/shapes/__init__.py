"""Named shapes: lines, planes, spheres, cylinders, cones and tori where they fit, and the kinds of quadrics."""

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
# Of two primitives that both fit, one must be twenty times likelier: this is twice the logarithm of that.
_DECISIVE = 6.0
# A band of a cone that is wider than this share of its radius is far from any sphere.
_NARROW = 0.3
# The share of a band's points, on each side, among which its neighbours' may be.
_RIM = 0.07


def named(
    system: System, points: Floats, floor: float, asked: frozenset[str] = frozenset(), known: Known | None = None
) -> Estimate | None:
    """The named shape that fits some members of a set as well as its general equations do.

    Its system is of the same ``kind``, and has exactly the shape. ``floor`` is the least noise that counts. If any
    kinds are ``asked`` for, the shape is one of them. A set that is ``known`` to be a primitive is only measured.
    """
    frame = system.frame
    floor = max(floor, np.finfo(float).eps * (8 * frame.scales.max(initial=0) + np.abs(frame.origin).max()))
    if system.degree == 1:
        return _flat(system, points, floor) if not asked or FLATS.get(system.dimension) in asked else None
    if known is not None and (not asked or known.primitive.kind in asked) and len(points) > known.primitive.freedom:
        (primitive, guess), hull = known, Hull(frame, points, floor)
        best = minimise(primitive.model, guess, hull.points, primitive.freedom, hull.floor, np.inf)[0]
        if primitive.kind == "sphere" and (not asked or "cone" in asked):
            primitive, best = _sphere_or_chamfer(system, hull, primitive, best)
        return Estimate.of_primitive(primitive, best, hull)
    options = _options(system, asked)
    rows = spread(len(points), max(_SKETCH_POINTS, 3 * len(system.coefficients)))
    if not options or (sketch := Hypersurface.of(system, points[rows], floor)) is None:
        return None
    starts = [(primitive, start) for primitive in options if (start := _start(primitive, sketch)) is not None]
    if not starts and (asked or system.degree != 2):
        return None
    general = sketch if len(rows) == len(points) else Hypersurface.of(system, points, floor) or sketch
    if (match := _best_match(starts, general, bool(asked))) is not None:
        special = Estimate.of_primitive(match.primitive, match.parameters, general.hull)
        if general.allows(special.system):
            return special
    return _quadric(system, general) if system.degree == 2 and not asked else None


def _sphere_or_chamfer(system: System, hull: Hull, sphere: Primitive, parameters: Floats) -> tuple[Primitive, Floats]:
    """A narrow band of a cone is close to a sphere, which a search can settle for. A cone must be clearly better.

    The faces on either side bend away as a sphere does, so the band is judged without its rims.
    """
    variances, axes = np.linalg.eigh(np.cov(hull.points.T))
    if len(variances) != 3 or variances[0] > _NARROW**2 * variances[1]:
        return sphere, parameters
    offsets = hull.points - parameters[:3]
    latitudes = offsets @ axes[:, 0] / np.linalg.norm(offsets, axis=1)
    low, high = np.quantile(latitudes, [_RIM, 1 - _RIM])
    general = Hypersurface.of(system, hull.members[(low < latitudes) & (latitudes < high)], hull.least_noise)
    if general is None or (cone := _start(CONE, general)) is None:
        return sphere, parameters
    inner, costs = general.hull.points, []
    for primitive, start in ((sphere, parameters), (CONE, cone)):
        best = minimise(primitive.model, start, inner, primitive.freedom, general.scale)[0]
        costs.append(general.excess(primitive.model(best, inner)[0]) + 2 * primitive.freedom)
    if costs[0] < costs[1] + _DECISIVE:
        return sphere, parameters
    return CONE, minimise(CONE.model, cone, hull.points, CONE.freedom, general.scale)[0]


def _options(system: System, asked: frozenset[str]) -> list[Primitive]:
    span = system.frame.span
    options = primitives(span, system.degree) if len(system.degrees) == 1 else []
    if not asked:
        return options
    return [option for option in options + [ellipsoid(span)] * (system.degrees == (2,)) if option.kind in asked]


def _flat(system: System, points: Floats, floor: float) -> Estimate | None:
    dimension, codimension = system.dimension, system.codimension
    if dimension not in FLATS or not codimension or len(points) <= dimension:
        return None
    # A flat with equations of its own has them because the user chose its terms, and so is only measured.
    scale = np.inf
    for _ in range(12):
        feet, distances, _ = system.descend(points)
        before, scale = scale, max(noise_level(distances, codimension), floor)
        shares = weights(distances, scale * sqrt(codimension))
        frame = principal_frame(feet if system.rank else points, shares / shares.sum()).leading(dimension)
        system = system if system.rank else System.flat(frame)
        if scale > 0.99 * before:
            break
    return Estimate.of_flat(system, Hull(frame, points, floor))


def _start(primitive: Primitive, sketch: Hypersurface) -> Floats | None:
    """The primitive's fit to the sketch, unless it is hopeless."""
    near = np.abs(sketch.distances) <= 3 * sketch.scale
    guess = primitive.guess(sketch.feet[near], sketch.normals[near])
    parameters, level = minimise(primitive.model, guess, sketch.hull.points, primitive.freedom, sketch.scale)
    return parameters if level < HOPELESS * sketch.scale else None


class _Match(NamedTuple):
    cost: float
    primitive: Primitive
    parameters: Floats


def _best_match(starts: list[tuple[Primitive, Floats]], general: Hypersurface, must: bool) -> _Match | None:
    """The primitive that fits as well as the general equation, if any. A near tie has none, unless it ``must``."""
    points, matches = general.hull.points, list[_Match]()
    for primitive, start in starts:
        if primitive is CONE and any(match.primitive is CYLINDER for match in matches):
            continue
        parameters = minimise(primitive.model, start, points, primitive.freedom, general.scale)[0]
        distances = primitive.model(parameters, points)[0]
        if general.matched_by(distances, primitive.freedom):
            matches.append(_Match(general.excess(distances) + 2 * primitive.freedom, primitive, parameters))
    matches.sort(key=lambda match: match.cost)
    if not matches or (not must and len(matches) > 1 and matches[1].cost < matches[0].cost + _DECISIVE):
        return None
    return matches[0]


def _quadric(system: System, general: Hypersurface) -> Estimate:
    hull = general.hull
    matrix = hull.matrices(system.coefficients[:, 0])
    size = np.linalg.norm(matrix)
    quadric = Quadric(matrix / size, hull.matrices(general.deviations) / size)
    # As many as three numbers, those of two straight directions, are tested at once.
    if (verdict := classify(quadric, general.feet, sqrt(general.residuals.critical(3)))) is None:
        kind = "conic" if system.frame.span == 2 else "quadric"
        return Estimate(kind, system, hull, lambda _: {}, quadric.matrix, quadric.deviations)
    kind, quadric, measure = verdict
    estimate = Estimate(kind, system, hull, measure, quadric.matrix, quadric.deviations, lambda matrix: matrix)
    return (
        replace(estimate, system=estimate.system_at(quadric.matrix))
        if quadric.straight or estimate.pointed
        else estimate
    )
