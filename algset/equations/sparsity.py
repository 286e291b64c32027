"""Drop the terms, in the user's coordinates, that the data cannot tell from zero, and refit the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import gate, median
from ..polynomials.arrays import Floats, Mask
from .covariance import CLEAN, EPSILON, RESOLUTION, Estimate, Observations, condition
from .echelon import LONE_PIVOT_SHARE

# The chance that an equation keeps a term that is only noise.
_RISK = 0.003
# Dropping may move the set by this share of a typical residual.
_NOTICEABLE = 1 / 3
_PROBES = 100
# The joint move of more linear equations than this is only bounded, since finding it takes the cube of their number.
_MOST_COUPLED = 100


@dataclass(frozen=True, eq=False)
class Sparse:
    """An estimate's local ``coefficients``, refitted so that the user's monomials that are ``dropped`` have none.

    ``pivot`` is the term to scale by, and ``error`` the standard error of the set's position along one coefficient.
    The covariance of the coefficients is ``root @ root.T``.
    """

    estimate: Estimate
    coefficients: Floats
    root: Floats
    dropped: Mask
    pivot: int
    error: float


def thin_out(estimates: Sequence[Estimate], observations: Observations, codimension: int) -> list[Sparse]:
    """Return the sparsest equations whose set lies, for all that the noise shows, where the fitted one does.

    Each equation is tested alone. With few points, or with equations that cross at a narrow angle, the changes can
    add up; then only terms that are nearer to zero go.
    """
    errors = [_standard_error(estimate, observations.size) for estimate in estimates]
    noise = max(error * sqrt(estimate.count) for estimate, error in zip(estimates, errors, strict=True))
    for boldness in (1, 0.5, 0.25, 0):
        equations = [
            _eliminate(estimate, error, boldness * estimate.critical(_RISK), lone=len(estimates) == 1)
            for estimate, error in zip(estimates, errors, strict=True)
        ]
        limit = _NOTICEABLE * noise * sqrt(codimension)
        if all(map(_keeps_degree, equations)) and _displacement(equations, observations, codimension) <= limit:
            break
    return equations


def _keeps_degree(sparse: Sparse) -> bool:
    """Return whether the pivot survived. A sphere's squares are tied, so dropping one can take the others along."""
    return abs(sparse.coefficients[sparse.pivot]) > 1e-9 * abs(sparse.estimate.equation.coefficients[sparse.pivot])


def _standard_error(estimate: Estimate, size: float) -> float:
    coarseness = EPSILON * np.abs(estimate.equation.basis.offsets).max() * size
    return max(estimate.noise / sqrt(estimate.count), min(estimate.misfit, RESOLUTION * size), CLEAN * size, coarseness)


def _eliminate(estimate: Estimate, error: float, critical: float, lone: bool) -> Sparse:
    """Return the equation after backward elimination from the highest degree down, of which one term is spared."""
    equation = estimate.equation
    means, top = equation.coefficients.copy(), equation.basis.levels[0]
    root = error * estimate.root
    certainty = np.abs(means[top]) / (np.linalg.norm(root[top], axis=1) + error / (estimate.reach[top] + 1e-300))
    spared = int(top[np.argmax(certainty)]) if lone else equation.pivot
    dropped, before = np.zeros(len(means), bool), -1
    while before < dropped.sum():
        before = int(dropped.sum())
        for level in equation.basis.levels:
            dropped[level] |= _drop(estimate, means, root, level, (level != spared) & ~dropped[level], error, critical)
            # Doing this by subtraction leaves true zeros, which no far origin can magnify.
            gone = level[dropped[level]]
            means[gone] -= equation.basis.shift[gone] @ means
            root[gone] -= equation.basis.shift[gone] @ root
    sizes = np.abs(means[top])
    pivot = int(top[np.argmax(sizes >= LONE_PIVOT_SHARE * sizes.max())]) if lone else equation.pivot
    return Sparse(estimate, means, root, dropped, pivot, error)


def _drop(
    estimate: Estimate, means: Floats, root: Floats, level: np.ndarray, allowed: Mask, error: float, critical: float
) -> Mask:
    """Return which terms of one degree go, and condition ``means`` and ``root`` on their being zero."""
    shift, reach, size = estimate.equation.basis.shift[level], estimate.reach[level], len(means)
    cancellation = EPSILON * (np.abs(means) @ estimate.reach + np.abs(shift) @ np.abs(means) * reach)
    allowed = allowed & (cancellation <= error)
    values, spreads, remaining = np.r_[means, shift @ means], np.vstack([root, shift @ root]), allowed.copy()
    while True:
        sizes, deviations = np.abs(values[size:]), np.linalg.norm(spreads[size:], axis=1)
        # Such a term is held at zero already: by the echelon form, the user's terms, a shape or the terms dropped.
        remaining &= np.maximum(sizes, deviations) * reach > error / 4
        scores = np.where(remaining, sizes / (deviations + 1e-300), np.inf)
        weakest = int(np.argmin(scores))
        if not scores[weakest] < critical:
            break
        condition(values, spreads, size + weakest, 0.0)
        remaining[weakest] = False
    means[:], root[:] = values[:size], spreads[:size]
    return allowed & ~remaining


def _displacement(equations: Sequence[Sparse], observations: Observations, codimension: int) -> float:
    """Return how far the set has moved, to first order, as the deviation per direction times √codimension."""
    feet = observations.feet[spread(len(observations.feet), _PROBES)]
    linear = [sparse for sparse in equations if sparse.estimate.equation.basis.degree == 1]
    if len(linear) > _MOST_COUPLED:
        # Each is solved for a column of its own, and moving along just those columns is a way onto the new flat.
        steps = [_change(sparse, feet) / _pivot_slope(sparse) for sparse in linear]
        flat = median(np.linalg.norm(steps, axis=0)) * sqrt(codimension) / gate(codimension, 0.5)
        curved = equations[len(linear) :]
        return flat + (_displacement(curved, observations, codimension - len(linear)) if curved else 0)
    changes, jacobians = np.empty((len(feet), len(equations))), np.zeros((len(feet), len(equations), feet.shape[1]))
    for index, sparse in enumerate(equations):
        basis = sparse.estimate.equation.basis
        gradients = basis.gradients(sparse.coefficients, feet)
        slope = np.linalg.norm(gradients) or 1
        jacobians[:, index, basis.columns] = gradients / slope
        changes[:, index] = _change(sparse, feet) / slope
    left, strengths, _ = np.linalg.svd(jacobians, full_matrices=False)
    steps = np.einsum("pe,pec->pc", changes, left[..., :codimension]) / (strengths[:, :codimension] + 1e-100)
    return median(np.linalg.norm(steps, axis=1)) * sqrt(codimension) / gate(codimension, 0.5)


def _change(sparse: Sparse, feet: Floats) -> Floats:
    """Return how much dropping terms has changed an equation's value at each foot."""
    equation = sparse.estimate.equation
    return equation.basis.monomials(equation.basis.coordinates(feet)) @ (sparse.coefficients - equation.coefficients)


def _pivot_slope(sparse: Sparse) -> float:
    """Return the derivative of a linear equation along the column that it is solved for."""
    return float(sparse.coefficients[sparse.pivot] * sparse.estimate.equation.basis.stretch[sparse.pivot - 1])
