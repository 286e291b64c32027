"""A machined part, as a scanner would see it."""

from itertools import pairwise
from math import dist, pi

from numpy import cos, sin

from .catalogue import revolved
from .dataset import Dataset, Seed, draw
from .piece import Floats, Piece


def flange(count: int = 12_000, *, noise: float = 0.0, outliers: float = 0.0, random_state: Seed = 0) -> Dataset:
    """A flange about the last axis, in millimetres: a disc with a chamfer, and a hub with a fillet and a bore.

    The disc has radius 40 and is 10 thick, less a chamfer of 3 at 45°. The hub has radius 20 and ends at height 30, the
    fillet has radius 5, and the bore radius 12.

    >>> flange().names
    ('plane', 'cylinder', 'cone', 'plane', 'torus', 'cylinder', 'plane', 'cylinder')
    """
    fillet = revolved(
        "torus",
        4,
        lambda v: (25 - 5 * cos(pi * (v + 1) / 4), 15 - 5 * sin(pi * (v + 1) / 4)),
        lambda square, z: (square + (z - 15) ** 2 + 600) ** 2 - 2500 * square,
    )
    outline = [(12, 0), (40, 0), (40, 7), (37, 10), (25, 10), (20, 15), (20, 30), (12, 30), (12, 0)]
    pieces = [fillet if start == (25, 10) else _turned(start, end) for start, end in pairwise(outline)]
    # By Pappus's theorem, an area goes as the length of its profile times its mean radius.
    areas = [round(dist(start, end) * (start[0] + end[0])) for start, end in pairwise(outline)]
    return draw(pieces, areas, count, noise, outliers, random_state)


def _turned(start: tuple[int, int], end: tuple[int, int]) -> Piece:
    """The face that a segment from one (radius, height) to another sweeps out."""
    (radius, height), wider, higher = start, end[0] - start[0], end[1] - start[1]

    def profile(v: Floats) -> tuple[Floats, Floats]:
        return radius + wider * (v + 1) / 2, height + higher * (v + 1) / 2

    if not higher:
        return revolved("plane", 1, profile, lambda _, z: z - height)
    kind = "cone" if wider else "cylinder"
    return revolved(
        kind, 2, profile, lambda square, z: square * higher**2 - (radius * higher + (z - height) * wider) ** 2
    )
