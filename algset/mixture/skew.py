"""A density for columns that are skewed or have heavy tails, as those of most tables are."""

from dataclasses import dataclass
from itertools import product
from math import log, pi

import numpy as np

from ..fitting.spectrum import principal_frame
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame

_POWERS = (0.01, 0.25, 0.5)
# In deviations: where the power takes over from the straight line, beside an end of a column and about its middle.
# A narrow middle could follow a flat.
_END_WIDTHS, _MIDDLE_WIDTHS = (0.004, 0.03, 0.2), (0.3, 1.0)
# The nats a point that some column must gain over a Gaussian.
_LEAST_GAIN = 0.05
_FITTED = 600


@dataclass(frozen=True, eq=False)
class Skewed:
    """A Gaussian of the coordinates in a ``frame``, each of them raised to its power (after Yeo and Johnson 2000)."""

    frame: Frame
    powers: Floats
    gaussian: Frame

    @classmethod
    def around(cls, points: Floats, aspect: float) -> "Skewed | None":
        """None if plain Gaussians will do. The Gaussian is at most ``aspect`` times as wide as it is thin."""
        low, high, some = points.min(axis=0), points.max(axis=0), points[:_FITTED]
        if not (deviations := some.std(axis=0)).all():
            return None
        starts = [*product((low, high), _END_WIDTHS), *product([np.median(some, axis=0)], _MIDDLE_WIDTHS)]
        options = [(low, deviations, 1.0), *((at, w * deviations, p) for (at, w), p in product(starts, _POWERS))]
        origins, widths, powers = (np.array([np.broadcast_to(o[i], low.shape) for o in options]) for i in range(3))
        # Rounded, since a saved origin must not give away a row.
        origins = np.rint(4 * origins / widths) * widths / 4
        values, log_slopes = _raised((some[:, None] - origins) / widths, powers)
        likelihoods = log_slopes.mean(axis=0) - np.log(widths * values.std(axis=0))
        if (likelihoods - likelihoods[0]).max() < _LEAST_GAIN:
            return None
        best = likelihoods.argmax(axis=0), np.arange(len(low))
        values = values[:, *best]
        spreads = values.std(axis=0)
        axes, scales = (own := principal_frame(values / spreads, np.full(len(some), 1 / len(some)))).axes, own.scales
        root = spreads[:, None] * axes * np.maximum(scales, scales[0] / aspect)
        gaussian = Frame(values.mean(axis=0), *np.linalg.svd(root)[:2])
        return cls(Frame(origins[best], np.eye(len(low)), widths[best]), powers[best], gaussian)

    def log_density(self, points: Floats) -> Floats:
        values, log_slopes = _raised(np.clip(self.frame.coordinates(points), -1e100, 1e100), self.powers)
        constant = (
            np.log(self.frame.scales).sum() + np.log(self.gaussian.scales).sum() + self.frame.span * log(2 * pi) / 2
        )
        return log_slopes.sum(axis=1) - (self.gaussian.coordinates(values) ** 2).sum(axis=1) / 2 - constant


def _raised(values: Floats, powers: Floats) -> tuple[Floats, Floats]:
    """The values, and the logs of their derivatives."""
    logs = np.log1p(np.abs(values))
    return np.sign(values) * np.expm1(powers * logs) / powers, (powers - 1) * logs
