"""The supervised classifier, to full precision: whether it lies on a kink decides what unlabelled rows can do."""

from dataclasses import replace

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import lsq_linear

from ..polynomials.arrays import Floats
from .losses import named
from .problem import Problem
from .whitening import whitener

_MOST_STEPS = 10_000
# A gradient is zero when it is this small beside the terms that were summed.
_ROUNDING = 1e-13


def supervised_weights(problem: Problem) -> Floats:
    """The one minimiser of the labelled risk."""
    columns = problem.signed.shape[1]
    if not problem.penalties.any() and (
        problem.loss != named("quadratic") or whitener(problem.signed).shape[1] < columns
    ):
        raise ValueError(
            "With alpha=0 the risk need not have exactly one minimiser, as the theory assumes, unless the loss is "
            "quadratic and the labelled columns are independent. Pass a positive alpha."
        )
    # In whitened coordinates the rounding along one direction hides no slope along another. They are turned so that
    # the penalty stays a sum of squares.
    inverse_root = whitener(np.vstack([problem.signed, problem.penalty_rows]))
    _, roots, turn = np.linalg.svd(problem.penalty_rows @ inverse_root)
    basis = inverse_root @ turn.T
    penalties = np.maximum(roots, np.finfo(float).eps) ** 2
    return basis @ _minimiser(replace(problem, signed=problem.signed @ basis, penalties=penalties))


def _minimiser(problem: Problem) -> Floats:
    weights, sizes = np.zeros(problem.signed.shape[1]), np.abs(problem.signed)
    for _ in range(_MOST_STEPS):
        gradient, held = _shortest_subgradient(problem, weights)
        rounding = _ROUNDING * np.linalg.norm((1 + sizes @ np.abs(weights)) @ sizes)
        if np.linalg.norm(gradient) <= rounding:
            return weights
        if problem.loss.jump:
            weights = _along_kinks(problem, _line_search(problem, weights, -gradient, gradient, held), float(rounding))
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
    roots = np.sqrt(problem.loss.curvature(problem.signed @ weights) / 2)
    inverse_root = whitener(np.vstack([roots[:, None] * problem.signed, problem.penalty_rows]))
    step = -inverse_root @ (gradient @ inverse_root) / 2
    with np.errstate(over="ignore"):
        while problem.labelled_risk(weights + step) > problem.labelled_risk(weights) * (1 + 1e-9):
            step /= 2
    return step


def _along_kinks(problem: Problem, weights: Floats, rounding: float) -> Floats:
    """For a piecewise linear loss: Newton steps that keep each row on its kink. Each may bring another onto one."""
    for _ in range(len(weights)):
        held = problem.on_kinks(weights)
        free = null_space(held) if len(held) else np.eye(len(weights))
        gradient = problem.labelled_gradient(weights) @ free
        if np.linalg.norm(gradient) <= rounding:
            break
        inverse_root = whitener(problem.penalty_rows @ free)
        direction = -free @ inverse_root @ (gradient @ inverse_root)
        weights = _line_search(problem, weights, direction, free @ gradient, held)
    return weights


def _line_search(problem: Problem, weights: Floats, direction: Floats, gradient: Floats, held: Floats) -> Floats:
    """For a piecewise linear loss: the least risk along a direction in which the ``held`` rows stay on their kinks."""
    if not direction.any():
        return weights
    rows, loss = problem.signed, problem.loss
    margins, speeds = rows @ weights, rows @ direction
    ahead = np.flatnonzero(~loss.kinks(margins) & (speeds * (1 - margins) > 0))
    times = (1 - margins[ahead]) / speeds[ahead]
    order = np.argsort(times)
    # Along the ray the slope grows with the penalty, and rises at each kink. Find where it passes zero.
    slopes = gradient @ direction + np.r_[0, np.cumsum(loss.jump * np.abs(speeds[ahead][order]))]
    zeros = -slopes / (2 * problem.penalties @ direction**2)
    moved = weights + np.minimum(zeros, np.r_[times[order], np.inf]).max() * direction
    # A small α magnifies rounding, which must not carry the rows that slide along their kinks off them.
    return moved + np.linalg.lstsq(held, 1 - held @ moved)[0]
