"""Proofs about a prime from single fibres of its model, which spare the model's equation."""

import random

from flint import fmpq

from ..arithmetic import Point, factors, resultant, ring, univariate
from ..primes.projection import BirationalModel
from .roots import isolate

# Two fibres make a polynomial of the square of their degree. Past this degree, the model's equation is no dearer.
_MOST_DEGREE = 24
# How many base points are tried before the equation is computed. They affect the time, and never the answer.
_SECOND_BASES, _REAL_BASES = 2, 30


def are_independent(model: BirationalModel, first: Point, second: Point) -> bool:
    """Whether the product of two fibres is irreducible over Q. Then the prime is irreducible over C.

    If it split over a number field, the fields of both fibres would contain that one, and their product would split.
    """
    f, g = model.fibre_equation(first), model.fibre_equation(second)
    if f is None or g is None:
        return False
    s, t = ring(2).gens()
    sums = resultant(f.compose(t), g.compose(s - t), 1)
    return [factor.total_degree() for factor in factors(sums)] == [model.projection.degree**2]


def has_smooth_real_point(model: BirationalModel, base: Point) -> bool:
    """Whether the fibre has distinct points, which are then smooth, and a real one among them."""
    if (equation := model.fibre_equation(base)) is None:
        return False
    f = univariate(equation)
    return f.gcd(f.derivative()).degree() == 0 and bool(isolate([f]))


def independent_bases(model: BirationalModel) -> tuple[Point, Point] | None:
    """Two points with independent fibres, if they are easy to find."""
    if model.base is None or model.projection.degree > _MOST_DEGREE:
        return None
    rng = random.Random(1)
    others = (tuple(fmpq(rng.randint(-100, 100)) for _ in model.free) for _ in range(_SECOND_BASES))
    return next(((model.base, other) for other in others if are_independent(model, model.base, other)), None)


def real_base(model: BirationalModel) -> Point | None:
    """A point under a smooth real point, if one is easy to find."""
    rng, scales = random.Random(0), (32, 8, 1)
    bases = (tuple(fmpq(rng.randint(-15, 15), scales[k % 3]) for _ in model.free) for k in range(_REAL_BASES))
    return next((base for base in bases if has_smooth_real_point(model, base)), None)
