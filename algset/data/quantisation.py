"""Coordinates that a sensor has rounded to steps."""

from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats


def grid_step(column: Floats) -> float:
    """The step of the grid that some numbers lie on; zero if there is none."""
    gaps = np.diff(np.unique(column))
    if len(gaps := gaps[gaps > 1e-9 * gaps.max(initial=0)]) < 2:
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
    mantissas = np.frexp(some)[0]
    single = (np.ldexp(mantissas, 24) % 1 == 0).all() and np.mean(np.ldexp(mantissas, 20) % 1 != 0) > 0.3
    return single * 2.0**-24 * float(np.quantile(np.abs(some).max(axis=1), 0.9))
