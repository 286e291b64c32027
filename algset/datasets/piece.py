"""A bounded piece of an algebraic set, known twice: by charts to sample it, and by exact equations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sympy import Poly

Floats = NDArray[np.float64]
Rational = Fraction | int
Chart = Callable[..., Sequence[Floats]]

# The step of the differences that measure how a chart stretches length or area.
STEP = 1e-6
# Enough candidates to come close to a chart's greatest stretch, however few points are wanted.
LEAST_CANDIDATES = 2000


@dataclass(frozen=True)
class Piece:
    """Each chart maps ``dimension`` parameters in [−1, 1] to coordinates; ``formula`` maps those to the generators."""

    name: str
    dimension: int
    degrees: tuple[int, ...]
    charts: tuple[Chart, ...]
    formula: Callable[..., Sequence[Any]]

    @property
    def columns(self) -> int:
        return len(self.charts[0](*np.zeros((self.dimension, 1))))

    def sample(self, count: int, generator: np.random.Generator) -> Floats:
        """``count`` points, uniform in length or area: candidates are kept in proportion to their chart's stretch."""
        if not self.dimension:
            return np.repeat(np.column_stack(self.charts[0]()), count, axis=0)
        points = np.empty((0, self.columns))
        while len(points) < count:
            parameters = generator.uniform(-1, 1, (self.dimension, max(2 * count, LEAST_CANDIDATES)))
            candidates = np.vstack([np.column_stack(chart(*parameters)) for chart in self.charts])
            stretches = np.concatenate([_stretches(chart, parameters) for chart in self.charts])
            kept = generator.uniform(0, stretches.max(), len(stretches)) < stretches
            points = np.vstack([points, generator.permutation(candidates[kept])])
        return points[:count]

    def equations(self) -> tuple["Poly", ...]:
        """The generators in x0, x1, …, with coprime integer coefficients and a positive leading one."""
        import sympy

        variables = sympy.symbols(f"x:{self.columns}")
        generators = self.formula(*(sympy.Poly(variable, *variables, domain="QQ") for variable in variables))
        return tuple(f.monic().clear_denoms()[1] for f in generators)

    def in_space(self) -> "Piece":
        """A piece of the plane as a piece of the plane x2 = 0 in space."""
        return replace(
            self,
            degrees=(1, *self.degrees),
            charts=tuple(partial(_lifted, chart) for chart in self.charts),
            formula=lambda x, y, z: [z, *self.formula(x, y)],
        )

    def moved(
        self,
        *,
        scale: Rational | Sequence[Rational] = 1,
        turn: Sequence[int] = (1, 0, 0, 0),
        shift: Rational | Sequence[Rational] = 0,
    ) -> "Piece":
        """The piece scaled along its axes, then turned by an integer quaternion, then shifted, all exactly.

        A turn in the plane is a quaternion (a, 0, 0, d).
        """
        columns = self.columns
        scales, offset = (np.broadcast_to(np.array(value, dtype=object), columns) for value in (scale, shift))
        rotation = _rotation(*turn)[:columns, :columns]
        return self.mapped(rotation * scales, (rotation / scales).T, offset)

    def mapped(self, matrix: NDArray[Any], inverse: NDArray[Any], offset: NDArray[Any]) -> "Piece":
        """The image under an affine map with rational entries."""
        columns, matrix = self.columns, matrix.astype(float)

        def chart_moved(chart: Chart, *parameters: Floats) -> Sequence[Floats]:
            return list(matrix @ np.array(chart(*parameters)) + offset.astype(float)[:, None])

        def formula(*x: Any) -> Sequence[Any]:
            return self.formula(*(sum((x[j] - offset[j]) * row[j] for j in range(columns)) for row in inverse))

        return replace(self, charts=tuple(partial(chart_moved, chart) for chart in self.charts), formula=formula)


def _lifted(chart: Chart, *parameters: Floats) -> Sequence[Floats]:
    return [*chart(*parameters), np.zeros_like(parameters[0])]


def _stretches(chart: Chart, parameters: Floats) -> Floats:
    """The chart's element of length or area at each column of ``parameters``, up to a constant factor."""
    steps = STEP * np.eye(len(parameters))[:, :, None]
    tangents = np.array([np.subtract(chart(*parameters + step), chart(*parameters - step)) for step in steps])
    return np.sqrt(np.abs(np.linalg.det(np.einsum("icp,jcp->pij", tangents, tangents))))


def _rotation(a: int, b: int, c: int, d: int) -> NDArray[np.object_]:
    """The rational rotation matrix of the quaternion a + bi + cj + dk (Euler–Rodrigues)."""
    matrix = [
        [a * a + b * b - c * c - d * d, 2 * (b * c - a * d), 2 * (b * d + a * c)],
        [2 * (b * c + a * d), a * a - b * b + c * c - d * d, 2 * (c * d - a * b)],
        [2 * (b * d - a * c), 2 * (c * d + a * b), a * a - b * b - c * c + d * d],
    ]
    return np.array(matrix, dtype=object) * Fraction(1, a * a + b * b + c * c + d * d)
