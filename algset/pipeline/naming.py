"""From the family that won a search to the primitive that naming starts from."""

import numpy as np

from ..fitting.families import Model, Primitives
from ..fitting.shapes.hull import Hull
from ..fitting.shapes.kinds import Known
from ..fitting.shapes.primitives import primitives
from ..polynomials.system import System


def known_primitive(model: Model | None, system: System) -> Known | None:
    """What a model of a named family is, in the frame of ``system``, which is that model or a refit of it."""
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
