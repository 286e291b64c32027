"""Seeded random systems of equations, in ten families, with square systems and rational maps."""

import math
import random
from itertools import combinations_with_replacement

import sympy as sp

SYMBOLS = sp.symbols("x y z w v")


def polynomial(rng, variables, degree, density=0.7):
    """A polynomial of exactly this degree, with small integer coefficients."""
    words = [word for d in range(degree + 1) for word in combinations_with_replacement(variables, d)]
    chosen = {
        rng.choice([word for word in words if len(word) == degree]),
        *(w for w in words if rng.random() < density),
    }
    return sum(rng.choice([-5, -3, -2, -1, 1, 2, 3, 4]) * math.prod(word) for word in words if word in chosen)


def hypersurface(rng):
    variables = SYMBOLS[: rng.randint(2, 4)]
    return [polynomial(rng, variables, rng.randint(2, 6), rng.choice([0.15, 0.7]))], variables


def product(rng):
    variables = SYMBOLS[: rng.randint(2, 3)]
    factors = [polynomial(rng, variables, rng.randint(1, 3)) ** rng.randint(1, 2) for _ in range(rng.randint(2, 3))]
    return [math.prod(factors)], variables


def conjugates(rng):
    """The norm of a polynomial over a number field."""
    variables, a = SYMBOLS[: rng.randint(2, 3)], sp.Symbol("a")
    field = rng.choice([a**2 - 2, a**2 + 1, a**2 - a - 1, a**3 - 2, a**3 - 3 * a + 1, a**3 + a + 1, a**4 - 2])
    top = 2 if sp.degree(field) * len(variables) <= 6 else 1
    factor = sum(a**k * polynomial(rng, variables, rng.randint(1, top)) for k in range(min(sp.degree(field), 3)))
    return [sp.resultant(field, sp.expand(factor), a)], variables


def squares(rng):
    variables = SYMBOLS[: rng.randint(2, 3)]
    return [sum(polynomial(rng, variables, rng.randint(1, 2), 0.5) ** 2 for _ in range(rng.randint(2, 3)))], variables


def nearly_squares(rng):
    """Tiny ovals or nothing, far from the origin."""
    (f,), variables = squares(rng)
    f += sp.Rational(rng.choice([-1, 1]), 10 ** rng.randint(1, 8))
    return [f.subs({x: x - rng.randint(-100, 100) for x in variables}, simultaneous=True)], variables


def complete_intersection(rng):
    variables = SYMBOLS[: rng.randint(3, 4)]
    return [polynomial(rng, variables, degree, 0.5) for degree in (2, rng.randint(2, 3))], variables


def points(rng):
    variables = SYMBOLS[: rng.randint(2, 3)]
    return [polynomial(rng, variables, rng.randint(2, 3), 0.5) for _ in variables], variables


def union(rng):
    """The product of two ideals, which is seldom radical."""
    variables = SYMBOLS[:3]
    left, right = ([polynomial(rng, variables, rng.randint(1, 2), 0.5) for _ in range(rng.randint(1, 3))] for _ in "lr")
    products = [f * g for f in left for g in right]
    # Adding each generator to the one before hides the factors.
    return [f + g for f, g in zip(products, [*products[1:], 0], strict=True)], variables


def binomials(rng):
    variables = SYMBOLS[: rng.randint(3, 5)]

    def monomial():
        return math.prod(rng.choices(variables, k=rng.randint(1, 3)))

    return [monomial() + rng.choice([-2, -1, -1, 1]) * monomial() for _ in range(rng.randint(2, 3))], variables


def section(rng):
    """A sum of squares or a norm, cut by a plane or a quadric."""
    variables = SYMBOLS[:3]
    f, g = (polynomial(rng, variables, rng.randint(1, 2), 0.4) for _ in "fg")
    return [f**2 + rng.choice([-3, -2, 1, 2]) * g**2, polynomial(rng, variables, rng.randint(1, 2), 0.4)], variables


def rational_map(rng, variables, count):
    """Coordinates over one denominator, which may be constant."""
    denominator = polynomial(rng, variables, rng.randint(0, 3 - min(len(variables), 2)), 0.5)
    return [
        polynomial(rng, variables, rng.randint(1, 4 - min(len(variables), 2)), 0.4) / denominator for _ in range(count)
    ]


def square_system(rng):
    """As many polynomials as variables, with 12 to 36 paths. Some have multiple roots, or roots at infinity."""
    degrees = rng.choice([(3, 4), (4, 4), (5, 5), (2, 2, 3), (2, 3, 3), (2, 2, 2, 2), (1, 2, 2, 3), (2, 2, 2, 2, 2)])
    variables, density = SYMBOLS[: len(degrees)], rng.choice([0.4, 0.7, 1])
    system = [polynomial(rng, variables, degree, density) for degree in degrees]
    if rng.random() < 0.2:
        system[0] = polynomial(rng, variables, 1) ** 2 * polynomial(rng, variables, max(degrees[0] - 2, 0))
    return [sp.expand(f) for f in system], variables


def graded_map(rng, count):
    """A map in up to three parameters whose coordinates are monomials, binomials, forms or rational functions."""
    parameters = sp.symbols("r s t")[: rng.randint(1, 3)]

    def term(degree):
        return rng.choice([-2, 1, 1, 3]) * math.prod(rng.choices(parameters, k=degree))

    kind = rng.choice(["monomials", "binomials", "forms", "fractions"])
    if kind == "monomials":
        return [term(rng.randint(1, 4)) for _ in range(count)], parameters
    if kind == "binomials":
        return [term(rng.randint(1, 3)) + term(rng.randint(0, 2)) for _ in range(count)], parameters
    if kind == "forms":
        return [term(2) + term(2) for _ in range(count)], parameters
    return [term(rng.randint(0, 2)) / (term(1) + rng.randint(0, 1)) for _ in range(count)], parameters


FAMILIES = (
    hypersurface,
    product,
    conjugates,
    squares,
    nearly_squares,
    complete_intersection,
    points,
    union,
    binomials,
    section,
)


def cases(count, seed):
    """Triples of a name, expanded generators and variables."""
    for index in range(count):
        family = FAMILIES[index % len(FAMILIES)]
        generators, variables = family(random.Random(f"{seed} {index}"))
        yield f"{family.__name__}-{index}", [sp.expand(f) for f in generators], variables
