"""CPU time of the vanishing ideals of rows without noise, beside a plain null space of the same monomials.

Usage: python benchmarks/ideals.py [NAME ...]. The peer is sympy's null space over the integers for traces of loops, and
scipy's by singular values for samples. It gives neither minimal generators nor components, and fails on wrong rows and
on unions, so it is timed only where it finds equations at all.
"""

import sys
import time
from collections import Counter
from itertools import combinations, product

import numpy as np
import scipy.linalg
import sympy as sp
from sympy.polys.matrices import DomainMatrix
from threadpoolctl import threadpool_limits

import algset
from algset.polynomials.monomials import monomials

ROWS = 1000


def bezout(rng):
    """Euclid's algorithm by division, with its cofactors."""
    x, y = (int(value) for value in rng.integers(1, 10**6, 2))
    old, new = (x, 1, 0), (y, 0, 1)
    while new[0]:
        yield x, y, *old, *new
        quotient = old[0] // new[0]
        old, new = new, tuple(a - quotient * b for a, b in zip(old, new, strict=True))


def fifth_powers(rng):
    limit = int(rng.integers(1, 200))
    for n in range(limit):
        yield limit, n, sum(k**5 for k in range(n + 1))


def doubling(rng):
    """A product by halving and doubling."""
    a, b = (int(value) for value in rng.integers(1, 10**9, 2))
    x, y, total = a, b, 0
    while y:
        yield a, b, x, y, total
        x, y, total = 2 * x, y // 2, total + x * (y % 2)


def trace(loop, rng, wrong=0):
    """One state from each of many runs, of which the first few have a wrong last cell."""
    runs = (list(loop(rng)) for _ in range(ROWS))
    rows = np.array([run[rng.integers(len(run))] for run in runs], object)
    rows[:wrong, -1] += rng.integers(1, 1000, wrong)
    return rows


def factor_model(rng):
    loadings = rng.normal(size=(4000, 5, 2))
    covariances = loadings @ loadings.transpose(0, 2, 1)
    return np.column_stack([covariances[:, i, j] for i, j in combinations(range(5), 2)])


def kimura(rng):
    """The three-parameter model on a tree with three leaves, in Fourier coordinates."""
    edges = rng.uniform(0.2, 1, (3, 4, 6000))
    return np.column_stack([edges[0, g] * edges[1, h] * edges[2, g ^ h] for g, h in product(range(4), repeat=2)])


def rank_two(rng):
    return np.einsum("pik,pjk->pij", *rng.normal(size=(2, 2000, 4, 2))).reshape(-1, 16)


def graphical_models(rng):
    """Covariances of four Gaussian variables under three acyclic graphs, each of which lacks one edge."""
    groups = []
    for missing in [(2, 0), (3, 0), (3, 1)]:
        effects = np.tril(rng.uniform(-1, 1, (700, 4, 4)), -1)
        effects[:, *missing] = 0
        roots = np.linalg.inv(np.eye(4) - effects) * rng.uniform(0.7, 1.2, (700, 1, 4))
        groups.append((roots @ roots.transpose(0, 2, 1))[:, *np.tril_indices(4)])
    return np.vstack(groups)


def rotated(points, rng):
    """The same set in coordinates in which it has no grading, and its equations have all their terms."""
    return points @ np.linalg.qr(rng.normal(size=(points.shape[1],) * 2))[0]


def exact_null_space(rows, degree):
    exponents = monomials(rows.shape[1], degree).exponents.astype(object)
    values = np.prod(rows[: 2 * len(exponents), None] ** exponents, axis=2)
    return DomainMatrix.from_list(values.tolist(), sp.ZZ).nullspace()


def float_null_space(points, degree):
    values = monomials(points.shape[1], degree)(points)
    return scipy.linalg.null_space(np.linalg.qr(values / np.linalg.norm(values, axis=0), mode="r"))


# The rows, the bound on the degree, the function of algset, and the peer.
CASES = {
    "bezout": (lambda rng: trace(bezout, rng), 3, algset.decompose, exact_null_space),
    "fifth_powers": (lambda rng: trace(fifth_powers, rng), 6, algset.decompose, exact_null_space),
    "doubling": (lambda rng: trace(doubling, rng), 3, algset.decompose, exact_null_space),
    "doubling_with_20_wrong_rows": (lambda rng: trace(doubling, rng, 20), 3, algset.decompose, None),
    "pentad": (factor_model, 5, algset.fit, float_null_space),
    "rank_two": (rank_two, 3, algset.fit, float_null_space),
    "kimura": (kimura, 4, algset.fit, float_null_space),
    "kimura_rotated": (lambda rng: rotated(kimura(rng), rng), 4, algset.fit, None),
    "graphical_models": (graphical_models, 3, algset.decompose, None),
}


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return result, time.process_time() - start


def main(names):
    rng = np.random.default_rng(0)
    algset.decompose(trace(doubling, rng), 2)
    algset.fit(rank_two(rng), 3)
    print("| Case | Rows × columns | Degree | Dimension and generators by degree | algset (s) | Null space (s) |")
    print("|---|---|---|---|---|---|")
    for name in names or CASES:
        make, degree, function, peer = CASES[name]
        rows = make(np.random.default_rng(0))
        result, seconds = timed(function, rows, degree)
        sets = result if function is algset.decompose else [result]
        found = "; ".join(f"{each.dimension}, {dict(Counter(each.degrees))}" for each in sets)
        other = f"{timed(peer, rows, degree)[1]:.2f}" if peer else ""
        print(
            f"| {name} | {len(rows):,} × {rows.shape[1]} | {degree} | {found} | {seconds:.2f} | {other} |", flush=True
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
