"""Robust least squares on signed distances, with standard errors that allow for correlated residuals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import fdtri

from ...polynomials.arrays import Floats, Integers
from ..gauss_newton import Linearisation, gauss_newton
from ..neighbours import nearest, spread
from ..noise import gate, median, noise_level
from ..spectrum import complement, triangular_factor

# The share of true hypotheses that a test rejects.
FALSE_REJECTIONS = 1e-3
# A fit that settles at this many times the residuals of another is no match for it.
HOPELESS = 2.0
# Welsch's loss of this width, in noise levels, keeps 95% of the efficiency of least squares on Gaussian noise.
_WIDTH = 2.985
# Correlation is read from this many of the smoothest patterns that some cells of neighbouring points can form.
_PATTERNS = 10
SPARE_CELLS = 40
_STEPS = 40

# Some parameters, with the signed distances and the derivatives that they give.
_Estimate = tuple[Floats, Floats, Floats]

Model = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From parameters and points to the signed distances, and their (points, parameters) derivatives."""


def weights(distances: Floats, scale: float) -> Floats:
    """The weights, one at zero, under which least squares descends ``loss``."""
    return np.exp(-_squares(distances, scale))


def loss(distances: Floats, scale: float) -> float:
    """The sum of squares, except that distances far beyond the scale all count alike."""
    if scale == np.inf:
        return float(np.vdot(distances, distances))
    return (_WIDTH * scale) ** 2 * -float(np.expm1(-_squares(distances, scale)).sum())


def _squares(distances: Floats, scale: float) -> Floats:
    return np.minimum(np.abs(distances) / (_WIDTH * scale), 12) ** 2


def linearised_step(distances: Floats, jacobian: Floats, scale: float, freedom: int) -> tuple[Floats, Floats]:
    """The step, and (parameters, freedom) changes that move the weighted distances orthonormally.

    Parameters may be redundant: only the ``freedom`` strongest of their combinations count.
    """
    system = np.vstack([jacobian.T, distances]) * np.sqrt(weights(distances, scale))
    factor = triangular_factor(system.T)
    left, singular, right = np.linalg.svd(factor[:, :-1], full_matrices=False)
    whitener = right[:freedom].T / np.maximum(singular[:freedom], 1e-14 * singular[0])
    return -whitener @ (factor[:, -1] @ left[:, :freedom]), whitener


def minimise(
    model: Model, parameters: Floats, points: Floats, freedom: int, goal: float, patience: float = HOPELESS
) -> tuple[Floats, float]:
    """The parameters of least loss, and their noise level.

    ``goal`` is the least noise that counts. A fit that stalls at more than ``patience`` times that stops early.
    """

    def linearise(estimate: _Estimate) -> Linearisation[_Estimate]:
        parameters, distances, jacobian = estimate
        scale = max(median(np.abs(distances)) / gate(1, 0.5), goal)
        change = linearised_step(distances, jacobian, scale, freedom)[0]

        def moved(share: float) -> tuple[_Estimate, float]:
            new = parameters + share * change
            distances, jacobian = model(new, points)
            return (new, distances, jacobian), loss(distances, scale)

        is_hopeless = scale > patience * goal
        return Linearisation(loss(distances, scale), moved, 0.1 if is_hopeless else 0.1 / len(points))

    best, distances, _ = gauss_newton((parameters, *model(parameters, points)), linearise, _STEPS)
    return best, noise_level(np.abs(distances), 1, freedom)


def cell_sums(table: Floats, homes: Integers, cells: int) -> Floats:
    """The sum of a table's rows in each cell."""
    return np.column_stack([np.bincount(homes, column, cells) for column in table.T])


def pattern_variance(sites: Floats, sizes: Floats, pulls: Floats, design: Floats) -> float:
    """The variance of the pulls along the smoothest patterns that a fit leaves, from their sums in some cells.

    It stands for that along the patterns that the fit has absorbed (after Müller and Watson 2022).
    """
    roots = np.sqrt(np.maximum(sizes, 1))[:, None]
    left, gaps = complement(design / roots), cdist(sites, sites)
    kernel = roots * np.exp(-gaps / (gaps.mean() + 1e-300)) * roots.T
    patterns = left @ np.linalg.eigh(left.T @ kernel @ left)[1][:, -_PATTERNS:]
    return float(np.sum((patterns.T @ (pulls / roots)) ** 2)) / _PATTERNS


def inflation(ratio: float, codimension: int, spare: int) -> float:
    """The factor on variances, given the ``pattern_variance`` over that of white noise.

    It errs on the wide side, and follows Student's t, since the patterns are few.
    """
    patterns = _PATTERNS * codimension
    return ratio / (1 - 2 / patterns) if ratio > fdtri(patterns, spare, 0.95) else 1.0


@dataclass(frozen=True, eq=False)
class Residuals:
    """What a fit leaves over, and what that says of its precision (Huber 1981, chapter 7).

    ``vectors`` is (points, any), and varies in ``codimension`` directions. ``design`` is (points, freedom): the ways
    in which the fit could move along each of them, orthonormal under the weights. ``places`` locate the points.
    """

    vectors: Floats
    codimension: int
    design: Floats
    places: Floats
    scale: float
    floor: float

    @cached_property
    def _weights(self) -> Floats:
        return weights(np.sqrt(np.einsum("pv,pv->p", self.vectors, self.vectors)), self.scale)

    @cached_property
    def _pulls(self) -> Floats:
        return self.vectors * self._weights[:, None]

    @cached_property
    def _stiffness(self) -> float:
        """The mean derivative of a pull."""
        return max(float(np.mean(self._weights * (1 + 2 * np.log(self._weights) / self.codimension))), 0.1)

    @property
    def _spare(self) -> int:
        return max((len(self.design) - self.design.shape[1]) * self.codimension, 1)

    @cached_property
    def _pull_variance(self) -> float:
        return float(np.vdot(self._pulls, self._pulls)) / self._spare

    @cached_property
    def _pattern_ratio(self) -> float:
        """The ``pattern_variance`` of the pulls, over that of white noise."""
        count, freedom = self.design.shape
        cells = min(freedom + SPARE_CELLS, count // 2)
        if cells < freedom + _PATTERNS or not self.places.size or self._pull_variance <= (self.floor / 2) ** 2:
            return 1.0
        sites = self.places[spread(count, cells)]
        homes = nearest(self.places, sites, 1)[0][:, 0]
        sizes = np.bincount(homes, minlength=cells).astype(float)
        pulls, design = (
            cell_sums(table, homes, cells) for table in (self._pulls, self.design * self._weights[:, None])
        )
        return pattern_variance(sites, sizes, pulls, design) / (self.codimension * self._pull_variance)

    def correlated(self, confidence: float) -> bool:
        """Whether white noise would be this smooth less often than 1 − ``confidence``."""
        return self._pattern_ratio > fdtri(_PATTERNS * self.codimension, self._spare, confidence)

    @cached_property
    def unit(self) -> float:
        """The loss that one needless parameter saves on average."""
        return max(self._pull_variance / self._stiffness, self.floor**2) * inflation(
            self._pattern_ratio, self.codimension, self._spare
        )

    @property
    def error(self) -> float:
        """The standard error of the fit along each column of the design."""
        return sqrt(self.unit * float(self._weights.mean()) / self._stiffness)

    def critical(self, constraints: int) -> float:
        """The loss, in units, that this many true constraints rarely cost (Schrader and Hettmansperger 1980)."""
        return constraints * float(fdtri(constraints, self._spare, 1 - FALSE_REJECTIONS))
