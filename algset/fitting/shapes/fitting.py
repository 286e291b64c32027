"""Fit a shape of a given kind by true distances, down to the fewest points that fix it.

No general equation can lead the way there, so several starts are improved and the closest result is taken.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import compress
from math import log, sqrt

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import Frame, Projection, System
from ..neighbours import spread
from ..noise import gate, noise_level, residual_pattern
from ..spectrum import complement, principal_frame
from .ellipsoids import ellipsoid
from .estimate import Estimate
from .estimation import Model, loss, minimise, weights
from .hull import Hull
from .kinds import FLATS, KINDS, freedom
from .primitives import CONE, CYLINDER, TORUS, Primitive, circle_in_space, primitives
from .starts import starts, subsets

# Starts are ranked and improved on this many points.
_SKETCH = 240
# At most this many starts of a shape with an axis are improved.
_IMPROVED = 10
# Another shape fits as well unless the best is 200 times likelier: this is twice the logarithm of that.
_DECISIVE = 10.6
# Two sheets that straddle Gaussian noise leave 0.6 of it, and less by chance.
_TWO_SHEETS = 2.5
# The share of the points that must have a foot. Some near a centre or an axis may find none.
_LANDED = 0.8
_AXIAL = {primitive.kind: primitive for primitive in (CYLINDER, CONE, TORUS)}


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted shape, with a ``note`` for the user if the attempts at it have raised a doubt."""

    estimate: Estimate
    note: str | None = None

    @property
    def parameters(self) -> int:
        return freedom(self.estimate.kind, len(self.estimate.hull.frame.origin))

    @cached_property
    def _projection(self) -> Projection:
        hull = self.estimate.hull
        projection = self.estimate.system.descend(hull.members)
        return projection._replace(distances=np.nan_to_num(projection.distances, posinf=hull.size))

    @property
    def _spare(self) -> int:
        """The residual degrees of freedom."""
        return max(len(self.estimate.hull.members) * self.estimate.system.codimension - self.parameters, 0)

    @cached_property
    def noise(self) -> float:
        """The standard deviation per coordinate, corrected for the parameters that were fitted."""
        distances = self._projection.distances
        if self.estimate.hull.robust:
            return noise_level(distances, self.estimate.system.codimension, self.parameters)
        return sqrt(distances @ distances / max(self._spare, 1))

    @property
    def _level(self) -> float:
        return max(self.noise, self.estimate.hull.least_noise)

    @cached_property
    def _cost(self) -> float:
        """An approximation to the nats that describe the points by this shape."""
        points = self.estimate.hull.members
        size = max(float(np.linalg.norm(points.std(axis=0))), self._level)
        squares = float(np.sum(np.minimum(self._projection.distances / self._level, 10) ** 2))
        return self._spare * (log(self._level / size) - 0.5) + (self.parameters * log(len(points)) + squares) / 2

    def beats(self, simpler: "Fitted") -> bool:
        """Return whether this shape describes the points more briefly than one with no more parameters.

        It does not count if it only lays a sheet on each side of their noise.
        """
        system, points = simpler.estimate.system, simpler.estimate.hull.members
        if self._cost >= simpler._cost:
            return False
        if system.dimension != self.estimate.system.dimension or simpler._level > _TWO_SHEETS * self._level:
            return True
        rows = spread(len(points), 1000)
        return not residual_pattern(points[rows], simpler._projection.feet[rows], system.codimension).white


def fit_kinds(
    kinds: Collection[str], points: Floats, floor: float, robust: bool, rng: np.random.Generator
) -> Fitted | None:
    """Fit each of some kinds of shape, and return the one that describes the points most briefly.

    The caller has checked with ``unfixed`` that the points fix each kind. ``floor`` is the least noise that counts.
    Unless the fit is ``robust``, it is plain least squares. The result is None if every attempt degenerates.
    """
    attempts = (_fit_kind(kind, points, floor, robust, rng) for kind in KINDS if kind in kinds)
    fits = sorted(filter(None, attempts), key=lambda fit: fit.parameters)
    return reduce(lambda leader, fit: fit if fit.beats(leader) else leader, fits) if fits else None


