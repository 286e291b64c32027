"""Reading from numbers how they were rounded: to a sensor's steps, to decimals, or to single precision."""

from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats, Mask

# Arithmetic in double precision leaves errors of about this relative size in a computed column.
DOUBLE_PRECISION = 1e-15
# Beyond this many significant digits, rounding to decimals cannot be told from the errors of double precision.
_MOST_DIGITS = 13
# Writing a number with 15 significant digits changes it by less than this share.
_WRITTEN = 1e-14
# A column counts as rounded if this share of its cells is, so that a few cells with stray digits do not hide the step.
_NEARLY_ALL = 0.98


def grid_step(column: Floats) -> float:
    """The step of the grid that some numbers lie on; zero if there is none."""
    gaps = np.diff(np.unique(column))
    gaps = gaps[gaps > 1e-9 * gaps.max(initial=0)]
    if len(gaps) < 2:
        return 0.0
    step = float(np.quantile(gaps, 0.02, method="lower"))
    multiples = gaps / step
    return step if np.median(np.abs(multiples - np.rint(multiples))) < 0.01 and np.median(multiples) < 100 else 0.0


def rounding_noise(points: Floats) -> float:
    """The noise of rounding to the grid that the points lie on, such as pixels; zero if there is none.

    Rows and columns of a grid are exact lines, and must not be taken for structure.
    """
    steps = [grid_step(column) for column in points.T if len(np.unique(column)) > 2]
    return min(steps, default=0.0) / sqrt(12)


def single_precision_noise(points: Floats) -> float:
    """A bound on the noise of rounding to float32, if the numbers have all its digits and no more."""
    some = points[:200]
    if not _is_single_precision(some):
        return 0.0
    return 2.0**-24 * float(np.quantile(np.abs(some).max(axis=1), 0.9))


def decimal_step(column: Floats) -> float:
    """Return the largest of 1, 0.1, 0.01, ... of which the finite numbers are multiples, or zero if there is none."""
    sizes = np.abs(column[column != 0])
    if not len(sizes):
        return 1.0
    decimals = np.arange(_MOST_DIGITS - np.ceil(np.log10(np.median(sizes))))
    steps = 10.0 ** -decimals[:30]
    rounded = _are_whole(sizes / steps[:, None]).mean(axis=1) >= _NEARLY_ALL
    return float(steps[rounded][0]) if rounded.any() else 0.0


def relative_rounding(column: Floats, step: float) -> float:
    """Return the relative standard deviation that the limited digits of some finite numbers give them.

    It comes from single precision or from a fixed number of significant digits. If the numbers have neither, or their
    decimal ``step`` explains their digits as well, it is that of double precision.
    """
    sizes = np.abs(column[column != 0])
    if not len(sizes):
        return DOUBLE_PRECISION
    if _is_single_precision(sizes):
        return 2.0**-25
    decades = 10.0 ** np.floor(np.log10(sizes).clip(-300, 300))
    mantissas = sizes / decades
    for digits in range(_MOST_DIGITS):
        whole = _are_whole(mantissas * 10.0**digits)
        if whole.mean() >= _NEARLY_ALL:
            # Whole amounts, and numbers of one or two digits, are more often round by choice than by rounding.
            if step < 1 and digits >= 2 and np.median(decades) / 10.0**digits > 2 * step:
                return float(np.sqrt(np.mean(mantissas**-2.0) / 12) / 10.0**digits)
            break
    return DOUBLE_PRECISION


def _are_whole(numbers: Floats) -> Mask:
    return np.abs(numbers - np.rint(numbers)) <= DOUBLE_PRECISION * numbers


def _is_single_precision(numbers: Floats) -> bool:
    """Test whether the numbers all fit in the 24 bits of single precision, and many need the last of those bits.

    They may since have been written as text with 15 digits.
    """
    bits = np.ldexp(np.frexp(numbers)[0], 24)
    whole = np.rint(bits)
    return bool((np.abs(bits - whole) <= _WRITTEN * np.abs(bits)).all() and np.mean(whole % 16 != 0) > 0.3)
