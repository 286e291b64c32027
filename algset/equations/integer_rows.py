"""Exact rows in homogeneous coordinates, and the exact values of polynomials at them.

A row of fractions is held as integers: its numerators over their common denominator, and last that denominator. The
array has the type int64 where that holds every number, and else Python's integers.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..data.validation import exact_cells
from ..polynomials.arrays import Floats, Integers, Mask

if TYPE_CHECKING:
    from ..exact.arithmetic import Polynomial

# The cells of one block of rows, which bounds the memory that Python's integers take.
BLOCK_CELLS = 2**18
_LARGEST_INT64 = 2**63 - 1


def homogeneous(array: np.ndarray) -> tuple[np.ndarray, Mask] | None:
    """The finite rows in homogeneous coordinates and which they are; None unless all are integers or fractions."""
    exact = exact_cells(array)
    if exact is None:
        return None
    cells, finite = exact
    if cells.dtype.kind == "O":
        rows = np.array([_over_one_denominator(row) for row in cells], object).reshape(-1, array.shape[1] + 1)
    else:
        rows = np.column_stack([cells, np.ones(len(cells), cells.dtype)])
    fits = not rows.size or max(int(rows.max()), -int(rows.min())) <= _LARGEST_INT64
    return rows.astype(np.int64 if fits else object), finite


def _over_one_denominator(row: np.ndarray) -> list[int]:
    common = math.lcm(*(int(cell.denominator) for cell in row))
    return [*(int(cell.numerator) * (common // int(cell.denominator)) for cell in row), common]


def as_floats(rows: np.ndarray) -> Floats:
    """The nearest floating-point coordinates of some homogeneous rows."""
    return (rows[:, :-1] / rows[:, -1:]).astype(float)


def homogenised(exponents: Integers) -> Integers:
    """(monomials, columns) exponents with one more column, that of the denominator, which fills up the degree."""
    degrees = exponents.sum(axis=1)
    return np.column_stack([exponents, degrees.max() - degrees])


def monomial_integers(exponents: Integers, rows: np.ndarray) -> np.ndarray:
    """The (rows, monomials) values, in the rows' own type, each row times a power of its denominator."""
    values = np.ones((len(rows), len(exponents)), rows.dtype)
    for column, powers in zip(rows.T, homogenised(exponents).T, strict=True):
        for power in np.unique(powers[powers > 0]).tolist():
            values[:, powers == power] *= column[:, None] ** power
    return values


def common_zeros(generators: Sequence["Polynomial"], rows: np.ndarray) -> Mask:
    """Whether each homogeneous row is a zero of all the generators, exactly."""
    holds = np.ones(len(rows), bool)
    for f in generators:
        exponents = np.array(f.monoms(), np.intp)
        common = math.lcm(*(int(coefficient.q) for coefficient in f.coeffs()))
        coefficients = [int((coefficient * common).p) for coefficient in f.coeffs()]
        remaining = np.flatnonzero(holds)
        step = max(BLOCK_CELLS // len(exponents), 1)
        for start in range(0, len(remaining), step):
            block = remaining[start : start + step]
            holds[block] = _sums(exponents, coefficients, rows[block]) == 0
    return holds


def _sums(exponents: Integers, coefficients: list[int], rows: np.ndarray) -> np.ndarray:
    """The values of one polynomial, in machine integers where a bound on its terms shows that they cannot overflow."""
    largest = np.maximum(np.abs(rows).max(axis=0, keepdims=True), 1).astype(object)
    bound = monomial_integers(exponents, largest)[0] @ np.abs(np.array(coefficients, object))
    dtype = rows.dtype if bound <= _LARGEST_INT64 else np.dtype(object)
    return monomial_integers(exponents, rows.astype(dtype)) @ np.array(coefficients, dtype)
