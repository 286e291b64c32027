"""From the rough coefficients of a consensus to one equation with its final terms, noise and rows."""

from dataclasses import replace

import numpy as np

from ..data.column_noise import ColumnNoise
from ..equations.round_numbers import COUNTS, SINGLE_PRECISION
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.sparse import SparsePolynomial
from .consensus import least_squares
from .equation import GATE, Equation, collected, with_fitted_noise
from .frames import Sample

# A rule is complete if this share of the rows with its cells obeys one of its regimes.
COMPLETE = 0.9
# A term stays if the residual variance would be this many times larger without it.
_NEEDED = 1.15
# A column is idle in a regime if this share of the regime's rows has one value in it.
_IDLE = 0.85
_REFITS, _FITTED_ROWS = 3, 800


def settled(sample: Sample, polynomial: SparsePolynomial, inliers: Integers, free: Integers) -> Equation | None:
    """Fit an equation to the ``inliers`` of a consensus, and then to all the ``free`` rows that come to obey it.

    Return None if it is left with fewer than two columns.
    """
    rows = sample.numbers[inliers]
    equation = _pruned(sample, with_fitted_noise(polynomial, rows, _floor(sample, polynomial, rows, free)), rows)
    if len(equation.columns) < 2:
        return None
    for _ in range(_REFITS):
        rows = sample.numbers[free[equation.holds(sample.numbers[free])][:_FITTED_ROWS]]
        if len(rows) <= len(equation.polynomial):
            return None
        polynomial = _refitted(equation, rows)
        equation = with_fitted_noise(polynomial, rows, _floor(sample, polynomial, rows, free))
    equation = _pruned(sample, equation, rows)
    return equation if len(equation.columns) > 1 else None


def _refitted(equation: Equation, rows: Floats) -> SparsePolynomial:
    terms, _, spreads = equation.linearised(rows)
    factors = least_squares(terms / spreads[:, None])
    return replace(equation.polynomial, coefficients=equation.polynomial.coefficients * factors)


def _floor(sample: Sample, polynomial: SparsePolynomial, rows: Floats, free: Integers) -> ColumnNoise:
    """Return the least noise of an equation: the rounding of the column that it gives most finely.

    Whole numbers that add up exactly are not rounded, so that a count that is off by one breaks the equation.
    """
    rounding, own = sample.rounding, polynomial.columns
    terms, gradients, _ = Equation(polynomial, rounding).linearised(rows)
    finest = own[np.median(np.abs(gradients) * rounding.take(own).deviations(rows[:, own]), axis=0).argmin()]
    chosen = np.arange(len(rounding.step)) == finest
    relative = rounding.relative * (chosen | (rounding.relative < SINGLE_PRECISION))
    floor = ColumnNoise(rounding.step * chosen, rounding.absolute, relative)
    if rounding.step[finest] == 1 and np.all(np.abs(terms.sum(axis=1)) <= 1e-11 * np.abs(terms).sum(axis=1)):
        near = Equation(polynomial, floor).holds(sample.numbers[free]).sum()
        exact = ColumnNoise(0 * floor.step, floor.absolute, 1e-11 * chosen)
        needed = 0.99 if sample.spreads[finest] > COUNTS else 0
        if Equation(polynomial, exact).holds(sample.numbers[free]).sum() >= needed * near:
            return exact
    return floor


def _pruned(sample: Sample, equation: Equation, rows: Floats) -> Equation:
    """Drop the terms that some rows do not need, those of high degree first. The first term always stays."""
    terms, _, spreads = equation.linearised(rows)
    terms, exponents = terms / spreads[:, None], equation.polynomial.exponents
    kept, factors = list(range(len(exponents))), least_squares(terms)
    variance = np.mean((terms @ factors) ** 2) * len(rows) / max(len(rows) - len(kept) + 1, 1)
    signs = np.sign(equation.polynomial.coefficients * factors)
    if np.mean((terms @ (signs / equation.polynomial.coefficients)) ** 2) < variance * (1 + 12 / len(rows)):
        # Terms that fit as well with coefficients of ±1 are all meant, however small some of them are.
        return Equation(SparsePolynomial(exponents, signs), equation.noise)
    offset = _truncation_variance(equation, rows)
    for term in 1 + np.argsort(-exponents[1:].sum(axis=1), kind="stable"):
        fewer = [each for each in kept if each != term]
        trial = least_squares(terms[:, fewer]) if len(fewer) > 1 else np.ones(1)
        allowed = max(variance, 0.1) * max(_NEEDED, 1 + 12 / len(rows)) + (0 if exponents[term].any() else offset)
        if np.mean((terms[:, fewer] @ trial) ** 2) <= allowed:
            kept, factors = fewer, trial
    return Equation(collected(exponents[kept], equation.polynomial.coefficients[kept] * factors), equation.noise)


def least_effect(equation: Equation, rows: Floats) -> float:
    """Return the least factor by which the residuals of some rows grow if a term other than the constant is dropped."""
    terms, _, spreads = equation.linearised(rows)
    terms = terms / spreads[:, None]
    sizes = np.linalg.norm(terms, axis=0) + 1e-300
    # The other terms cannot make up for the part of a term that is orthogonal to them, once the first is held fixed.
    inverse = np.linalg.pinv(terms[:, 1:] / sizes[1:], rcond=1e-13)
    losses = (sizes[1:] / np.linalg.norm(inverse, axis=1))[equation.polynomial.exponents[1:].any(axis=1)] ** 2
    return float(np.sqrt(1 + losses.min(initial=np.inf) / (len(rows) - len(sizes) + 1)))


