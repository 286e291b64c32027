"""Coefficients of few digits, for an equation whose only error is the rounding of its cells.

Rounding and truncation bias a fit by a share of the step, which many rows would take for a real difference. So such an
equation is judged by the size of its residuals, and not by the standard errors of its coefficients.
"""

from decimal import Decimal
from fractions import Fraction

import numpy as np

from ..data.column_noise import ColumnNoise
from ..polynomials.arrays import Floats
from ..polynomials.sparse import SparsePolynomial
from .covariance import EPSILON
from .rounding import shortest_decimals
from .term_estimate import TermEstimate
from .terms import RationalTerms, monic

# Whole numbers that spread over fewer units than this are counts, which are not rounded.
COUNTS = 15
# The relative error of a few operations in single precision.
SINGLE_PRECISION = 1e-7
# Round coefficients may raise the variance of the residuals by this factor, as truncation does over rounding.
_AS_GOOD = 4.2
# That variance counts as at least this share of the noise's.
_LEAST_VARIANCE = 0.02
# The chance that arbitrary coefficients would pass for round ones is at most the first, and for each the second.
_RISK, _RISK_OF_ONE = 0.04, 0.1
# Round numbers are sought within these many standard errors, with each of the largest terms as the unit.
_REACHES, _UNITS_TRIED = (64, 16, 4), 3


def is_only_rounded(polynomial: SparsePolynomial, points: Floats, rounding: ColumnNoise, spreads: Floats) -> bool:
    """Test whether the ``rounding`` of columns with these ``spreads`` explains an equation's residuals on its rows."""
    own = polynomial.columns
    steps = np.where(spreads > COUNTS * rounding.step, rounding.step, 0)
    # Intermediate results may have had fewer digits than the cells show.
    noise = ColumnNoise(steps, rounding.absolute, np.maximum(rounding.relative, SINGLE_PRECISION)).take(own)
    cells = points[:, own]
    terms, gradients, _ = SparsePolynomial(polynomial.exponents[:, own], polynomial.coefficients).scaled_terms(cells)
    deviations = np.linalg.norm(gradients * noise.deviations(cells), axis=1) + EPSILON * np.abs(terms).sum(axis=1)
    return bool(np.mean((terms.sum(axis=1) / (deviations + 1e-300)) ** 2) < _AS_GOOD)


def round_terms(estimate: TermEstimate) -> RationalTerms | None:
    """Return a monic equation of short decimals that fits about as well as the best, or None if that may be chance."""
    best, rows = np.array(list(estimate.at_least_squares().terms.values())), len(estimate.residuals)
    if rows < len(best):
        return None
    variance = max(float(np.mean(estimate.residuals**2)), _LEAST_VARIANCE)
    for unit in np.argsort(-estimate.sizes)[:_UNITS_TRIED]:
        others = np.arange(len(best)) != unit
        # Relative changes c of the other coefficients add |triangle @ c|² to the variance of the residuals.
        root = (estimate.root - estimate.root[unit])[others] / estimate.error
        triangle = np.asarray(np.linalg.qr(np.linalg.pinv(root), mode="r"))
        errors = np.zeros(len(best))
        errors[others] = np.sqrt(variance / rows) * np.linalg.norm(root, axis=1)
        # Values that agree are rounded alike, so the unit must not hold the others to its own precision.
        errors[unit] = errors.max()
        # Truncation moves a fit by nearly two standard deviations of one row, however many rows there are.
        for reach in (max(2 * rows**0.5, _REACHES[0]), *_REACHES[1:]):
            values = shortest_decimals([Fraction(value) for value in best / best[unit]], reach * errors + 1e-14)
            changes = np.array(values, float) * best[unit] / best - 1
            excess = float(np.sum((triangle @ changes[others]) ** 2))
            # The relative changes that fit at least this well fill a box of these widths. On that scale, numbers as
            # round as 1.19 have a density of about 119.
            widths = 2 * np.sqrt(max(excess, 4 * variance / rows)) / (np.abs(np.diag(triangle)) + 1e-300)
            digits = np.array([Decimal((0, value.as_tuple().digits, 0)) for value in values], float)
            chances = widths * (1 + digits[others])
            is_safe = chances.max() < _RISK_OF_ONE and _UNITS_TRIED * chances.prod() < _RISK
            if is_safe and excess <= (_AS_GOOD - 1) * variance:
                return monic(dict(zip(estimate.terms, map(Fraction, values), strict=True)))
    return None
