"""Generalised principal component analysis (Vidal, Ma and Sastry 2005), by polynomial differentiation.

A union of k subspaces is cut out by forms of degree k, whose gradients at a point span the normals of its subspace.
"""

from itertools import count

import numpy as np
from scipy.special import factorial

from ..polynomials.arrays import Floats, Integers
from ..polynomials.monomials import monomial_count, monomials
from ..search import Budget
from .budgeting import TooFewPoints, within_budget
from .subspaces import check_counts, homogeneous, unit_rows

# The forms come from a dense singular value decomposition, and each point has a Jacobian of them all.
MOST_MONOMIALS = 2500
_MOST_ENTRIES = 10**8
# κ of the source's model selection: the price of one more rank, as a share of the squared singular values.
_RANK_PRICE = 1e-6
# δ of the source, which lets points that are exactly on the union be compared.
_OFFSET = 1e-8


def cluster(
    points: Floats, degree: int, n_components: int | None, rng: np.random.Generator, budget: Budget | None = None
) -> Integers:
    """Return the labels 0 … k − 1 of centred, distinct points. The method draws nothing from ``rng``."""
    return within_budget(lambda sample, _: _cluster_points(sample, degree, n_components), points, rng, budget)


def _cluster_points(points: Floats, degree: int, n_components: int | None) -> Integers:
    check_counts(len(points), n_components, "gpca")
    _check_size(monomial_count(points.shape[1], degree), len(points))
    lifted = unit_rows(_veronese(homogeneous(points), degree))
    _, singular, axes = np.linalg.svd(lifted, full_matrices=False)
    return cluster_vectors(lifted @ axes[: _rank(singular)].T, n_components)


def cluster_vectors(vectors: Floats, n_components: int | None) -> Integers:
    """Return the labels of vectors that lie on linear subspaces, and together span their space."""
    if n_components == 1 or vectors.shape[1] == 1:
        return np.zeros(len(vectors), np.intp)
    # Without a count, it is the least degree at which some form vanishes.
    for degree in [n_components] if n_components else count(2):
        forms = _vanishing_forms(vectors, degree, at_least=1 if n_components else 0)
        if forms.size:
            break
    values, jacobians = _veronese(vectors, degree) @ forms, _jacobians(vectors, forms, degree)
    to_union = np.linalg.norm(np.linalg.pinv(jacobians, rtol=_RANK_PRICE**0.5) @ values[..., None], axis=(1, 2))
    distances = np.empty((0, len(vectors)))
    for _ in range(degree):
        # A point near the union, and far from the subspaces already found, lies on a new one.
        point = np.argmin((to_union + _OFFSET) / (distances.prod(axis=0) + _OFFSET))
        _, singular, axes = np.linalg.svd(jacobians[point], full_matrices=False)
        normals = axes[: min(_rank(singular), vectors.shape[1] - 1)]
        distances = np.vstack([distances, np.linalg.norm(vectors @ normals.T, axis=1)])
    return np.unique(distances.argmin(axis=0), return_inverse=True)[1]


def _vanishing_forms(vectors: Floats, degree: int, at_least: int) -> Floats:
    """The (monomials, forms) null space of the embedded data."""
    size = monomial_count(vectors.shape[1] - 1, degree)
    _check_size(size, len(vectors))
    _, singular, axes = np.linalg.svd(_veronese(vectors, degree), full_matrices=False)
    forms = axes[min(_rank(singular), size - at_least) :].T
    entries = forms.shape[1] * vectors.size
    if entries > _MOST_ENTRIES:
        raise ValueError(
            f'method="gpca" would hold {entries:,} derivatives, above the limit of {_MOST_ENTRIES:,}. '
            'Pass fewer points, or use method="ssc".'
        )
    return forms


def _rank(singular: Floats) -> int:
    """The r that minimises σ²ᵣ₊₁ / (σ²₁ + … + σ²ᵣ) + κ·r."""
    squares = singular**2
    costs = np.r_[squares[1:], 0] / np.cumsum(squares) + _RANK_PRICE * np.arange(len(squares))
    return int(np.argmin(costs)) + 1


def _veronese(vectors: Floats, degree: int) -> Floats:
    """The monomials of exactly this degree, scaled so that a rotation of the vectors is a rotation of them."""
    table = monomials(vectors.shape[1], degree)
    return table(vectors)[:, len(table.raised) :] * _scales(table.exponents[len(table.raised) :])


def _jacobians(vectors: Floats, forms: Floats, degree: int) -> Floats:
    """The (points, forms, variables) gradients."""
    table = monomials(vectors.shape[1], degree)
    scaled = forms * _scales(table.exponents[len(table.raised) :])[:, None]
    derivatives = table.derivatives(np.pad(scaled, ((len(table.raised), 0), (0, 0))))
    return np.tensordot(monomials(vectors.shape[1], degree - 1)(vectors), derivatives, (1, 2))


def _scales(exponents: Integers) -> Floats:
    return np.sqrt(factorial(exponents.sum(axis=1)) / factorial(exponents).prod(axis=1))


def _check_size(size: int, points: int) -> None:
    if size > min(MOST_MONOMIALS, points):
        cause = f"the limit of {MOST_MONOMIALS:,}" if size > MOST_MONOMIALS else f"the number of points, {points:,}"
        error = ValueError if size > MOST_MONOMIALS else TooFewPoints
        raise error(
            f'method="gpca" needs {size:,} monomials here, above {cause}. '
            'Lower the degree, give a small n_components, or use method="ssc", which never builds them.'
        )
