"""CPU time of Gröbner bases beside sympy's, of minimal primes beside Singular's, and of verdicts.

Usage: python benchmarks/exact_speed.py. Singular must be on the PATH.
"""

import math
import time
from statistics import geometric_mean, median

import sympy as sp
from exact_cases import cases
from exact_oracles import singular

from algset import AlgebraicSet, Ideal

REPEATS = 3
# The seconds that Singular may take.
PATIENCE = 10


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


def timed(function, *arguments):
    """The result, and the least of several times. Each run starts with empty caches."""
    seconds = []
    for _ in range(REPEATS):
        sp.core.cache.clear_cache()
        start = time.process_time()
        result = function(*arguments)
        seconds.append(time.process_time() - start)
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


def primes():
    print("| Minimal primes | count | algset, ms | minAssGTZ, ms | minAssChar, ms |\n|---|--:|--:|--:|--:|")
    for name, system in (SYSTEMS | {"adjacent minors, 3 × 4": adjacent_minors(3, 4)}).items():
        ours, seconds = timed(lambda f, x: Ideal(f, x).minimal_primes(), *system)
        cells = []
        for method in ("minAssGTZ", "minAssChar"):
            script = f'int t = timer; list L = {method}(I); "=", size(L), timer - t;'
            lines = singular(Ideal(*system).export("singular") + script, PATIENCE)
            assert lines is None or int(lines[0][0]) == len(ours), name
            cells.append(lines[0][1] if lines else f"over {1000 * PATIENCE:,}")
        print(f"| {name} | {len(ours)} | {1000 * seconds:.0f} | {' | '.join(cells)} |")


def verdicts():
    systems = [system for _, *system in cases(100, 0)]
    seconds = [timed(lambda f, x: AlgebraicSet(f, x).irreducibility(), *system)[1] for system in systems]
    print(f"\nMedian verdict over R on {len(systems)} random systems: {1000 * median(seconds):.1f} ms")


if __name__ == "__main__":
    bases()
    primes()
    verdicts()
