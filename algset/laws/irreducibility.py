"""Quick tests of whether a sparse polynomial is irreducible, or is a product."""

import numpy as np

from ..polynomials.arrays import Floats, Integers
from .table import LogTable

# A term is negligible if, on nine rows in ten, it is below this share of the sum of the sizes of all terms.
_NEGLIGIBLE = 1e-3


def is_surely_irreducible(exponents: Integers) -> bool:
    """Test whether every polynomial with these (terms, columns) exponents, and no monomial factor, is irreducible.

    It is if its Newton polytope is a pyramid whose edges from the apex have no common divisor (Gao 2001). False means
    only that the terms do not decide it.

    >>> is_surely_irreducible(np.array([[2, 0], [0, 3]])), is_surely_irreducible(np.array([[2, 0], [0, 2]]))
    (True, False)
    """
    if len(exponents) < 2 or exponents.sum(axis=1).max() < 2:
        return True
    rank = np.linalg.matrix_rank(exponents - exponents[0])
    for apex in range(len(exponents)):
        base = np.delete(exponents, apex, axis=0)
        if np.linalg.matrix_rank(base - base[0]) < rank and np.gcd.reduce(base - exponents[apex], axis=None) == 1:
            return True
    return False


def is_surely_reducible(exponents: Integers) -> bool:
    """Test whether the exponents lie on a line, and are not just two neighbouring lattice points of it.

    The polynomial is then one of a single ratio of monomials, and each of its real roots is a component.

    >>> is_surely_reducible(np.array([[2, 0], [1, 1], [0, 2]])), is_surely_reducible(np.array([[2, 0], [0, 3]]))
    (True, False)
    """
    differences = exponents - exponents[0]
    return bool(np.linalg.matrix_rank(differences) == 1 and np.gcd.reduce(differences, axis=1).max() > 1)


def hides_a_column(table: LogTable, exponents: Integers, coefficients: Floats) -> bool:
    """Test whether an equation is a product with a column that is often zero, disguised by negligible terms.

    The rows of y = max(g, 0) obey y·(y − g) + ε = 0 for any tiny ε, although they lie on two components.
    """
    sizes = np.abs(table.terms(exponents) * coefficients[:, None])
    for column in np.flatnonzero(exponents.any(axis=0)):
        nonzero = table.sizes[column] > 1e-14
        if 0 < nonzero.mean() < 0.95:
            others = sizes[exponents[:, column] == 0].sum(axis=0) / (sizes.sum(axis=0) + 1e-300)
            if np.quantile(others[nonzero], 0.9) < _NEGLIGIBLE:
                return True
    return False
