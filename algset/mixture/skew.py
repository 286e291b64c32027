"""A density for columns that are skewed or have heavy tails, as those of most tables are."""

from dataclasses import dataclass
from itertools import product
from math import log, pi

import numpy as np

from ..fitting.spectrum import principal_frame
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame

# The exponents that are tried for each column. The least is nearly a logarithm.
_POWERS = (0.01, 0.25, 0.5)
# The transform is nearly linear within some width of its origin, and a power beyond. These widths, in standard
# deviations, are tried with the origin at either end of a column.
_END_WIDTHS = (0.004, 0.03, 0.2)
# These widths are tried with the origin at the median. A narrower one would let the background follow a flat.
_MIDDLE_WIDTHS = (0.3, 1.0)
# The skewed density is used only if some column gains this many nats for each point over a Gaussian.
_LEAST_GAIN = 0.05
# The transforms are fitted to this many points.
_FITTED = 600


@dataclass(frozen=True, eq=False)
class Skewed:
    """A density that is Gaussian after a power transform of each column (after Yeo and Johnson 2000).

    ``frame`` has the origin and the width of each column's transform, and ``powers`` its exponent. ``gaussian`` has the
    mean, the principal axes and the standard deviations of the transformed points.
    """

    frame: Frame
    powers: Floats
    gaussian: Frame

    @classmethod
    def around(cls, points: Floats, aspect: float) -> "Skewed | None":
        """Fit the density to some points, or return None if a plain Gaussian does nearly as well.

        The Gaussian of the transformed points is at most ``aspect`` times as wide as it is thin.
        """
        low = points.min(axis=0)
        high = points.max(axis=0)
        some = points[:_FITTED]
        deviations = some.std(axis=0)
        if not deviations.all():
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
        principal = principal_frame(values / spreads, np.full(len(some), 1 / len(some)))
        root = spreads[:, None] * principal.axes * np.maximum(principal.scales, principal.scales[0] / aspect)
        gaussian = Frame(values.mean(axis=0), *np.linalg.svd(root)[:2])
        return cls(Frame(origins[best], np.eye(len(low)), widths[best]), powers[best], gaussian)

    def log_density(self, points: Floats) -> Floats:
        """Return the log density at (points, columns) coordinates."""
        values, log_slopes = _raised(np.clip(self.frame.coordinates(points), -1e100, 1e100), self.powers)
        constant = (
            np.log(self.frame.scales).sum() + np.log(self.gaussian.scales).sum() + self.frame.span * log(2 * pi) / 2
        )
        return log_slopes.sum(axis=1) - (self.gaussian.coordinates(values) ** 2).sum(axis=1) / 2 - constant


def _raised(values: Floats, powers: Floats) -> tuple[Floats, Floats]:
    """Return the power transform of some values, and the logarithm of its derivative at each."""
    logs = np.log1p(np.abs(values))
    return np.sign(values) * np.expm1(powers * logs) / powers, (powers - 1) * logs