def unfixed(kind: str, points: Floats, floor: float) -> str | None:
    """Return a message that says why some distinct points cannot fix a shape of this kind, or None if they can."""
    if len(points) < KINDS[kind].fewest:
        return f"There is too little data: any {kind} needs {KINDS[kind].fewest} distinct points, not {len(points)}."
    span = int((principal_frame(points, np.full(len(points), 1 / len(points))).scales > floor).sum())
    if span < KINDS[kind].span:
        return f"The points lie on one {FLATS[span]}, so they fix no {kind}. Add points away from that {FLATS[span]}."
    return None


def _fit_kind(kind: str, points: Floats, floor: float, robust: bool, rng: np.random.Generator) -> Fitted | None:
    """Fit one kind of shape from several starts. Return None if every result degenerates."""
    span, columns = KINDS[kind].span, points.shape[1]
    # With few points to spare, any of them can be made to look like an outlier.
    robust = robust and len(points) >= 2 * KINDS[kind].fewest + 2
    hull = Hull(_frame(points, span, floor, robust, rng), points, floor, robust)
    if span == KINDS[kind].dimension:
        return Fitted(Estimate.of_flat(System.flat(hull.frame), hull))
    primitive = _AXIAL.get(kind) or (ellipsoid(span) if kind.startswith("ellips") else primitives(span, 2)[0])
    sketch = hull.points[spread(len(points), _SKETCH)]
    ranked = sorted(starts(primitive, sketch, robust, rng), key=lambda start: _misfit(primitive, start, sketch, robust))
    results = [_improved(primitive, start, sketch, hull) for start in _distinct_starts(ranked, kind in _AXIAL)]
    scale = hull.loss_scale(min(_misfit(primitive, result, sketch, robust) for result in results))
    losses = np.array([loss(primitive.model(result, sketch)[0], scale) for result in results])
    best = _polished(primitive, results[np.argmin(losses)], hull)
    if (kind, columns, robust) == ("circle", 3, False):
        best, hull = _circle_in_space(best, hull)
    estimate = Estimate.of_primitive(primitive, best, hull)
    if not _is_proper(estimate):
        others = (Estimate.of_primitive(primitive, other, hull) for other in (*results, *ranked))
        note = f"The closest {kind} degenerates, so this one is only a rough fit. Try other shapes."
        return next((Fitted(other, note) for other in others if _is_proper(other)), None)
    spare = max(len(points) - primitive.freedom, 1)
    ratios = np.maximum(losses, len(sketch) * hull.floor**2)
    rivals = compress(results, spare * np.log(ratios / ratios.min()) < _DECISIVE)
    if kind in _AXIAL and any(_differs(estimate, rival) for rival in rivals):
        return Fitted(estimate, f"A {kind} about another axis fits as well. Add points that tell the two apart.")
    return Fitted(estimate)


def _is_proper(estimate: Estimate) -> bool:
    """Return whether a shape has neither collapsed nor grown so far that points have no foot on its equation."""
    points = estimate.hull.members[spread(len(estimate.hull.members), _SKETCH)]
    return bool(np.isfinite(estimate.system.descend(points).distances).mean() > _LANDED)


def _frame(points: Floats, span: int, floor: float, robust: bool, rng: np.random.Generator) -> Frame:
    """Return the frame of the flat of dimension ``span`` that is closest to the points, with one unit for all axes."""
    count, codimension = len(points), points.shape[1] - span

    def through(some: Floats, shares: Floats) -> Frame:
        frame = principal_frame(some, shares / shares.sum())
        return Frame(frame.origin, frame.axes[:, :span], np.full(span, frame.scales[0]))

    def distances(frame: Frame, some: Floats = points) -> Floats:
        return System.flat(frame).descend(some).distances

    frame = through(points, np.ones(count))
    if robust and codimension:
        sketch = points[spread(count, _SKETCH)]
        drawn = [through(some, np.ones(len(some))) for some in subsets(sketch, span + 1, rng)]
        frame = min([frame, *drawn], key=lambda frame: _trimmed(distances(frame, sketch), span + 1))
        for _ in range(12):
            gaps = distances(frame)
            scale = max(noise_level(gaps, codimension, codimension * (span + 1)), floor) * sqrt(codimension)
            frame = through(points, weights(gaps, scale))
    return frame


