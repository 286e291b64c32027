"""Random unions of algebraic sets in general position."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from . import catalogue
from .dataset import Dataset, Seed, draw
from .piece import Floats, Piece
from .wide_pieces import wide_pieces

CONICS = (catalogue.ELLIPSE, catalogue.PARABOLA, catalogue.HYPERBOLA)
CUBICS = (catalogue.CUBIC_GRAPH, catalogue.NODAL_CUBIC, catalogue.SMOOTH_CUBIC, catalogue.SPLIT_CUBIC)
QUADRICS = (
    catalogue.ELLIPSOID,
    catalogue.CYLINDER,
    catalogue.CONE,
    catalogue.PARABOLOID,
    catalogue.HYPERBOLOID,
    catalogue.SADDLE,
)
TORI = tuple(catalogue.torus(1 - Fraction(tube, 40), Fraction(tube, 40)) for tube in range(9, 15))
# For each number of columns, the families, which are equally likely.
FAMILIES = {
    2: ((catalogue.LINE,), CONICS, CUBICS),
    3: (
        (catalogue.LINE.in_space(),),
        tuple(conic.in_space() for conic in CONICS),
        (catalogue.TWISTED_CUBIC,),
        (catalogue.PLANE,),
        QUADRICS,
        TORI,
    ),
}
# For each dimension, the fewest and the most points on a piece.
COUNTS = {0: (40, 80), 1: (200, 400), 2: (600, 1000), 3: (600, 1000), 4: (800, 1200)}
# Pieces meet where they come this near. They are distinct when at most this share of either is so near the other.
NEAR = 0.05
MOST_SHARED = 0.25
OUTLINE_POINTS = 3000
MOST_PIECES = 8
WIDE_COLUMNS = range(4, 11)


def random_union(
    count: int | None = None,
    *,
    pieces: int | None = None,
    columns: int | None = None,
    noise: float = 0.0,
    outliers: float = 0.0,
    shared: bool = False,
    mixed_units: bool = False,
    random_state: Seed = 0,
) -> Dataset:
    """A union of ``pieces`` sets over Q, by default 2 to 5, in 2 to 10 ``columns``, by default 2 or 3.

    The plane has lines, conics and cubics. Space has lines, conics, twisted cubics, planes, quadrics and tori. A
    piece's size, half its length along its longest axis, is between 0.9 and 1.2, so ``noise`` is about a share of that
    size. Each piece comes within 0.05 of another, and no two are so near along more than a quarter of either.
    With no ``count``, a curve has 200 to 400 points and a surface 600 to 1,000. The sets depend on ``pieces``,
    ``columns`` and ``random_state`` alone.

    Four or more columns have points, flats, spheres and graphs of quadratic maps, of dimensions from 0 to 4, which need
    not meet. There, with ``shared``, the first three pieces are products of spheres that all lie on one sphere.
    With ``mixed_units`` each column, with its noise, is multiplied by a power of ten from 10⁻⁶ to 10⁶.

    >>> data = random_union(pieces=3, columns=2, noise=0.01)
    >>> data.dimensions
    (1, 1, 1)
    """
    if pieces is not None and pieces not in range(1, MOST_PIECES + 1):
        raise ValueError(f"pieces must be None or an integer from 1 to {MOST_PIECES}, not {pieces!r}.")
    if columns not in (None, *FAMILIES, *WIDE_COLUMNS):
        raise ValueError(f"columns must be None or an integer from 2 to {WIDE_COLUMNS[-1]}, not {columns!r}.")
    if shared and columns not in WIDE_COLUMNS:
        raise ValueError(f"shared equations need {WIDE_COLUMNS[0]} or more columns, not {columns!r}.")
    generator = np.random.default_rng(random_state)
    columns = int(columns or generator.choice([2, 3]))
    pieces = int(pieces or generator.integers(2, 5, endpoint=True))
    placed = _meeting(pieces, columns, generator) if columns < 4 else wide_pieces(pieces, columns, shared, generator)
    weights = [int(generator.integers(*COUNTS[piece.dimension], endpoint=True)) for piece in placed]
    # Drawn first, so that the units too are the same whatever the count and the noise.
    powers = generator.integers(-6, 6, columns, endpoint=True) if mixed_units else None
    data = draw(placed, weights, count, noise, outliers, generator)
    if powers is None:
        return data
    units = np.array([Fraction(10) ** int(power) for power in powers])
    scaled = (piece.mapped(np.diag(units), np.diag(1 / units), 0 * units) for piece in placed)
    return Dataset(data.points * units.astype(float), data.labels, tuple(scaled))


def _meeting(count: int, columns: int, generator: np.random.Generator) -> list[Piece]:
    families = FAMILIES[columns]
    placed: list[Piece] = []
    outlines: list[Floats] = []
    for _ in range(count):
        family = families[generator.integers(len(families))]
        standard = family[generator.integers(len(family))]
        while True:
            piece = _placed(_stretched(standard, generator), generator)
            outline = piece.sample(OUTLINE_POINTS, generator)
            if not outlines or 0 < max(_shared(outline, other) for other in outlines) <= MOST_SHARED:
                break
        placed.append(piece)
        outlines.append(outline)
    return placed


def _stretched(piece: Piece, generator: np.random.Generator) -> Piece:
    """The piece with all axes but one shortened. Tori, and half of the ellipses and ellipsoids, stay round."""
    if piece in TORI or piece.degrees[-1] == 1:
        return piece
    if piece.name in (rounds := {"ellipse": "circle", "ellipsoid": "sphere"}) and generator.random() < 0.5:
        return replace(piece, name=rounds[piece.name])
    axes = piece.columns - piece.degrees.count(1)
    scales = [Fraction(int(twentieths), 20) for twentieths in generator.integers(11, 19, piece.columns)]
    scales[generator.integers(axes)] = Fraction(1)
    return piece.moved(scale=scales)


def _placed(piece: Piece, generator: np.random.Generator) -> Piece:
    turn = generator.integers(1, 20, 4) * generator.choice([-1, 1], 4)
    if piece.columns == 2:
        turn[1:3] = 0
    return piece.moved(
        scale=Fraction(int(generator.integers(18, 24, endpoint=True)), 20),
        turn=turn.tolist(),
        shift=[Fraction(int(step), 40) for step in generator.integers(-20, 20, piece.columns, endpoint=True)],
    )


def _shared(first: Floats, second: Floats) -> float:
    """The greater of the shares of two samples that lie near the other."""
    from scipy.spatial import KDTree

    return max(
        float(np.mean(KDTree(other).query(points, distance_upper_bound=NEAR)[0] < NEAR))
        for points, other in ((first, second), (second, first))
    )
