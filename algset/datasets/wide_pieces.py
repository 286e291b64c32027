"""Pieces of any dimension in four or more columns, with rational equations of degree one and two."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from .piece import Floats, Piece

HIGHEST_DIMENSION = 4
# The radii of two spheres whose product lies on the unit sphere.
_RADII = tuple((Fraction(a, c), Fraction(b, c)) for a, b, c in [(5, 12, 13), (20, 21, 29), (15, 8, 17)])


def wide_pieces(count: int, columns: int, shared: bool, generator: np.random.Generator) -> list[Piece]:
    """Points, flats, spheres and graphs of quadratic maps. If ``shared``, up to three lie on one sphere instead."""
    pieces = []
    if shared:
        placed = _placement(columns, generator)
        dimension = int(generator.integers(2, min(columns - 2, HIGHEST_DIMENSION), endpoint=True))
        pieces = [placed(_product(dimension, columns, *radii)) for radii in _RADII[:count]]
    while len(pieces) < count:
        dimension = int(generator.integers(min(columns - 2, HIGHEST_DIMENSION), endpoint=True))
        kind = generator.integers(3) if dimension else 0
        standard = _sphere(dimension, columns) if kind == 2 else _graph(dimension, columns, bool(kind), generator)
        pieces.append(_placement(columns, generator)(standard))
    return pieces


def _padded(name: str, dimension: int, span: int, columns: int, chart: Callable, quadrics: Callable) -> Piece:
    """A piece of the first ``span`` columns, where each of the ``quadrics`` takes one dimension."""

    def padded_chart(*parameters: Floats) -> Sequence[Floats]:
        zero = np.zeros_like(parameters[0]) if parameters else np.zeros(1)
        return [*chart(*parameters), *[zero] * (columns - span)]

    degrees = (1,) * (columns - span) + (2,) * (span - dimension)
    return Piece(name, dimension, degrees, (padded_chart,), lambda *x: [*x[span:], *quadrics(*x[:span])])


def _graph(dimension: int, columns: int, curved: bool, generator: np.random.Generator) -> Piece:
    """Each form has a square that the other lacks, so no combination of them is linear."""
    forms = generator.integers(-3, 4, (min(dimension, 2) * curved, dimension, dimension))
    for index, form in enumerate(forms):
        np.fill_diagonal(form[: len(forms), : len(forms)], 0)
        form[index, index] = 4

    def heights(*x: Any) -> list[Any]:
        return [sum(int(form[i, j]) * x[i] * x[j] for i, j in np.ndindex(form.shape)) for form in forms]

    def chart(*parameters: Floats) -> list[Floats]:
        return [*parameters, *(height / 6 for height in heights(*parameters))]

    def quadrics(*x: Any) -> list[Any]:
        return [6 * y - height for y, height in zip(x[dimension:], heights(*x), strict=True)]

    name = "quadratic graph" if curved else ("point", "line", "plane", "flat")[min(dimension, 3)]
    return _padded(name, dimension, dimension + len(forms), columns, chart, quadrics)


def _sphere(dimension: int, columns: int) -> Piece:
    name = "circle" if dimension == 1 else "sphere"
    return _padded(name, dimension, dimension + 1, columns, _on_sphere, lambda *x: [_square(x) - 1])


def _product(dimension: int, columns: int, first: Fraction, second: Fraction) -> Piece:
    def chart(angle: Floats, *others: Floats) -> list[Floats]:
        return [*(float(first) * x for x in _on_sphere(angle)), *(float(second) * x for x in _on_sphere(*others))]

    def quadrics(*x: Any) -> list[Any]:
        return [_square(x[:2]) - first**2, _square(x[2:]) - second**2]

    return _padded("product of spheres", dimension, dimension + 2, columns, chart, quadrics)


def _on_sphere(longitude: Floats, *latitudes: Floats) -> list[Floats]:
    point = [np.cos(np.pi * longitude), np.sin(np.pi * longitude)]
    for latitude in latitudes:
        point = [*(x * np.cos(np.pi / 2 * latitude) for x in point), np.sin(np.pi / 2 * latitude)]
    return point


def _square(x: Sequence[Any]) -> Any:
    return sum(each * each for each in x)


def _placement(columns: int, generator: np.random.Generator) -> Callable[[Piece], Piece]:
    """A rational isometry: reflections in integer vectors, and a shift."""
    matrix = np.eye(columns, dtype=int).astype(object)[generator.permutation(columns)]
    for _ in range(3):
        normal = (generator.integers(1, 5, columns) * generator.choice([-1, 1], columns)).astype(object)
        matrix = matrix - np.outer(normal, normal @ matrix) * Fraction(2, normal @ normal)
    shift = np.array([Fraction(int(step), 40) for step in generator.integers(-20, 20, columns, endpoint=True)])
    return lambda piece: piece.mapped(matrix, matrix.T, shift)