def _truncation_variance(equation: Equation, rows: Floats) -> float:
    """Return the square, in standard deviations, of an offset of a little over half a rounding step.

    Cells that were cut off, and not rounded, have such an offset, which is no part of the law.
    """
    step = equation.noise.step
    steps = Equation(equation.polynomial, ColumnNoise(step, 0 * step, 0 * step))
    return float(4 * np.mean((steps.linearised(rows)[2] / equation.linearised(rows)[2]) ** 2)) if step.any() else 0.0


def idle_values(rows: Floats) -> dict[int, float]:
    """Return the columns in which nearly all of some rows have one value, each with that value."""
    ordered = np.sort(rows, axis=0)
    counts = np.isfinite(rows).sum(axis=0)
    middle = ordered[np.maximum(counts - 1, 0) // 2, np.arange(rows.shape[1])]
    idle = np.sum(rows == middle, axis=0) > _IDLE * counts
    return {int(column): float(middle[column]) for column in np.flatnonzero(idle)}


def without_idle_rows(sample: Sample, polynomial: SparsePolynomial, inliers: Integers) -> Integers:
    """Return the inliers in which each column that is idle, or mostly has two values, has its usual value.

    The few other rows would fix that column's coefficient alone, and they may be of another regime. ``extended``
    brings the column back with more care.
    """
    cells = sample.numbers[np.ix_(inliers, polynomial.columns)]
    usual = np.ones(len(inliers), bool)
    for column in cells.T:
        values, counts = np.unique(column, return_counts=True)
        if np.sort(counts)[-2:].sum() > COMPLETE * len(column) or counts.max() > _IDLE * len(column):
            usual &= column == values[counts.argmax()]
    return inliers[usual]


def extended(sample: Sample, equation: Equation, free: Integers, degree: int) -> Equation:
    """Add the terms that vanish in most rows and explain the others, as a fee does that few customers pay."""
    rows = sample.numbers[free]
    while True:
        holds = equation.holds(rows)
        if holds.all() or not holds.any():
            return equation
        options = [
            option
            for column, value in idle_values(rows[holds]).items()
            if column not in equation.columns
            for option in _extensions(equation, rows, holds, column, value, degree)
        ]
        if not options:
            return equation
        equation = Equation(max(options, key=lambda option: option[0])[1], equation.noise)


def _extensions(
    equation: Equation, rows: Floats, holds: Mask, column: int, value: float, degree: int
) -> list[tuple[tuple[bool, int], SparsePolynomial]]:
    """Return the ways to add ``(column - value)``, alone or times a term, each after its rank.

    A coefficient that the equation already has ranks first. Any other must hold at several values of the column.
    """
    polynomial, present = equation.polynomial, np.isfinite(rows[:, column])
    unusual = present & (rows[:, column] != value)
    cells = rows[unusual]
    if present.mean() < 0.5 or len(cells) < 3 or holds[unusual].mean() > holds.mean() / 2:
        return []
    residuals = polynomial(cells)
    tolerances = np.abs(GATE * residuals / equation.scores(cells))
    needed = max(3, holds.mean() * len(cells) * (0.6 if holds.mean() > 0.5 else 0.2))
    unit = np.eye(rows.shape[1], dtype=np.intp)[column]
    options = []
    for exponents, own in zip([0 * unit, *polynomial.exponents], [1.0, *polynomial.coefficients], strict=True):
        if exponents.sum() >= degree:
            continue
        factors = (cells[:, column] - value) * SparsePolynomial((exponents + unit)[None], np.ones(1)).gradients(cells)[
            :, column
        ]
        trials = np.r_[own, -own, -(residuals / factors)[:12]]
        hits = (np.abs(residuals + trials[:, None] * factors) <= tolerances) & ~holds[unusual]
        for index in np.flatnonzero(hits.sum(axis=1) >= needed).tolist():
            if index < 2 or len(np.unique(cells[hits[index], column])) > 3:
                terms = np.vstack([polynomial.exponents, exponents + unit, exponents])
                coefficients = np.r_[polynomial.coefficients, trials[index], -trials[index] * value]
                options.append(((index < 2, int(hits[index].sum())), collected(terms, coefficients)))
    return options


def widened(sample: Sample, equation: Equation, rows: Floats) -> Equation:
    """Widen the noise to take in a tail that many rows fill on both sides, as cells of mixed precision leave.

    The noise stays as it is unless the equation then holds in nine rows of ten. Wrong rows are few, or far off.
    """
    scores, factor = equation.scores(rows), 1.0
    while True:
        shell = scores[(np.abs(scores) > factor * GATE) & (np.abs(scores) <= 3 * factor * GATE)]
        if min(np.sum(shell > 0), np.sum(shell < 0)) < max(0.005 * len(rows), 2):
            break
        factor *= 3
    if factor == 1 or np.mean(np.abs(scores) <= factor * GATE) < COMPLETE:
        return equation
    noise = equation.noise
    absolute = np.hypot(factor * noise.absolute, np.sqrt((factor**2 - 1) / 12) * noise.step)
    return Equation(equation.polynomial, ColumnNoise(noise.step, absolute, factor * noise.relative))
