"""Coordinates for the weights in which no tolerance depends on the units of the columns."""

import numpy as np

from ..polynomials.arrays import Floats


def whitener(rows: Floats) -> Floats:
    """The (columns, rank) matrix W in the row space for which rows·W is orthonormal: A^(−1/2) of A = rowsᵀ·rows."""
    # A power of two near each column's largest entry, so that dividing by it rounds nothing.
    units = np.ldexp(1.0, np.frexp(np.abs(rows).max(axis=0))[1])
    _, singular, axes = np.linalg.svd(rows / units, full_matrices=False)
    kept = singular > singular[0] * max(rows.shape) * np.finfo(float).eps
    inverse_root = (axes[kept] / units).T / singular[kept]
    if kept.sum() == len(units):
        return inverse_root
    row_space = np.linalg.qr((axes[kept] * units).T)[0]
    return row_space @ (row_space.T @ inverse_root)
