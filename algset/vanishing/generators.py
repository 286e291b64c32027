"""Minimal generators, and the dimension of their zeros, in floating point."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.linalg import qr
from scipy.sparse.linalg import splu

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomials
from ..polynomials.sparse import SparsePolynomial
from .staircase import monomial_keys

# A combination is zero if it is below this share of its terms, which leaves room for the errors of fitted coefficients.
_CANCELLED = 1e-6
# The rank of the Jacobian is read at so many rows, and is one that nine in ten of them reach.
_ROWS_FOR_RANK, _SINGULAR_SHARE = 60, 0.1


def new_generators(lower: Sequence[SparsePolynomial], layer: Sequence[SparsePolynomial]) -> list[SparsePolynomial]:
    """Those of a Gröbner basis's elements of one degree that do not follow from its elements of ``lower`` degree.

    The last term of each polynomial is its leading one. The multiples of the lower elements are reduced by one
    multiple for each leading monomial, as in Faugère's F4. What is left of them is the part of the layer that follows.
    """
    curved = [f for f in lower if f.degree > 1]
    if not curved or not layer:
        return list(layer)
    multiples, keys, leads = _multiples(curved, layer)
    places = np.searchsorted(keys, monomial_keys(np.array([f.exponents[-1] for f in layer])))
    columns, reducers = np.unique(np.searchsorted(keys, leads), return_index=True)
    old, new = multiples[:, columns], multiples[:, places].toarray()
    factors = splu(sparse.csc_array(old[reducers])).solve(new[reducers])
    sizes = (np.abs(new) + abs(old) @ np.abs(factors)).max(axis=0)
    triangle, order = qr((new - old @ factors) / np.where(sizes > 0, sizes, 1), mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _CANCELLED)
    return [layer[index] for index in np.sort(order[rank:])]


def _multiples(
    lower: Sequence[SparsePolynomial], layer: Sequence[SparsePolynomial]
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The multiples up to the layer's degree as rows, the sorted keys of the columns, and each row's leading key."""
    everything = np.vstack([f.exponents for f in (*lower, *layer)])
    used = np.eye(everything.shape[1], dtype=np.intp)[everything.any(axis=0)]
    tables, entries = [], []
    for f in lower:
        factors = monomials(len(used), layer[0].degree - f.degree).exponents @ used
        tables.append(monomial_keys(factors)[:, None] + monomial_keys(f.exponents))
        entries.append(np.tile(f.coefficients / np.abs(f.coefficients).max(), len(factors)))
    terms = np.concatenate([table.ravel() for table in tables])
    keys = np.union1d(terms, monomial_keys(everything))
    starts = np.cumsum([0, *(table.shape[1] for table in tables for _ in table)])
    matrix = sparse.csr_array(
        (np.concatenate(entries), np.searchsorted(keys, terms), starts), (len(starts) - 1, len(keys))
    )
    return matrix, keys, np.concatenate([table[:, -1] for table in tables])


def jacobian_rank(equations: Sequence[SparsePolynomial], points: Floats, tolerance: float = _CANCELLED) -> int:
    """The codimension of the equations' zeros near some of those zeros, whose columns are of like size."""
    jacobians = np.stack([f.scaled_terms(points[:_ROWS_FOR_RANK])[1] for f in equations], axis=1)
    lengths = np.linalg.norm(jacobians, axis=2, keepdims=True)
    ranks = np.linalg.matrix_rank(jacobians / np.where(lengths > 0, lengths, 1), tolerance)
    return int(np.quantile(ranks, _SINGULAR_SHARE, method="higher"))