def _trimmed(distances: Floats, parameters: int) -> float:
    """Return a noise level that outliers cannot spoil while they are under half of the points.

    It is that of the least median of squares (Rousseeuw and Leroy 1987, chapter 5).
    """
    middle = min((len(distances) + parameters) // 2, len(distances) - 1)
    level = float(np.partition(np.abs(distances), middle)[middle]) / gate(1, 0.5)
    return level * (1 + 5 / max(len(distances) - parameters, 1))


def _misfit(primitive: Primitive, parameters: Floats, points: Floats, robust: bool) -> float:
    """Return the noise level that a shape leaves: a trimmed one if ``robust``, or else the rms distance."""
    distances = primitive.model(parameters, points)[0]
    return _trimmed(distances, primitive.freedom) if robust else float(np.sqrt(np.mean(distances**2)))


def _distinct_starts(ranked: list[Floats], axial: bool) -> Iterator[Floats]:
    """Yield the best few starts. After the first two, skip any whose axis is within 14° of an earlier one's."""
    taken: list[Floats] = []
    for start in ranked:
        if len(taken) < 2 or not axial or all(abs(start[3:6] @ other[3:6]) < 0.97 for other in taken):
            taken.append(start)
            yield start
        if len(taken) == (_IMPROVED if axial else 3):
            return


def _improved(primitive: Primitive, start: Floats, points: Floats, hull: Hull) -> Floats:
    """Return the parameters after a short fit to the sketch. A robust fit uses only the points near the shape."""
    if not hull.robust:
        return _least_squares(primitive.model, start, points, 1e-8, 60)
    for _ in range(2):
        scale = max(_misfit(primitive, start, points, True), hull.floor)
        near = np.abs(primitive.model(start, points)[0]) < 3 * scale
        start = _least_squares(primitive.model, start, points[near], 1e-3, 20)
    return start


def _polished(primitive: Primitive, start: Floats, hull: Hull) -> Floats:
    """Return the parameters after a fit to all the hull's points, to full precision."""
    if not hull.robust:
        return _least_squares(primitive.model, start, hull.points, 1e-15, 300)
    scale = max(_misfit(primitive, start, hull.points, True), hull.floor)
    near = np.abs(primitive.model(start, hull.points)[0]) < 4 * scale
    start = _least_squares(primitive.model, start, hull.points[near], 1e-10, 100)
    level = noise_level(np.abs(primitive.model(start, hull.points[near])[0]), 1, primitive.freedom)
    return minimise(primitive.model, start, hull.points, primitive.freedom, max(level, hull.floor), np.inf)[0]


def _least_squares(model: Model, start: Floats, points: Floats, tolerance: float, steps: int) -> Floats:
    """Return the parameters of least squared distances.

    The method is a trust region, which copes with far starts and with redundant parameters.
    """
    from scipy.optimize import least_squares

    @lru_cache(maxsize=1)
    def at(parameters: bytes) -> tuple[Floats, Floats]:
        return model(np.frombuffer(parameters), points)

    return least_squares(
        lambda x: at(x.tobytes())[0],
        start,
        lambda x: at(x.tobytes())[1],
        ftol=tolerance,
        xtol=1e-15,
        gtol=None,
        max_nfev=steps,
    ).x


def _circle_in_space(circle: Floats, hull: Hull) -> tuple[Floats, Hull]:
    """Refit a circle with its plane free to tilt, and return its parameters and the hull of its new plane.

    The plane of the closest circle is not quite the plane that is closest to the points.
    """
    frame, size = hull.frame, hull.size
    start = np.concatenate([frame.axes @ circle[:2], complement(frame.axes)[:, 0], circle[2:]])
    best = _least_squares(circle_in_space, start, (hull.members - frame.origin) / size, 1e-15, 100)
    axes = complement(best[3:6, None] / np.linalg.norm(best[3:6]))
    inside = best[:3] @ axes
    origin = frame.origin + size * (best[:3] - axes @ inside)
    return np.append(inside, best[6]), replace(hull, frame=Frame(origin, axes, frame.scales))


def _differs(estimate: Estimate, rival: Floats) -> bool:
    """Return whether the axis of other parameters is further from the estimate's than its errors can explain."""
    axis = estimate.parameters[3:6]
    spreads = np.linalg.norm(estimate.deviations[:, 3:6])
    sine = np.linalg.norm(np.cross(axis, rival[3:6])) / np.linalg.norm(axis) / np.linalg.norm(rival[3:6])
    return bool(sine > max(5 * spreads / np.linalg.norm(axis), 0.05))
