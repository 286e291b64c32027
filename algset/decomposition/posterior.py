"""Which component a point comes from, by Bayes's rule."""

from dataclasses import dataclass

import numpy as np

from ..components.cloud import Background
from ..components.component import Density
from ..polynomials.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Posterior:
    """A mixture, free of its cloud. ``shares`` has one entry for each density, and then the background's two.

    The densities and the background are of the user's coordinates divided by ``units``.
    """

    densities: tuple[Density, ...]
    background: Background
    shares: Floats
    units: Floats

    def memberships(self, block: Floats) -> Floats:
        """The (points, components + 1) probabilities. The last is the background's, which has all that is not finite."""
        logs = self._log_joint(block)
        joint = np.exp(logs - logs.max(axis=0))
        return (joint / joint.sum(axis=0)).T

    def labels(self, block: Floats) -> Integers:
        labels = self._log_joint(block).argmax(axis=0)
        return np.where(labels == len(self.densities), -1, labels)

    def _log_joint(self, block: Floats) -> Floats:
        finite = (np.abs(block) < 1e120).all(axis=1)
        points, weights = block[finite] / self.units, np.log(self.shares)
        logs = np.full((len(self.densities) + 1, len(block)), -np.inf)
        for row, density, weight in zip(logs, self.densities, weights, strict=False):
            row[finite] = density(points) + weight
        logs[-1] = 0
        logs[-1, finite] = np.logaddexp(*(self.background.log_densities(points) + weights[-2:, None]))
        return logs
