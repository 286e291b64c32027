"""The chart: the coordinates in which the engine works, centred, of size one, and inside the cloud's affine hull."""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from ..fitting.spectrum import complement, principal_frame
from ..mixture.background import Background
from ..mixture.density import USUAL_TAILS, Density
from ..polynomials.arrays import Floats, Mask
from ..polynomials.system import Frame, System

# Fits of high degree lose up to seven digits, so residuals below this share of the cloud's size count as zero.
_RESOLUTION = 1e-9
# Squares and products of lengths must stay within the range of floating point.
_LARGEST = 1e100
# A point that is this many times the cloud's size from its centre takes no part in the search.
_FARTHEST = 1e6
# From this many columns on, a set would pay more for its directions of mere noise than it gains, so the chart leaves
# those directions out.
_WIDE = 20
# The widest axis of noise may exceed its expected extent by this factor.
_EDGE = 1.2
# The narrowest axis of the signal must be this many times as wide as the widest axis of noise.
_CLEAR = 3.0
# The uniform background is this many noise levels wide along each direction that is left out.
_OFF_HULL = 20.0


@dataclass(frozen=True, eq=False)
class Chart:
    """A change of coordinates, in which a point is ``centre + size * axes @ coordinates``.

    ``axes`` is (columns, coordinates) and orthonormal. ``floor`` is the least noise that counts. ``thickness`` is the
    noise along each direction that the axes leave out, or zero. Both are in the chart's units.
    """

    centre: Floats
    size: float
    axes: Floats
    floor: float
    thickness: float = 0.0

    @classmethod
    def around(cls, points: Floats, within_hull: bool, least_span: int = 1) -> "Chart":
        """Return the chart of some distinct points. Its centre and size ignore a few wild ones.

        With ``within_hull`` its axes span only the points' affine hull, but there are at least ``least_span`` of them.
        """
        # The median itself may be one of the points, which a saved frame would then reveal.
        median, quarter = np.median(points, axis=0), len(points) // 4
        centre = median + np.sort(points - median, axis=0)[quarter : len(points) - quarter].mean(axis=0)
        size = float(np.quantile(np.abs(points - centre).max(axis=1), 0.75, method="higher")) or 1.0
        if not 1 / _LARGEST < size < _LARGEST:
            raise ValueError(f"The cloud's size, {size:.1e}, is outside the limits of 1e-100 to 1e100. Rescale it.")
        floor = max(_RESOLUTION, np.finfo(float).eps * np.abs(centre).max() / size)
        chart = cls(centre, size, np.eye(len(centre)), floor)
        if not within_hull or len(points) < 3:
            return chart
        inside = chart.inward(points[chart.holds(points)])
        frame = principal_frame(inside, np.full(len(inside), 1 / len(inside)))
        signal = _signal_span(frame.scales, len(inside), len(centre), floor)
        if signal and signal + 1 >= least_span:
            # One direction of noise stays, so that the flat of the signal is itself a set in the chart.
            axes = frame.axes[:, :signal]
            rest = np.random.default_rng(0).normal(size=len(centre))
            rest -= axes @ (rest @ axes)
            thickness = sqrt(np.sum(frame.scales[signal:] ** 2) / (len(centre) - signal))
            axes = np.column_stack([axes, rest / np.linalg.norm(rest)])
            return cls(centre + size * frame.origin, size, axes, floor, thickness)
        span = max(int((frame.scales > floor).sum()), least_span)
        return chart if span == len(centre) else cls(centre + size * frame.origin, size, frame.axes[:, :span], floor)

    def holds(self, points: Floats) -> Mask:
        """Return a mask of the points near enough to take part. A wild one would cost the rest their digits."""
        return np.abs(points - self.centre).max(axis=1) < _FARTHEST * self.size

    def inward(self, points: Floats) -> Floats:
        """Return the chart's coordinates of some (points, columns)."""
        return np.clip(points - self.centre, -_LARGEST * self.size, _LARGEST * self.size) / self.size @ self.axes

    def outward(self, coordinates: Floats) -> Floats:
        """Return the points that have some coordinates in the chart."""
        return self.centre + self.size * coordinates @ self.axes.T

    def system(self, system: System) -> System:
        """Return a set that is given in the chart as a set in the original space."""
        return replace(system, frame=self._frame(system.frame))

    def density(self, density: Density) -> Density:
        """Return a component's density in the original space, with the noise of the directions that were left out."""
        system = self.system(density.system)
        landmarks = self.outward(density.landmarks)
        if self.thickness:
            own, total = density.codimension, system.codimension
            scale = sqrt((own * density.scale**2 + (total - own) * self.thickness**2) / total)
            density = replace(density, scale=scale, tails=min(density.tails, USUAL_TAILS), codimension=total)
        return replace(density, system=system, scale=density.scale * self.size, landmarks=landmarks)

    def background(self, background: Background) -> Background:
        """Return the background in the original space, extended along the directions that were left out."""
        log_uniform = background.log_uniform - self.axes.shape[1] * log(self.size)
        frame = self._frame(background.frame)
        if not self.thickness:
            skewed = background.skewed and replace(background.skewed, frame=self._frame(background.skewed.frame))
            return replace(background, log_uniform=log_uniform, frame=frame, skewed=skewed)
        others = complement(frame.axes)
        count, padding = others.shape[1], ((0, 0), (0, others.shape[1]))
        scales = np.r_[frame.scales, np.full(count, self.thickness * self.size)]
        return Background(
            log_uniform - count * log(_OFF_HULL * self.thickness * self.size),
            Frame(frame.origin, np.hstack([frame.axes, others]), scales),
            np.pad(background.centres, padding),
            np.pad(background.widths, padding, constant_values=1),
        )

    def _frame(self, frame: Frame) -> Frame:
        axes = self.axes @ frame.axes
        scales = frame.scales * self.size
        return replace(frame, origin=self.outward(frame.origin), axes=axes, scales=scales)


def _signal_span(extents: Floats, count: int, columns: int, floor: float) -> int:
    """Return how many principal axes stand clear of noise that is alike in all the others; zero unless they are few.

    ``extents`` are the descending spreads of ``count`` points along those axes. Those of such noise reach only to the
    edge that Marchenko and Pastur (1967) give.
    """
    if columns < _WIDE:
        return 0
    for span in range(1, min(columns, count // 2) // 4 + 1):
        noise = sqrt(np.sum(extents[span:] ** 2) / (columns - span))
        if extents[span] < _EDGE * noise * (1 + sqrt(columns / count)):
            return span if noise > floor and extents[span - 1] > _CLEAR * extents[span] else 0
    return 0
