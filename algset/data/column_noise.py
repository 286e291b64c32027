"""Noise that belongs to columns: a rounding step, an absolute part and a relative part for each."""

from dataclasses import dataclass

import numpy as np

from ..polynomials.arrays import Floats
from .quantisation import decimal_step, relative_rounding


@dataclass(frozen=True, eq=False)
class ColumnNoise:
    """The noise of a table: cell (i, j) has the variance ``step[j]²/12 + absolute[j]² + (relative[j] * x[i, j])²``.

    Parameters
    ----------
    step, absolute, relative : (columns,) arrays
        The step to which each column is rounded and a standard deviation, both in the column's own units, and a
        standard deviation as a share of the cell's value. A column whose three parts are zero has no noise.

    Examples
    --------
    >>> noise = ColumnNoise(step=np.zeros(2), absolute=np.array([0.5, 0.0]), relative=np.array([0.0, 0.01]))
    >>> noise.deviations(np.array([[10.0, 200.0]]))
    array([[0.5, 2. ]])
    """

    step: Floats
    absolute: Floats
    relative: Floats

    def deviations(self, points: Floats) -> Floats:
        """Return the standard deviation of every cell of some (points, columns) rows."""
        constant = np.hypot(self.step / np.sqrt(12), self.absolute)
        return np.hypot(constant, self.relative * points)

    def take(self, columns: np.ndarray) -> "ColumnNoise":
        """Return the noise of the columns with these indices."""
        return ColumnNoise(self.step[columns], self.absolute[columns], self.relative[columns])


def read_rounding(points: Floats) -> ColumnNoise:
    """Read from the digits of each column how it was rounded. Cells that are not finite are ignored.

    A column with a fixed number of decimals gets that step, which is 1 for whole numbers. Any other column gets a
    relative part: that of its significant digits, of single precision, or of double precision.

    >>> read_rounding(np.array([[1.25, 3.0], [0.5, 17.0], [2.75, 4.0]])).step
    array([0.01, 1.  ])
    """
    columns = [column[np.isfinite(column)] for column in points.T]
    steps = np.array([decimal_step(column) for column in columns])
    relative = np.array([relative_rounding(column, step) for column, step in zip(columns, steps, strict=True)])
    return ColumnNoise(steps, np.zeros(len(steps)), relative)
