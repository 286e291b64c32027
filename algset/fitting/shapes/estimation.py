"""Robust least squares on signed distances, with standard errors that allow for correlated residuals.

A point's *pull* is its residual times its robust weight, which statisticians call its score. To measure correlation,
points are grouped into *cells* about some *sites*, and a *pattern* is a function that is constant on each cell.
"""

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
# There are this many more cells than parameters.
SPARE_CELLS = 40
# The most Gauss–Newton steps that a fit takes.
_STEPS = 40

# Some parameters, with the signed distances and the derivatives that they give.
_Estimate = tuple[Floats, Floats, Floats]

Model = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From parameters and points to the signed distances, and their (points, parameters) derivatives."""


def weights(distances: Floats, scale: float) -> Floats:
    """Return the weight of each point under which a least-squares step lowers ``loss``.

    A distance of zero has weight one.
    """
    return np.exp(-_squares(distances, scale))


def loss(distances: Floats, scale: float) -> float:
    """Return Welsch's loss, which is the sum of squares except that distances far beyond the scale all count alike."""
    if scale == np.inf:
        return float(np.vdot(distances, distances))
    return (_WIDTH * scale) ** 2 * -float(np.expm1(-_squares(distances, scale)).sum())


def _squares(distances: Floats, scale: float) -> Floats:
    return np.minimum(np.abs(distances) / (_WIDTH * scale), 12) ** 2


def linearised_step(distances: Floats, jacobian: Floats, scale: float, freedom: int) -> tuple[Floats, Floats]:
    """Return the robust Gauss–Newton step for signed distances with a (points, parameters) Jacobian, and a whitener.

    The whitener's (parameters, freedom) columns are changes that move the weighted distances orthonormally. Parameters
    may be redundant: only the ``freedom`` strongest of their combinations count.
    """
    system = np.vstack([jacobian.T, distances]) * np.sqrt(weights(distances, scale))
    factor = triangular_factor(system.T)
    left, singular, right = np.linalg.svd(factor[:, :-1], full_matrices=False)
    whitener = right[:freedom].T / np.maximum(singular[:freedom], 1e-14 * singular[0])
    return -whitener @ (factor[:, -1] @ left[:, :freedom]), whitener


def minimise(
    model: Model, parameters: Floats, points: Floats, freedom: int, goal: float, patience: float = HOPELESS
) -> tuple[Floats, float]:
    """Return the parameters of least robust loss, found from the given ones, and the noise level that they leave.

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
    """Return the (cells, columns) sums of a table's rows. ``homes`` has the index of each row's cell."""
    return np.column_stack([np.bincount(homes, column, cells) for column in table.T])


def pattern_variance(sites: Floats, sizes: Floats, pulls: Floats, design: Floats) -> float:
    """Return the variance of the pulls along the smoothest patterns that a fit cannot absorb.

    The arguments have a row for each cell: its site, its number of points, and its sums of the pulls and of the design.
    The result stands for the variance along the patterns that the fit has absorbed (after Müller and Watson 2022).
    """
    roots = np.sqrt(np.maximum(sizes, 1))[:, None]
    left, gaps = complement(design / roots), cdist(sites, sites)
    kernel = roots * np.exp(-gaps / (gaps.mean() + 1e-300)) * roots.T
    patterns = left @ np.linalg.eigh(left.T @ kernel @ left)[1][:, -_PATTERNS:]
    return float(np.sum((patterns.T @ (pulls / roots)) ** 2)) / _PATTERNS


def inflation(ratio: float, codimension: int, spare: int) -> float:
    """Return the factor by which correlated residuals raise variances, or one if the correlation is not significant.

    ``ratio`` is the ``pattern_variance`` over that of white noise, and ``spare`` is the residual degrees of freedom.
    The factor errs on the wide side, and follows Student's t, since the patterns are few.
    """
    patterns = _PATTERNS * codimension
    return ratio / (1 - 2 / patterns) if ratio > fdtri(patterns, spare, 0.95) else 1.0


@dataclass(frozen=True, eq=False)
class Residuals:
    """The residuals of a robust fit, and what they say of its precision (Huber 1981, chapter 7).

    ``vectors`` is (points, any), and varies in ``codimension`` directions. ``design`` is (points, freedom): the ways in
    which the fit could move along each of them, orthonormal under the weights. ``places`` locate the points. ``scale``
    is that of the robust loss, and ``floor`` is the least noise that counts.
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
        """The mean derivative of a pull by its residual, which is one for plain least squares."""
        return max(float(np.mean(self._weights * (1 + 2 * np.log(self._weights) / self.codimension))), 0.1)

    @property
    def _spare(self) -> int:
        """The residual degrees of freedom."""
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
        """Return whether white noise would be as smooth as these residuals less often than 1 − ``confidence``."""
        return self._pattern_ratio > fdtri(_PATTERNS * self.codimension, self._spare, confidence)

    @cached_property
    def unit(self) -> float:
        """The loss that one needless parameter saves on average."""
        variance = max(self._pull_variance / self._stiffness, self.floor**2)
        return variance * inflation(self._pattern_ratio, self.codimension, self._spare)

    @property
    def error(self) -> float:
        """The standard error of the fit along each column of the design."""
        return sqrt(self.unit * float(self._weights.mean()) / self._stiffness)

    def critical(self, constraints: int) -> float:
        """Return the rise in loss, as a multiple of ``unit``, that this many true constraints rarely exceed.

        The test is that of Schrader and Hettmansperger (1980).
        """
        return constraints * float(fdtri(constraints, self._spare, 1 - FALSE_REJECTIONS))
