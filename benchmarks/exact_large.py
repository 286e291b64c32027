"""CPU time of the roots of dense quadrics beside Macaulay2's, and of large ideals from parametrisations.

Macaulay2 must be on the PATH as M2. It reads each system from ``Ideal.export``.
"""

import math
import random
import subprocess
import tempfile
from functools import reduce
from itertools import combinations, combinations_with_replacement, product
from operator import xor
from pathlib import Path
from statistics import median

import sympy as sp
from exact_speed import timed

from algset import Ideal

DRAWS = 5
# Macaulay2's homotopy works in floating point and proves nothing. The first call loads its code, and is not timed.
SOLVE = """needsPackage "NumericalAlgebraicGeometry";
F = (sub(I, CC[gens R]))_*; solveSystem F;
start = cpuTime(); found = solveSystem F; print(toString(#found) | " " | toString(cpuTime() - start));
"""


def dense_quadrics(size, seed):
    rng, variables = random.Random(seed), sp.symbols(f"x:{size}")
    monomials = [a * b for a, b in combinations_with_replacement([1, *variables], 2)]
    return [sp.Add(*(rng.randint(-99, 99) * monomial for monomial in monomials)) for _ in variables], variables


def macaulay2_roots(ideal):
    """The number of roots that Macaulay2 finds, and its seconds."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "roots.m2")
        script.write_text(ideal.export("macaulay2") + SOLVE)
        done = subprocess.run(["M2", "--script", script], capture_output=True, text=True, check=True)
    count, seconds = done.stdout.split()[-2:]
    return int(count), float(seconds)


def roots():
    print("| Dense quadrics | Roots | algset, ms | Macaulay2, ms | Ratio | Roots that Macaulay2 lost |")
    print("|--:|--:|--:|--:|--:|--:|")
    for size in range(4, 9):
        ours, theirs, lost = [], [], 0
        for seed in range(DRAWS):
            system = dense_quadrics(size, seed)
            found, seconds = timed(lambda f, x: Ideal(f, x).roots(), *system, repeats=1)
            assert len(found) == 2**size
            count, peer = macaulay2_roots(Ideal(*system))
            ours.append(seconds)
            theirs.append(peer)
            lost += len(found) - count
        mine, peer = 1000 * median(ours), 1000 * median(theirs)
        print(f"| {size} | {2**size} | {mine:.0f} | {peer:.0f} | {mine / peer:.2f} | {lost} |", flush=True)


def sunlet(leaves):
    """The Kimura 3-parameter model on the sunlet network, in Fourier coordinates (Cummings and Hollering 2023).

    The group Z₂ × Z₂ is the numbers 0 to 3 under xor. The network is a mixture of two trees, each of which lacks one
    of the two cycle edges at the first leaf.
    """

    def edge(kind, index, labels):
        return sp.Symbol(f"{kind}{index}_{reduce(xor, labels)}")

    coordinates = []
    for labels in product(range(4), repeat=leaves):
        if reduce(xor, labels) == 0:
            pendant = math.prod(edge("a", leaf, [label]) for leaf, label in enumerate(labels))
            first = math.prod(edge("b", k, labels[: k + 1]) for k in range(leaves - 1))
            second = math.prod(edge("b", k, labels[1 : k + 1]) for k in range(1, leaves))
            coordinates.append(pendant * (first + second))
    return coordinates


def secant_of_segre(size, rank):
    """Tensors of three indices, each of this size, that are sums of ``rank`` products."""
    factors = [sp.Matrix(size, rank, sp.symbols(f"{name}:{size * rank}")) for name in "uvw"]
    return [
        sum(math.prod(factor[i, r] for factor, i in zip(factors, index, strict=True)) for r in range(rank))
        for index in product(range(size), repeat=3)
    ]


def grassmannian(rows, columns):
    matrix = sp.Matrix(rows, columns, sp.symbols(f"m:{rows * columns}"))
    return [matrix[:, list(chosen)].det(method="berkowitz") for chosen in combinations(range(columns), rows)]


def parametrisations():
    maps = {
        "Kimura's model on a sunlet of 4 leaves": (sunlet(4), 3),
        "The same with 5 leaves": (sunlet(5), 2),
        "3 × 3 × 3 tensors of rank 3": (secant_of_segre(3, 3), 4),
        "Gr(4, 8)": (grassmannian(4, 8), 2),
    }
    print("\n| Image | Variables | Up to degree | Generators | Seconds |\n|---|--:|--:|---|--:|")
    for name, (coordinates, degree) in maps.items():
        variables = sp.symbols(f"q:{len(coordinates)}")
        ideal, seconds = timed(Ideal.from_parametrisation, coordinates, variables, degree, repeats=1)
        counts = ", ".join(f"{count:,} of degree {own}" for own, count in ideal.generator_counts.items())
        print(f"| {name} | {len(variables)} | {degree} | {counts} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    roots()
    parametrisations()
