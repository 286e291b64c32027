"""CPU time of Gröbner bases beside sympy's, of minimal primes beside Singular's, of verdicts and of solutions.

Usage: python benchmarks/exact_speed.py [SYSTEMS.json]. Singular must be on the PATH. The file replaces the built-in
systems for the minimal primes: it maps each name to its "variables" and "generators", both lists of text.
"""

import json
import math
import os
import sys
import time
from pathlib import Path
from statistics import geometric_mean, median

import sympy as sp
from exact_cases import cases
from exact_oracles import singular

from algset import AlgebraicSet, Ideal
from algset.cli.polynomials import parse

# The seconds that Singular may take.
PATIENCE = 5


def cyclic(size):
    x = sp.symbols(f"x0:{size}")
    sums = [sum(math.prod(x[(i + j) % size] for j in range(length)) for i in range(size)) for length in range(1, size)]
    return [*sums, math.prod(x) - 1], x


def katsura(order):
    x = sp.symbols(f"x0:{order + 1}")
    indices = range(-order, order + 1)
    sums = [sum(x[abs(i)] * x[abs(m - i)] for i in indices if abs(m - i) <= order) - x[m] for m in range(order)]
    return [sum(x[abs(i)] for i in indices) - 1, *sums], x


def orthogonal(size):
    x = sp.symbols(f"x0:{size**2}")
    matrix = sp.Matrix(size, size, x)
    gram = matrix.T * matrix - sp.eye(size)
    return [gram[i, j] for i in range(size) for j in range(i, size)], x


def adjacent_minors(rows, columns):
    x = sp.symbols(f"x0:{rows * columns}")
    matrix = sp.Matrix(rows, columns, x)
    return [matrix[i : i + 2, j : j + 2].det() for i in range(rows - 1) for j in range(columns - 1)], x


SYSTEMS = {"cyclic-5": cyclic(5), "katsura-4": katsura(4), "O(3)": orthogonal(3)}


def cpu_time():
    """That of this process and of its finished workers."""
    return time.process_time() + sum(os.times()[2:4])


def timed(function, *arguments, repeats=3):
    """The result, and the least of several times. Each run starts with an empty cache in sympy."""
    seconds = []
    for _ in range(repeats):
        sp.core.cache.clear_cache()
        start = cpu_time()
        result = function(*arguments)
        seconds.append(cpu_time() - start)
    return result, min(seconds)


def bases():
    print("| Gröbner basis | algset, ms | sympy, ms | ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name, system in SYSTEMS.items():
        ours, seconds = timed(lambda f, x: Ideal(f, x).groebner_basis(), *system)
        theirs, peer = timed(lambda f, x: sp.groebner(f, *x, order="grevlex", domain="QQ").exprs, *system)
        assert set(ours) == set(theirs), name
        ratios.append(peer / seconds)
        print(f"| {name} | {1000 * seconds:.1f} | {1000 * peer:.0f} | {ratios[-1]:.1f} |")
    print(f"| geometric mean | | | {geometric_mean(ratios):.1f} |\n")


def singular_seconds(ideal, method):
    """The number of primes and the time of one call. Singular's clock is coarse, so a quick call is repeated."""
    script = f"""list L; int runs; int start = timer;
    while (timer - start < 200) {{ L = {method}(I); runs++; }} "=", size(L), timer - start, runs;"""
    if (lines := singular(ideal.export("singular") + script, PATIENCE)) is None:
        return None, math.inf
    count, milliseconds, runs = map(int, lines[0])
    return count, milliseconds / runs / 1000


def primes(systems):
    print("| Minimal primes | count | algset, ms | minAssGTZ, ms | minAssChar, ms | ratio |\n|---|--:|--:|--:|--:|--:|")
    ratios = []
    for name, system in systems.items():
        counts, peers = zip(*(singular_seconds(Ideal(*system), m) for m in ("minAssGTZ", "minAssChar")), strict=True)
        ours, seconds = timed(lambda f, x: Ideal(f, x).minimal_primes(), *system)
        assert set(counts) <= {None, len(ours)}, name
        cells = [f"{1000 * peer:.1f}" if peer < math.inf else f"over {1000 * PATIENCE:,}" for peer in peers]
        if ratio := seconds / min(peers):
            ratios.append(ratio)
        print(f"| {name} | {len(ours)} | {1000 * seconds:.1f} | {' | '.join(cells)} | {ratio:.2f} |", flush=True)
    print(f"| geometric mean of the {len(ratios)} that Singular finishes | | | | | {geometric_mean(ratios):.2f} |")


def large():
    points, seconds = timed(lambda f, x: AlgebraicSet(f, x).points(), *katsura(7), repeats=1)
    print(f"The {len(points)} real points of Katsura-7: {seconds:.1f} s")
    equations, x = orthogonal(4)
    equations.append(sp.Matrix(4, 4, x).det(method="berkowitz") - 1)
    verdict, seconds = timed(lambda: AlgebraicSet(equations, x).irreducibility(), repeats=1)
    print(f"SO(4) is {verdict.status}: {seconds:.1f} s")


def read(path):
    systems = json.loads(Path(path).read_text())
    return {name: parse(system["generators"], system["variables"]) for name, system in systems.items()}


def verdicts():
    systems = [system for _, *system in cases(100, 0)]
    seconds = [timed(lambda f, x: AlgebraicSet(f, x).irreducibility(), *system)[1] for system in systems]
    print(f"\nMedian verdict over R on {len(systems)} random systems: {1000 * median(seconds):.1f} ms")


if __name__ == "__main__":
    bases()
    built_in = SYSTEMS | {"cyclic-6": cyclic(6), "adjacent minors, 3 × 4": adjacent_minors(3, 4)}
    primes(read(sys.argv[1]) if sys.argv[1:] else built_in)
    verdicts()
    large()
