"""Points of a set from its rational parametrisation, in floating point."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from ..polynomials.arrays import Floats
from .symbolic import symbols_of, without_assumptions

# Each point is chosen among this many candidates, and there are at least so many of those.
_SURPLUS, _LEAST_CANDIDATES = 20, 10_000
# An image is bounded if its last percent reaches less than twice as far as the rest. Else it is cut at three times the
# median distance from its middle.
_BOUNDED, _REACH = 2, 3
# The imaginary step that gives derivatives without cancellation.
_STEP = 1e-30


def sample(coordinates: Sequence[sp.Expr], dimension: int, count: int, random_state: Any) -> Floats:
    """(count, coordinates) points, about uniform by length or area within reach of the image's middle."""
    coordinates = without_assumptions(coordinates)
    rng, size = np.random.default_rng(random_state), len(symbols_of(coordinates))
    # Cauchy's distribution is uniform on the projective line, so it covers a circle's rational parametrisation.
    parameters = rng.standard_cauchy((max(_SURPLUS * count, _LEAST_CANDIDATES), size))
    with np.errstate(all="ignore"):
        steps = np.array([_evaluated(coordinates, parameters + 1j * _STEP * unit) for unit in np.eye(size)])
    kept = np.isfinite(steps).all(axis=(0, 2))
    points, jacobians = steps[0, kept].real, steps[:, kept].imag.transpose(1, 2, 0) / _STEP
    distances = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    near = distances <= (np.inf if _is_bounded(distances) else _REACH * np.median(distances))
    # The volume that a parameter stands for, over the density with which it was drawn.
    stretches = np.linalg.svd(jacobians[near] * (1 + parameters[kept][near, None] ** 2), compute_uv=False)
    volumes = stretches[:, :dimension].prod(axis=1)
    return points[near][rng.choice(len(volumes), count, replace=False, p=volumes / volumes.sum())]


def _is_bounded(distances: Floats) -> bool:
    return bool(distances.max() <= _BOUNDED * np.quantile(distances, 0.99))


def _evaluated(coordinates: Sequence[sp.Expr], parameters: np.ndarray) -> np.ndarray:
    """The (points, coordinates) values. Expressions are evaluated as they were written, which cancels least."""
    columns = dict(zip(symbols_of(coordinates), parameters.T, strict=True))

    def value(node: sp.Expr) -> Any:
        if node.is_number:
            return complex(node).real
        if node.is_Symbol:
            return columns[node]
        if node.is_Pow:
            return value(node.base) ** int(node.exp)
        return (sum if node.is_Add else math.prod)(map(value, node.args))

    return np.column_stack([np.broadcast_to(value(f), len(parameters)) for f in coordinates])
