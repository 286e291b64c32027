"""Estimate the noise of each column from a set's residuals.

Only the part of the noise that is normal to the set shows. With a diagonal covariance Σ and the projector N onto the
normal space, a residual has the covariance N Σ N. So the columns can be told apart where the normals vary along the
set.
"""

from math import log

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .neighbours import spread
from .noise import gate, noise_level

# The levels are estimated on at most this many points.
_POINTS = 200
# The fixed-point iteration takes this many steps.
_STEPS = 15
# Each step solves a system in all the columns for each point, so wider tables are left with one level.
_MOST_COLUMNS = 12
# No column's variance counts as less than this share of the largest.
_LEAST_VARIANCE = 1e-8


def column_levels(system: System, points: Floats) -> Floats | None:
    """Return the standard deviation of each column, or None if one level for all describes the residuals as briefly.

    Each further level is paid for as a parameter.
    """
    residuals = _Residuals.of(system, points)
    if residuals is None:
        return None
    columns, count = points.shape[1], len(residuals.vectors)
    price, even = (columns - 1) * log(count), np.ones(columns)
    # The first step gains most, so it shows at little cost when the whole estimate cannot pay.
    if count * (residuals.cost(even) - residuals.cost(residuals.stepped(even))) < price / 4:
        return None
    variances = residuals.likeliest()
    if count * (residuals.cost(even) - residuals.cost(variances)) < price:
        return None
    return np.sqrt(variances * residuals.scale(variances))


def gain_over_levels(system: System, points: Floats, levels: Floats) -> float:
    """Return the nats for each point that the likeliest levels save, against the best multiple of ``levels``."""
    residuals = _Residuals.of(system, points)
    if residuals is None:
        return 0.0
    return residuals.cost(_normalised((levels / levels.max()) ** 2)) - residuals.cost(residuals.likeliest())


def _normalised(variances: Floats) -> Floats:
    """Return the variances scaled so that the largest is one, and none is nearly zero."""
    return np.maximum(variances / variances.max(), _LEAST_VARIANCE)


class _Residuals:
    """The (points, columns) residual vectors of a set, and the projector onto the normal space at each."""

    def __init__(self, vectors: Floats, normal: Floats, codimension: int) -> None:
        self.vectors, self.normal, self.codimension = vectors, normal, codimension

    @classmethod
    def of(cls, system: System, points: Floats) -> "_Residuals | None":
        """Measure the points that are near the set. Return None if they are too few, or the columns too many."""
        columns, codimension = points.shape[1], system.codimension
        if not codimension or columns > _MOST_COLUMNS or len(points) < 10 * columns:
            return None
        points = points[spread(len(points), _POINTS)]
        feet, distances, _ = system.descend(points)
        near = (distances < 2 * gate(codimension) * noise_level(distances, codimension)) & (distances > 0)
        if 2 * np.count_nonzero(near) < len(points):
            return None
        tangents = system.tangents(feet[near])
        normal = np.eye(columns) - tangents.transpose(0, 2, 1) @ tangents
        return cls(np.einsum("pvw,pw->pv", normal, (points - feet)[near]), normal, codimension)

    def _covariances(self, variances: Floats) -> Floats:
        """Return N Σ N for each point, with the identity added along the set so that it can be inverted."""
        return (self.normal * variances) @ self.normal + np.eye(len(variances)) - self.normal

    def scale(self, variances: Floats) -> float:
        """Return the factor by which these variances fit the residuals best."""
        solved = np.linalg.solve(self._covariances(variances), self.vectors[..., None])[..., 0]
        return float(np.vdot(self.vectors, solved)) / (len(self.vectors) * self.codimension)

    def cost(self, variances: Floats) -> float:
        """Return the nats for each residual under the best multiple of these variances, up to a constant."""
        log_determinants = np.linalg.slogdet(self._covariances(variances))[1]
        return float(log_determinants.mean() + self.codimension * log(self.scale(variances) + 1e-300)) / 2

    def stepped(self, variances: Floats) -> Floats:
        """Return the variances after one step of the fixed-point iteration for variance components (MacKay 1992)."""
        precisions = self.normal @ np.linalg.solve(self._covariances(variances), self.normal)
        pulls = np.einsum("pvw,pw->pv", precisions, self.vectors)
        seen = np.sum(pulls**2, axis=0)
        expected = np.einsum("pvv->v", precisions)
        # The noise of a column that runs along the set everywhere does not show, and keeps its level.
        shows = expected > 1e-6 * expected.max()
        ratios = seen[shows] / expected[shows]
        factors = np.ones(len(variances))
        factors[shows] = ratios / (np.average(ratios, weights=(variances * expected)[shows]) + 1e-300)
        return _normalised(variances * factors)

    def likeliest(self) -> Floats:
        """Return the variances of greatest likelihood, with the largest scaled to one."""
        variances = np.ones(self.vectors.shape[1])
        for _ in range(_STEPS):
            variances = self.stepped(variances)
        return variances
