"""Tests for sets that show how the points were taken, and not what they lie on.

Such a set fits well, but is no component. Examples are a row of a mesh, and a *sheet*: a surface that the rays of a
sensor sweep, such as the cone of one beam of a lidar.
"""

from collections.abc import Iterable
from math import exp

import numpy as np

from ..fitting.neighbours import spread, subsample
from ..fitting.noise import median
from ..fitting.refinement import refine
from ..mixture.cloud import NEIGHBOURS
from ..mixture.component import Component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Integers
from ..search.thresholds import FILLED, FINE, FINER

# A surface is a sheet if its points are this many times closer to it than to the curves that they form on it. The
# ground under a lidar reaches about ten.
SHEET = 30.0
# A cloud was taken by a sweeping sensor if this share of its points is on sheets.
SWEPT = 0.1
# The volume of the unit ball in space.
_BALL = 4 * np.pi / 3


def is_row(mixture: Mixture, rows: Integers, dimension: int) -> bool:
    """Return whether a curve through some rows would only be a row of a mesh, on faces that have not been found."""
    if dimension != 1 or mixture.cloud.points.shape[1] != 3:
        return False
    surfaces = [c for c in mixture.masses if c.system.dimension == 2 and (c.close or c.model.family.is_named)]
    return 2 * sum(map(len, surfaces)) > len(mixture.cloud) and _are_mixed_with_others(mixture, rows)


def is_part(mixture: Mixture) -> bool:
    """Return whether the cloud is in space, and close surfaces hold most of its points."""
    return mixture.cloud.points.shape[1] == 3 and 2 * sum(map(len, close_surfaces(mixture))) > len(mixture.cloud)


def close_surfaces(mixture: Mixture) -> list[Component]:
    """Return the components of dimension two that fit too well to be wrong sets."""
    return [component for component in mixture.masses if component.system.dimension == 2 and component.close]


def is_slice(mixture: Mixture, surface: Component, finest: float) -> bool:
    """Return whether a surface only cuts through noisy ones, as a row of pixels or a step of range does.

    ``finest`` is the least noise of a true surface, from ``finest_noise``.
    """
    fine = surface.system.dimension == 2 and SHEET * surface.noise < finest < np.inf
    return fine and _are_mixed_with_others(mixture, surface.members)


def is_blurred_sheet(surface: Component) -> bool:
    """Return whether a surface has no noise but what was added to hide the pattern of a sensor."""
    cloud = surface.cloud
    if cloud.undithered is None:
        return False
    points = cloud.undithered[subsample(surface.members, 200)]
    return SHEET * median(refine(surface.model, points, np.ones(len(points)), 3)[1].distances) < surface.noise


def sheet_scatter(surface: Component, finest: float) -> float:
    """Return the noise of a sensor's ranges if a surface is a sheet, and zero otherwise.

    The points of a sheet lie on noisy curves. They are far closer to the sheet than to those curves, and than the
    points of any true surface are to theirs (``finest``). Two things are no sheets: the narrow face of a part, which
    has as much noise as the other faces, and the curves of a mesh, which are smooth.
    """
    if surface.system.dimension != 2 or surface.system.codimension > 1 or surface.filling > FILLED or len(surface) < 20:
        return 0.0
    # A few planes are no sweep, unless the user has asked for the surface through them.
    few = not surface.system.rank and len(surface) > SWEPT * len(surface.cloud) and not surface.cloud.rules.dimension
    if few or FINER * finest < SHEET * surface.noise:
        return 0.0
    patches = surface.cloud.points[surface.members[surface.neighbours[spread(len(surface), 100)]]]
    left, singular, _ = np.linalg.svd(patches - patches.mean(axis=1, keepdims=True), full_matrices=False)
    # The scatter about a curve is what remains of a neighbourhood's second axis after a parabola is fitted.
    parabolas = np.linalg.qr(left[:, :, :1] ** np.arange(3))[0]
    unbent = np.maximum(1 - (np.einsum("pnt,pn->pt", parabolas, left[:, :, 1]) ** 2).sum(axis=1), 0)
    # The patches that reach from one curve to the next must not count.
    scatter = float(np.quantile(singular[:, 1] * np.sqrt(unbent / (patches.shape[1] - 3)), 0.2))
    return scatter if scatter > max(SHEET * surface.noise, FINE**2 * median(singular[:, 0])) else 0.0


def finest_noise(components: Iterable[Component]) -> float:
    """Return the least noise among the surfaces in space that their points fill, or infinity if there are none.

    A general surface that misfits is left out, since its residuals are no noise.
    """
    surfaces = (c for c in components if c.system.dimension == 2 == c.system.codimension + 1 and c.filling > FILLED)
    return min((c.noise for c in surfaces if c.model.family.is_named or c.white), default=np.inf)


def _are_mixed_with_others(mixture: Mixture, rows: Integers) -> bool:
    """Return whether many neighbours of some rows are not among those rows, and are too dense to be clutter."""
    cloud = mixture.cloud
    clutter = mixture.clutter.sum() * exp(cloud.background.log_uniform) * _BALL * median(cloud.radii[rows]) ** 3
    return cloud.mask(rows)[cloud.neighbours[rows]].mean() < 2 / 3 and FINER * clutter < NEIGHBOURS
