"""Ellipses and ellipsoids by their own parameters, so that a fit to one cannot turn into another kind of quadric.

The parameters are the centre, and the upper triangle of the symmetric matrix that maps the unit sphere onto it.
"""

from typing import Any

import numpy as np

from ...polynomials.arrays import Floats
from .primitives import Primitive, quadric_form

_NEWTON_STEPS = 60


def ellipsoid(span: int) -> Primitive:
    """Return the primitive that is an ellipse if ``span`` is two, and an ellipsoid otherwise."""
    kind = "ellipse" if span == 2 else "ellipsoid"
    return Primitive(kind, span * (span + 3) // 2, lambda feet, _: _guess(feet), _model, _form, _measures)


def _principal(parameters: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the centre, the matrix's eigenvalues from the largest in size, and their directions as rows."""
    span = round((np.sqrt(9 + 8 * len(parameters)) - 3) / 2)
    matrix = np.zeros((span, span))
    matrix[np.triu_indices(span)] = parameters[span:]
    values, vectors = np.linalg.eigh(matrix, "U")
    order = np.argsort(-np.abs(values))
    return parameters[:span], values[order], vectors.T[order]


def _guess(points: Floats) -> Floats:
    """Return the parameters of the algebraic fit, with any curvature of the wrong sign reversed."""
    mean, span = points.mean(axis=0), points.shape[1]
    centred, (first, second) = points - mean, np.triu_indices(span)
    design = np.column_stack([centred[:, first] * centred[:, second], centred, np.ones(len(points))])
    coefficients = np.linalg.eigh(design.T @ design)[1][:, 0]
    matrix = np.zeros((span, span))
    matrix[first, second] = coefficients[: len(first)]
    sign = np.copysign(1, np.trace(matrix))
    values, vectors = np.linalg.eigh(sign * (matrix + matrix.T))
    values = np.maximum(np.abs(values), 1e-6 * np.abs(values).max() + 1e-12)
    centre = -vectors @ (sign * coefficients[len(first) : -1] @ vectors / values)
    level = np.mean(((centred - centre) @ vectors) ** 2 @ values)
    return np.append(mean + centre, (vectors * np.sqrt(level / values) @ vectors.T)[first, second])


def _model(parameters: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the signed distances of points from the ellipsoid, and their derivatives by the parameters.

    Newton's method finds each foot's Lagrange multiplier, which is the root of a convex, falling function (Eberly
    2013).
    """
    centre, values, axes = _principal(parameters)
    radii, offsets = np.abs(values) + 1e-12, (points - centre) @ axes.T
    offsets = np.copysign(np.maximum(np.abs(offsets), 1e-14 * radii), offsets)
    scaled, excess = radii * offsets, radii**2 - radii[-1] ** 2
    root = (np.abs(scaled) - excess).max(axis=1, keepdims=True)
    for _ in range(_NEWTON_STEPS):
        unit = scaled / (root + excess)
        miss = np.sum(unit**2, axis=1, keepdims=True) - 1
        if miss.max() < 1e-14:
            break
        root += miss / (2 * np.sum(unit**2 / (root + excess), axis=1, keepdims=True))
    normals = unit / radii / np.linalg.norm(unit / radii, axis=1, keepdims=True)
    distances = np.sum((offsets - radii * unit) * normals, axis=1)
    normals = normals @ axes
    unit = unit * np.sign(values) @ axes
    first, second = np.triu_indices(len(centre))
    # A parameter off the diagonal stands in two places of the symmetric matrix.
    mirrored = np.where(first != second, normals[:, second] * unit[:, first], 0.0)
    by_matrix = normals[:, first] * unit[:, second] + mirrored
    return distances, -np.hstack([normals, by_matrix])


def _form(parameters: Floats) -> Floats:
    centre, values, axes = _principal(parameters)
    return quadric_form(centre, axes.T / values**2 @ axes, -1)


def _measures(parameters: Floats) -> dict[str, Any]:
    centre, values, axes = _principal(parameters)
    return {"centre": centre, "axes": axes, "radii": np.abs(values)}
