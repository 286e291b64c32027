"""Find the named shape of a set that won a search: that of its family, or one that the user asked for."""

import numpy as np

from ..fitting.families import Model, Primitives
from ..fitting.noise import EFFECT_SIZE, noise_level
from ..fitting.shapes import Estimate, named
from ..fitting.shapes.fitting import fit_kinds, unfixed
from ..fitting.shapes.hull import Hull
from ..fitting.shapes.kinds import KINDS, Known
from ..fitting.shapes.primitives import primitives
from ..polynomials.arrays import Floats
from ..polynomials.system import System


def known_primitive(model: Model | None, system: System) -> Known | None:
    """Return the cylinder, cone, torus or sphere that a model is, with its parameters; None if it is none of these.

    The parameters are in the frame of ``system``, which is the model's set or a refit of it.
    """
    if model is None or model.system.kind != system.kind:
        return None
    frame = system.frame
    if isinstance(model.family, Primitives) and model.state is not None:
        primitive = model.family.primitive
        local = primitive.moved(primitive.anchored(model.state, frame.origin), frame.origin, frame.scales.max())
        return Known(primitive, np.concatenate([local[:3] @ frame.axes, local[3:6] @ frame.axes, local[6:]]))
    if "sphere" not in model.family.kinds:
        return None
    matrix = Hull(frame, np.empty((0, 0)), 0).matrices(system.coefficients[:, 0])
    matrix /= np.trace(matrix[1:, 1:]) / frame.span
    square = matrix[0, 1:] @ matrix[0, 1:] - matrix[0, 0]
    return Known(primitives(frame.span, 2)[0], np.append(-matrix[0, 1:], np.sqrt(square))) if square > 0 else None


def shape_of(
    system: System, points: Floats, floor: float, asked: frozenset[str], known: Known | None
) -> Estimate | None:
    """Return the named shape of a set with some points on it, or None. ``floor`` is the least noise that counts.

    If any kinds are ``asked`` for, the shape is one of them, and no degenerate limit of that kind.
    """
    estimate = named(system, points, floor, asked, known) or _asked_shape(system, points, floor, asked)
    if estimate and estimate.kind == "cone" and (not asked or "cylinder" in asked) and _may_be_straight(estimate):
        estimate = _asked_shape(system, points, floor, frozenset({"cylinder"})) or estimate
    return None if asked and estimate and estimate.degenerate else estimate


def _may_be_straight(cone: Estimate) -> bool:
    """Return whether a cone's angle is within three standard errors of zero.

    Those errors allow for roughness, which the search that chose the cone did not.
    """
    shape = cone.shape
    return shape.angle is not None and shape.angle_error is not None and shape.angle < 3 * shape.angle_error


def _asked_shape(system: System, points: Floats, floor: float, asked: frozenset[str]) -> Estimate | None:
    """Return a shape of the kinds asked for that fits the points about as well as a given set does, or None."""
    kinds = [kind for kind in asked if KINDS[kind].dimension == system.dimension and not unfixed(kind, points, floor)]
    best = fit_kinds(kinds, points, floor, True, np.random.default_rng(0))
    if best is None:
        return None
    noise = noise_level(system.descend(points).distances, system.codimension)
    return best.estimate if not best.note and best.noise < EFFECT_SIZE * max(noise, floor) else None
