"""The supervised classifier, to full precision: whether it lies on a kink decides what unlabelled rows can do."""

import numpy as np
from scipy.optimize import lsq_linear

from ..polynomials.arrays import Floats
from .losses import named
from .problem import Problem

_MOST_STEPS = 10_000
# A gradient is zero when it is this small beside the terms that were summed.
_ROUNDING = 1e-13


def supervised_weights(problem: Problem) -> Floats:
    """The one minimiser of the labelled risk."""
    columns = problem.signed.shape[1]
    if not problem.alpha and (problem.loss != named("quadratic") or np.linalg.matrix_rank(problem.signed) < columns):
        raise ValueError(
            "With alpha=0 the risk need not have exactly one minimiser, as the theory assumes, unless the loss is "
            "quadratic and the labelled columns are independent. Pass a positive alpha."
        )
    weights, sizes = np.zeros(columns), np.abs(problem.signed)
    for _ in range(_MOST_STEPS):
        gradient, held = _shortest_subgradient(problem, weights)
        if np.linalg.norm(gradient) <= _ROUNDING * np.linalg.norm((1 + sizes @ np.abs(weights)) @ sizes):
            return weights
        if problem.loss.jump:
            weights += _step_along_kinks(problem, weights, gradient, held)
        else:
            weights += _newton_step(problem, weights, gradient)
    raise RuntimeError(
        f"The supervised classifier was not found in {_MOST_STEPS:,} steps. Standardise the columns, or raise alpha."
    )


def _shortest_subgradient(problem: Problem, weights: Floats) -> tuple[Floats, Floats]:
    """The subgradient of least norm, and the rows that stay on their kinks when the weights move against it."""
    gradient, rows = problem.labelled_gradient(weights), problem.on_kinks(weights)
    if not len(rows):
        return gradient, rows
    slopes = lsq_linear(rows.T, -gradient, (0, problem.loss.jump), method="bvls", tol=1e-15, max_iter=_MOST_STEPS)
    return gradient + slopes.x @ rows, rows[slopes.active_mask == 0]


def _newton_step(problem: Problem, weights: Floats, gradient: Floats) -> Floats:
    rows = problem.signed
    hessian = (rows.T * problem.loss.curvature(rows @ weights)) @ rows + 2 * problem.alpha * np.eye(len(weights))
    step = -np.linalg.lstsq(hessian, gradient)[0].astype(float)
    with np.errstate(over="ignore"):
        while problem.labelled_risk(weights + step) > problem.labelled_risk(weights) * (1 + 1e-9):
            step /= 2
    return step


def _step_along_kinks(problem: Problem, weights: Floats, gradient: Floats, held: Floats) -> Floats:
    """For a piecewise linear loss: against the gradient, as far as the risk falls."""
    rows, loss = problem.signed, problem.loss
    margins, steepness = rows @ weights, gradient @ gradient
    speeds = -rows @ gradient
    ahead = np.flatnonzero(~loss.kinks(margins) & (speeds * (1 - margins) > 0))
    times = (1 - margins[ahead]) / speeds[ahead]
    order = np.argsort(times)
    # Along the ray the slope is (2α·t − 1)·steepness, and rises at each kink. Find where it passes zero.
    rises = np.r_[0, np.cumsum(loss.jump * np.abs(speeds[ahead][order]))]
    zeros = (1 - rises / steepness) / (2 * problem.alpha)
    step = -np.minimum(zeros, np.r_[times[order], np.inf]).max() * gradient
    # A small α magnifies rounding, which must not carry the rows that slide along their kinks off them.
    return step + np.linalg.lstsq(held, 1 - held @ (weights + step))[0]
