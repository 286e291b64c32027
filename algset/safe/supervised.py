"""The supervised classifier, to full precision: whether it lies on a kink decides what unlabelled rows can do."""

import numpy as np
from scipy.optimize import lsq_linear

from ..polynomials.arrays import Floats
from .losses import named
from .problem import Problem

_MOST_STEPS = 10_000


def supervised_weights(problem: Problem) -> Floats:
    """The one minimiser of the labelled risk."""
    columns = problem.signed.shape[1]
    if not problem.alpha and (problem.loss != named("quadratic") or np.linalg.matrix_rank(problem.signed) < columns):
        raise ValueError(
            "With alpha=0 the risk need not have exactly one minimiser, as the theory assumes, unless the loss is "
            "quadratic and the labelled columns are independent. Pass a positive alpha."
        )
    step = _step_along_kinks if problem.loss.jump else _newton_step
    weights = np.zeros(columns)
    for _ in range(_MOST_STEPS):
        moved = weights + step(problem, weights)
        if problem.labelled_risk(moved) >= problem.labelled_risk(weights):
            return moved
        weights = moved
    raise RuntimeError(f"The supervised classifier was not found in {_MOST_STEPS:,} steps. Standardise the columns.")


def _newton_step(problem: Problem, weights: Floats) -> Floats:
    rows = problem.signed
    hessian = (rows.T * problem.loss.curvature(rows @ weights)) @ rows + 2 * problem.alpha * np.eye(len(weights))
    step = -np.linalg.solve(hessian, problem.labelled_gradient(weights))
    with np.errstate(over="ignore"):
        while problem.labelled_risk(weights + step) > problem.labelled_risk(weights) * (1 + 1e-14):
            step /= 2
    return step


def _step_along_kinks(problem: Problem, weights: Floats) -> Floats:
    """For a piecewise linear loss: against the shortest subgradient, as far as the risk falls."""
    rows, loss = problem.signed, problem.loss
    margins, gradient = rows @ weights, problem.labelled_gradient(weights)
    if (kinks := loss.kinks(margins)).any():
        gradient += lsq_linear(rows[kinks].T, -gradient, (0, loss.jump), method="bvls", tol=1e-14).x @ rows[kinks]
    if not (steepness := gradient @ gradient):
        return gradient
    speeds = -rows @ gradient
    ahead = np.flatnonzero(~kinks & (speeds * (1 - margins) > 0))
    times = (1 - margins[ahead]) / speeds[ahead]
    order = np.argsort(times)
    # Along the ray the slope is 2α·steepness·t − steepness, and rises at each kink. Find where it passes zero.
    rises = np.r_[0, np.cumsum(loss.jump * np.abs(speeds[ahead][order]))]
    zeros = (1 - rises / steepness) / (2 * problem.alpha)
    return -np.minimum(zeros, np.r_[times[order], np.inf]).max() * gradient
