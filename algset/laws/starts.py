"""The equations from which the search for a law starts: binomials, and dense equations with their terms thinned out."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from ..polynomials.arrays import Floats, Integers
from .candidates import Candidate, through_random_rows
from .table import LogTable

# The output of a binomial has at most this power, and each regression keeps this many binomials.
_HIGHEST_POWER, _KEPT = 4, 3
# A start takes the best of this many coefficients through random rows.
_TRIALS = 12
# Thinning a dense equation yields a start for each number of terms up to this.
LONGEST = 14


def binomials(table: LogTable, degree: int, rng: np.random.Generator) -> list[Candidate]:
    """Regress each column's logarithm on the others', and round small multiples of the slopes to exponents.

    Under absolute noise the logarithm of a small value says little, so a second regression weighs rows by their size.
    """
    starts = []
    for output in table.outputs.tolist():
        unit = np.eye(table.columns, dtype=np.intp)[output]
        nonzero = np.where(table.sizes[output] > 1e-14, 1.0, 1e-6)
        sizes = np.minimum(table.sizes[output], np.quantile(table.sizes[output], 0.9))
        for relative, weights in ((True, nonzero), (False, sizes + 1e-20)):
            slopes = _stepwise_slopes(table, output, weights)
            powers = np.arange(1, _HIGHEST_POWER + 1)[:, None, None]
            ratios = np.rint(powers * (unit - slopes).clip(-degree - 1, degree + 1)).astype(np.intp)
            ratios = ratios.reshape(-1, table.columns)
            ratios = np.array(list(dict.fromkeys(map(tuple, ratios // np.gcd.reduce(ratios, axis=1)[:, None]))))
            pairs = np.stack([np.maximum(ratios, 0), np.maximum(-ratios, 0)], axis=1)
            logs = ratios @ table.logs / ratios[:, output, None]
            misfits = (np.abs(logs - (logs @ weights**2 / (weights**2).sum())[:, None]) * weights).mean(axis=1)
            misfits[pairs.sum(axis=2).max(axis=1) > degree] = np.inf
            # Each power of the output keeps its best, since a sum of squares is found only from a square.
            order = np.argsort(misfits)[: np.isfinite(misfits).sum()]
            firsts = np.unique(ratios[order, output], return_index=True)[1][:2]
            chosen = order[np.union1d(firsts, np.arange(min(_KEPT - 1, len(order))))]
            starts += [(pair, output, relative) for pair in pairs[chosen]]
        starts.append((np.array([unit, 0 * unit]), output, False))
    return with_coefficients(table, starts, rng)


def _stepwise_slopes(table: LogTable, output: int, weights: Floats) -> Floats:
    """Return the (steps, columns) slopes of robust regressions on no column, the best one, the best two, and so on."""
    design = np.vstack([table.logs, np.ones(len(table))])
    inputs = np.append(table.usable[output], True)
    inputs[output] = False
    robust, ridge = weights**2, 1e-9 * np.eye(int(inputs.sum()))
    for _ in range(4):
        gram = (design * (robust / robust.sum())) @ design.T
        slopes = np.linalg.solve(gram[inputs][:, inputs] + ridge, gram[inputs, output])
        squares = (weights * (design[output] - slopes @ design[inputs])) ** 2
        robust = weights**2 / (1 + squares / (2 * np.partition(squares, len(table) // 2)[len(table) // 2] + 1e-30))
    # Each column in turn is swept out of the others. Its row of ``combinations`` says what is then left of it.
    combinations, chosen, steps = np.eye(len(gram)), table.columns, []
    while True:
        inputs[chosen] = False
        pivots = gram[chosen] / gram[chosen, chosen]
        combinations, gram = (
            combinations - np.outer(pivots, combinations[chosen]),
            gram - np.outer(pivots, gram[chosen]),
        )
        steps.append(np.eye(len(gram))[output] - combinations[output])
        gains = np.where(inputs & (gram.diagonal() > 1e-12), gram[output] ** 2 / (np.abs(gram.diagonal()) + 1e-30), 0)
        chosen = int(gains.argmax())
        if not gains[chosen] > max(gram[output, output], 1e-20) / len(table):
            return np.array(steps)[:, :-1]


def with_coefficients(
    table: LogTable, starts: list[tuple[Integers, int, bool]], rng: np.random.Generator
) -> list[Candidate]:
    """Turn (exponents, output, relative) triples into candidates, with coefficients that wrong rows have not swayed."""
    candidates = []
    for length in sorted({len(start[0]) for start in starts}):
        group = [start for start in starts if len(start[0]) == length]
        monomials = table.terms(np.array([start[0] for start in group]))
        trials = through_random_rows(monomials, _TRIALS * (length - 1), rng)
        balances = np.abs(trials @ monomials) / (np.abs(trials) @ np.abs(monomials) + 1e-300)
        best = np.partition(balances, len(table) // 3, axis=2)[..., len(table) // 3].argmin(axis=1)
        for (exponents, output, relative), coefficients in zip(group, trials[np.arange(len(group)), best], strict=True):
            candidates.append(Candidate(exponents, coefficients, output, relative).with_terms(exponents, coefficients))
    return candidates


def dense_size(columns: int, degree: int) -> int:
    """Return the number of monomials up to a degree."""
    return comb(columns + degree, degree)


def thinned_dense(table: LogTable, columns: Integers, degree: int) -> list[Candidate]:
    """Fit an equation with all the monomials of some columns up to a degree, and drop its weakest term again and again.

    This finds long laws, such as squared distances, of which no few terms fit at all. Each fit minimises the squares
    of the values over those of the gradients (Taubin 1991), by a step of inverse iteration.
    """
    units = np.vstack([np.zeros(table.columns, np.intp), np.eye(table.columns, dtype=np.intp)[columns]])
    exponents = units[np.array(list(combinations_with_replacement(range(len(units)), degree)))].sum(axis=1)
    monomials = table.terms(exponents)
    lengths = np.linalg.norm(monomials, axis=1)
    monomials /= lengths[:, None]
    monomials /= np.linalg.norm(monomials, axis=0)
    solution = np.cos(np.arange(len(exponents)) ** 2.0)
    weighted, centred = monomials, exponents - exponents.mean(axis=0)
    for _ in range(2):
        gram = weighted @ weighted.T
        slopes = gram * (centred @ centred.T)
        inverse = np.linalg.inv(gram + 1e-15 * np.trace(gram) * np.eye(len(gram)))
        for _ in range(8):
            solution = inverse @ (slopes @ solution)
            solution /= np.linalg.norm(solution)
        squares = (solution @ monomials) ** 2
        weighted = monomials / np.sqrt(1 + squares / (4 * np.median(squares) + 1e-28))
    kept, starts = np.arange(len(exponents)), []
    while len(kept) > 2:
        # Far from the end many terms go at once, which saves time and changes little.
        count = max(len(kept) // 6, 1) if len(kept) > 2 * LONGEST else 1
        stay = np.sort(np.argsort(solution**2 / np.abs(inverse.diagonal()))[count:])
        kept, gram, slopes = kept[stay], gram[stay][:, stay], slopes[stay][:, stay]
        inverse = np.linalg.inv(gram + 1e-15 * np.trace(gram) * np.eye(len(gram)))
        solution = inverse @ (slopes @ (inverse @ (slopes @ solution[stay])))
        solution /= np.linalg.norm(solution)
        if len(kept) <= LONGEST:
            starts.append(Candidate(exponents, solution, 0, True).with_terms(exponents[kept], solution / lengths[kept]))
    return starts
