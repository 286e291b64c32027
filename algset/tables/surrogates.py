"""Sets of columns that determine one another by some smooth function, which the screens for short forms missed.

A dense cubic stands in for the unknown function. It is no answer, but it tells cheaply where a search for the terms of
an equation is worth its time.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.monomials import monomial_count, monomials
from .stepwise import View

MOST_INPUTS = 6
_ROWS, _ROWS_PER_MONOMIAL = 400, 3
# A column belongs to the set if the misfit is this many times larger without it.
_NEEDED = 1.4


class Surrogate(NamedTuple):
    """A fit of the column ``output`` by some ``inputs``.

    ``misfit`` is the size of its leave-one-out ``residuals`` over the output's spread. Rows with gaps have NaN.
    """

    output: int
    inputs: tuple[int, ...]
    misfit: float
    residuals: Floats

    @property
    def columns(self) -> Integers:
        return np.sort([self.output, *self.inputs])


class Surrogates:
    """Fits among the columns of one table, as they are and in logarithms."""

    def __init__(self, tamed: Floats) -> None:
        tamed = tamed[:_ROWS]
        positive = np.sum(tamed > 0, axis=0) > 0.98 * np.isfinite(tamed).sum(axis=0)
        logarithms = np.where(positive, np.log(np.where(tamed > 0, tamed, np.nan)), tamed)
        self._views = [View.of(tamed).values, View.of(logarithms).values]

    def best(self, output: int, inputs: tuple[int, ...], pool: Mask) -> Surrogate:
        """Start from some inputs, add those of the ``pool`` that the residuals call for, and drop the needless ones."""
        fit, values = min(((_fit(view, output, inputs), view) for view in self._views), key=lambda pair: pair[0].misfit)
        while len(fit.inputs) < MOST_INPUTS and 1e-9 < fit.misfit < np.inf:
            column = _most_promising(values, fit, pool)
            wider = None if column is None else _fit(values, output, (*fit.inputs, column))
            # A first input alone may explain little, as one of a and b does of |a − b|.
            if wider is None or (fit.inputs and not wider.misfit * np.sqrt(_NEEDED) < fit.misfit):
                break
            fit = wider
        for column in reversed(fit.inputs if len(fit.inputs) > 1 and fit.misfit < 0.3 else ()):
            narrower = _fit(values, output, tuple(each for each in fit.inputs if each != column))
            if narrower.misfit < _NEEDED * fit.misfit:
                fit = narrower
        return fit


def _fit(values: Floats, output: int, inputs: tuple[int, ...]) -> Surrogate:
    complete = np.isfinite(values[:, [output, *inputs]]).all(axis=1)
    residuals = np.full(len(values), np.nan)
    degrees = [each for each in (3, 2) if _ROWS_PER_MONOMIAL * monomial_count(len(inputs), each) <= complete.sum()]
    if not degrees:
        return Surrogate(output, inputs, np.inf, residuals)
    cells, response = values[complete][:, list(inputs)], values[complete, output]
    design = monomials(len(inputs), degrees[0])(cells) if inputs else np.ones((len(cells), 1))
    weights = np.ones(len(design))
    for _ in range(2):
        weighted = design * weights[:, None]
        inverse = np.linalg.inv(weighted.T @ weighted + 1e-8 * np.eye(design.shape[1]))
        leverages = np.einsum("rm,rm->r", weighted @ inverse, weighted)
        errors = (response - design @ (inverse @ (weighted.T @ (response * weights)))) / np.maximum(1 - leverages, 1e-6)
        scale = np.quantile(np.abs(errors), 0.7)
        weights = 1 / np.hypot(1, errors / (3 * scale + 1e-12))
    residuals[complete] = errors * weights
    spread = np.quantile(np.abs(response - np.median(response)), 0.7)
    return Surrogate(output, inputs, float(scale / spread) if spread > 0 else np.inf, residuals)


def _most_promising(values: Floats, fit: Surrogate, pool: Mask) -> int | None:
    """Return the column that correlates best with the residuals, if that is more than chance.

    The column counts alone, squared, and as a factor of each input.
    """
    cells, residuals = np.nan_to_num(values), np.nan_to_num(fit.residuals)
    factors = residuals[:, None] * np.column_stack([np.ones(len(cells)), cells[:, list(fit.inputs)]])
    squares = np.nan_to_num(values**2 - 1)
    pairs = ((factors, cells), (residuals[:, None], squares))
    scores = (
        sum(np.sum((left.T @ right) ** 2 / ((left**2).T @ right**2 + 1e-300), axis=0) for left, right in pairs) * pool
    )
    scores[fit.columns] = 0
    return int(scores.argmax()) if scores.max() > chdtri(len(fit.inputs) + 2, 0.01 / len(pool)) else None
