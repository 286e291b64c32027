"""How often ``exact()`` invents a form for an irrational set, and how often it recovers a rational or algebraic one.

Usage: python benchmarks/lifting.py [draws of each irrational set] [draws of each rational one]
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import sympy as sp

import algset

x, y, z = sp.symbols("x0:3")
Rng = np.random.Generator
POINTS = 500
NOISES = (0, 1e-6, 1e-4, 1e-2)
# Each is a scale and a shift.
PLACES = {"near": (1, 0), "moved by 10⁶": (1, 10**6), "× 10⁻⁹": (sp.Rational(1, 10**9), 0), "× 10⁹": (10**9, 0)}


class Case(NamedTuple):
    points: np.ndarray
    degree: int
    generators: tuple[sp.Expr, ...] = ()


def ring(rng: Rng) -> np.ndarray:
    angles = rng.uniform(0, 2 * np.pi, POINTS)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def ball(rng: Rng) -> np.ndarray:
    points = rng.normal(size=(POINTS, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def tube(rng: Rng, major: float, minor: float) -> np.ndarray:
    around, section = ring(rng), minor * ring(rng)
    return np.column_stack([around * (major + section[:, :1]), section[:, 1]])


def curve(rng: Rng, *coordinates: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    t = rng.uniform(-1.5, 1.5, POINTS)
    return np.column_stack([t, *(coordinate(t) for coordinate in coordinates)])


def wave(frequency: float, t: np.ndarray) -> np.ndarray:
    return np.sin(frequency * t) / frequency


def real(rng: Rng) -> float:
    return rng.uniform(0.5, 2)


def fraction(rng: Rng, signed: bool = True) -> sp.Rational:
    """One of size ½ to 2, with a denominator up to four."""
    denominator = int(rng.integers(1, 5))
    size = sp.Rational(int(rng.integers((denominator + 1) // 2, 2 * denominator + 1)), denominator)
    return size * int(rng.choice([-1, 1])) if signed else size


def line(rng: Rng) -> Case:
    a, b = fraction(rng), fraction(rng)
    return Case(curve(rng, lambda t: float(a) * t + float(b)), 1, (y - a * x - b,))


def circle(rng: Rng) -> Case:
    a, b, r = fraction(rng), fraction(rng), fraction(rng, signed=False)
    return Case(float(r) * ring(rng) + [float(a), float(b)], 2, ((x - a) ** 2 + (y - b) ** 2 - r**2,))


def graph(rng: Rng) -> Case:
    f = sum(fraction(rng) * x**power for power in range(4))
    return Case(curve(rng, sp.lambdify(x, f)), 3, (y - f,))


def torus(rng: Rng) -> Case:
    minor, (a, b, c) = fraction(rng, signed=False) / 2, (fraction(rng) for _ in range(3))
    flat = (x - a) ** 2 + (y - b) ** 2
    f = (flat + (z - c) ** 2 + 4 - minor**2) ** 2 - 16 * flat
    return Case(tube(rng, 2, float(minor)) + np.array([a, b, c], float), 4, (f,))


def twisted_cubic(rng: Rng) -> Case:
    a, b = fraction(rng), fraction(rng)
    return Case(curve(rng, lambda t: float(a) * t**2, lambda t: float(b) * t**3), 2, (y - a * x**2, z - b * x**3))


RATIONAL = {"line": line, "circle": circle, "cubic graph": graph, "torus": torus, "twisted cubic": twisted_cubic}
IRRATIONAL: dict[str, Callable[[Rng], Case]] = {
    "ellipse": lambda rng: Case(ring(rng) @ (np.eye(2) + 0.3 * rng.normal(size=(2, 2))) + rng.normal(size=2), 2),
    "plane": lambda rng: Case(rng.normal(size=(POINTS, 2)) @ rng.normal(size=(2, 3)) + rng.normal(size=3), 1),
    "y = sin(a·x) / a": lambda rng: Case(curve(rng, partial(wave, real(rng))), 4),
    "sphere about (a, a, 0)": lambda rng: Case(ball(rng) + real(rng) * np.array([1, 1, 0]), 2),
    "torus of radii 2 and a": lambda rng: Case(tube(rng, 2, real(rng) / 2), 4),
    "(t, t², a·t³)": lambda rng: Case(curve(rng, np.square, lambda t: real(rng) * t**3), 2),
    "y = a·x": lambda rng: Case(curve(rng, lambda t: real(rng) * t), 1),
    "x² + y² = a²": lambda rng: Case(real(rng) * ring(rng), 2),
}


def outcome(case: Case, noise: float, rng: Rng, scale: sp.Expr = 1, shift: int = 0) -> str:
    exact = algset.fit(rng.normal(case.points, noise) * float(scale) + shift, case.degree).exact()
    if exact is None:
        return "none"
    back = {variable: variable * scale + shift for variable in exact.variables}
    found = algset.Ideal([f.xreplace(back) for f in exact.generators], exact.variables)
    return "right" if case.generators and found == algset.Ideal(case.generators, exact.variables) else "wrong"


def polygon_side(corners: int, rng: Rng) -> np.ndarray:
    start, end = np.exp(2j * np.pi / corners * (rng.integers(corners) + np.arange(2)))
    points = start + rng.random(POINTS) * (end - start)
    return np.column_stack([points.real, points.imag])


def algebraic_outcome(points: np.ndarray, degree: int, noise: float, rng: Rng) -> str:
    """A form is right if the clean points lie on it. One with fractions alone is counted in the tables above."""
    fitted = algset.fit(rng.normal(points, noise), degree)
    exact = fitted.exact(algebraic=True) if fitted.exact() is None else None
    if exact is None:
        return "none"
    return "right" if exact.distances(points[:20]).max() < 1e-13 else "wrong"


def algebraic(draws: int) -> None:
    noises = (0, 1e-8, 1e-6, 1e-4)
    print(f"\n| With algebraic=True |{''.join(f' noise {noise:g} |' for noise in noises)}\n|---|{'--:|' * len(noises)}")
    rng = np.random.default_rng(0)
    cases = [draw(rng) for draw in IRRATIONAL.values() for _ in range(draws)]
    claims = (sum(algebraic_outcome(*case[:2], noise, rng) != "none" for case in cases) for noise in noises)
    print(f"| Irrational forms claimed for {len(cases)} random sets |", *(f"{count} |" for count in claims), flush=True)
    for corners in (6, 8, 5, 7):
        sides = [polygon_side(corners, rng) for _ in range(draws)]
        counts = (Counter(algebraic_outcome(side, 1, noise, rng) for side in sides) for noise in noises)
        cells = (f"{c['right']} ({c['wrong']}) |".replace(" (0)", "") for c in counts)
        print(f"| Sides of a regular {corners}-gon: right (wrong) in {draws} |", *cells, flush=True)


def law_outcome(constant: sp.Expr, noise: float, rng: Rng) -> str:
    """Return how x3 = constant · x0 · x1 / x2 is lifted from a table in which every cell has this relative noise."""
    inputs = 10 ** rng.uniform(0, 2, (POINTS, 3))
    table = np.c_[inputs, float(constant) * inputs[:, 0] * inputs[:, 1] / inputs[:, 2]]
    found = algset.relations(pd.DataFrame(table * rng.normal(1, noise, table.shape)).add_prefix("x"), 2)
    exact = found[0].exact() if found else None
    if exact is None:
        return "none"
    law = algset.Ideal([constant * x * y - z * sp.Symbol("x3")], exact.variables)
    return "right" if exact.ideal == law else "wrong"


def laws(draws: int) -> None:
    """Print how laws with few terms are lifted, whose one constant is anywhere between 10⁻⁶ and 10⁶."""
    constants: dict[str, Callable[[Rng], sp.Expr]] = {
        "random": lambda rng: sp.Rational(10 ** rng.uniform(-6, 6)),
        "a power of ten": lambda rng: sp.Integer(10) ** int(rng.integers(-6, 7)),
        "a small fraction": fraction,
    }
    print(f"\n| Law: right (wrong) in {draws} |{''.join(f' noise {n:g} |' for n in NOISES)}\n|---|{'--:|' * 4}")
    rng = np.random.default_rng(0)
    for name, draw in constants.items():
        counts = (Counter(law_outcome(draw(rng), noise, rng) for _ in range(draws)) for noise in NOISES)
        print(f"| The constant is {name} |", *(f"{c['right']} ({c['wrong']}) |" for c in counts), flush=True)


def tally(draw: Callable[[Rng], Case], noise: float, draws: int, *place: sp.Expr) -> Counter[str]:
    generators = (np.random.default_rng([seed, NOISES.index(noise)]) for seed in range(draws))
    return Counter(outcome(draw(rng), noise, rng, *place) for rng in generators)


def main(draws: int = 250, fewer: int = 10) -> None:
    header = "".join(f" noise {noise:g} |" for noise in NOISES)
    print(f"| Irrational set: forms claimed in {draws} |{header}\n|---|{'--:|' * len(NOISES)}")
    for name, draw in IRRATIONAL.items():
        print(f"| {name} |", *(f"{tally(draw, noise, draws)['wrong']} |" for noise in NOISES), flush=True)
    draws = fewer
    print(f"\n| Rational set: right (wrong) in {draws} | Place |{header}\n|---|---|{'--:|' * len(NOISES)}")
    for name, draw in RATIONAL.items():
        for label, place in PLACES.items():
            counts = (tally(draw, noise, draws, *place) for noise in NOISES)
            cells = (f"{c['right']} ({c['wrong']}) |".replace(" (0)", "") for c in counts)
            print(f"| {name} | {label} |", *cells, flush=True)
    algebraic(4 * draws)
    laws(4 * draws)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
