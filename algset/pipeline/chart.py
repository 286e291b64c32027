"""The coordinates in which the engine works: centred, of size one, and inside the cloud's affine hull."""

from dataclasses import dataclass, replace
from math import log

import numpy as np

from ..fitting.spectrum import principal_frame
from ..mixture.background import Background
from ..mixture.density import Density
from ..polynomials.arrays import Floats, Mask
from ..polynomials.system import Frame, System

# Fits of high degree lose up to seven digits, so residuals below this share of the cloud's size count as zero.
_RESOLUTION = 1e-9
# Squares and products of lengths must stay within the range of floating point.
_LARGEST = 1e100
_FARTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Chart:
    """A point is ``centre + size * axes @ coordinates``. ``floor`` is the least noise that counts, in coordinates."""

    centre: Floats
    size: float
    axes: Floats
    floor: float

    @classmethod
    def around(cls, points: Floats, within_hull: bool, least_span: int = 1) -> "Chart":
        """The chart of some distinct points. Its centre and size ignore a few wild ones."""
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
        span = max(int((frame.scales > floor).sum()), least_span)
        return chart if span == len(centre) else cls(centre + size * frame.origin, size, frame.axes[:, :span], floor)

    def holds(self, points: Floats) -> Mask:
        """Whether each point is near enough to take part. A wild one would cost all the others their digits."""
        return np.abs(points - self.centre).max(axis=1) < _FARTHEST * self.size

    def inward(self, points: Floats) -> Floats:
        return np.clip(points - self.centre, -_LARGEST * self.size, _LARGEST * self.size) / self.size @ self.axes

    def outward(self, coordinates: Floats) -> Floats:
        return self.centre + self.size * coordinates @ self.axes.T

    def system(self, system: System) -> System:
        """A set, carried out of the chart."""
        return replace(system, frame=self._frame(system.frame))

    def density(self, density: Density) -> Density:
        system, landmarks = self.system(density.system), self.outward(density.landmarks)
        return replace(density, system=system, scale=density.scale * self.size, landmarks=landmarks)

    def background(self, background: Background) -> Background:
        log_uniform = background.log_uniform - self.axes.shape[1] * log(self.size)
        return replace(background, log_uniform=log_uniform, frame=self._frame(background.frame))

    def _frame(self, frame: Frame) -> Frame:
        axes, scales = self.axes @ frame.axes, frame.scales * self.size
        return replace(frame, origin=self.outward(frame.origin), axes=axes, scales=scales)
