"""What a picture of a result holds, whichever library draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..data.sampling import draw
from ..data.sources import ArraySource
from ..data.validation import open_points
from ..fitting.neighbours import spread
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition, FittedSet
from ..results.interface import Model, has_rows, outlier_sample
from .geometry import Mesh, mesh, paths
from .projection import View, chosen_places, view_along
from .style import Result, caption, colour, sets_of

# More points than this hide each other, and slow a browser down.
MOST_POINTS = 6000
# Axes keep one scale, so that a circle looks round, unless that leaves a picture thinner than this.
THINNEST = 0.02
# Colours alone tell this many components apart, and numbers on more than that many hide the picture.
_MOST_UNNUMBERED, _MOST_NUMBERED = 6, 40
# Single precision places a point to a pixel if it is within this many of the picture's widths of the origin.
_FARTHEST = 1e4


@dataclass(frozen=True, eq=False)
class Layer:
    """One component or the outliers, in the picture's coordinates. ``rows`` are those of the points, if known."""

    label: int
    name: str
    colour: str
    points: Floats
    rows: Integers | None
    paths: list[Floats] = field(default_factory=list)
    mesh: Mesh | None = None
    strength: float = 1

    def mapped(self, move: Callable[[Floats], Floats]) -> "Layer":
        """The same in other coordinates. A mesh needs three."""
        points = move(self.points)
        surface = Mesh(move(self.mesh.vertices), self.mesh.faces) if self.mesh and points.shape[1] > 2 else None
        return replace(self, points=points, paths=list(map(move, self.paths)), mesh=surface)

    @property
    def curve(self) -> Floats:
        """The paths as one, with a row of NaN after each."""
        return np.vstack([part for path in self.paths for part in (path, np.full(path.shape[1], np.nan))])

    @property
    def middle(self) -> Floats:
        """The point that is nearest to the mean."""
        return self.points[np.linalg.norm(self.points - self.points.mean(axis=0), axis=1).argmin()]


@dataclass(frozen=True, eq=False)
class Scene:
    """Layers seen in a ``view``, with (2, axes) ``limits``, and a ``remark`` on what is not shown.

    ``one_unit`` says that all axes have the same unit.
    """

    view: View
    layers: list[Layer]
    limits: Floats
    one_unit: bool
    remark: str

    @property
    def axes(self) -> tuple[str, ...]:
        return self.view.names

    @property
    def to_scale(self) -> bool:
        sides = np.sort(np.ptp(self.limits, axis=0))
        return self.one_unit and bool(sides[-2] > THINNEST * sides[-1])

    @property
    def numbered(self) -> list[Layer]:
        """The components that get their number in the picture."""
        drawn = [layer for layer in self.layers if layer.label >= 0 and len(layer.points)]
        return drawn[:_MOST_NUMBERED] if len(drawn) > _MOST_UNNUMBERED else []

    @property
    def shape(self) -> Floats:
        """The sides of the box as it is drawn, with a diagonal of one."""
        sides = np.ptp(self.limits, axis=0) if self.to_scale else np.ones(len(self.axes))
        return sides / np.linalg.norm(sides)


class _Sample(NamedTuple):
    """Finite points in the user's coordinates, drawn from a ``total``."""

    points: Floats
    labels: Integers
    rows: Integers | None
    total: int


def compose(result: Result, points: Any = None, columns: Sequence[str | int] | None = None) -> Scene:
    """The scene of a result with its own sample of points, or with a sample of the given ones."""
    return compose_along(result, points, chosen_places(result.columns, columns))


def compose_along(result: Result, points: Any, places: Sequence[int]) -> Scene:
    """The same along any number of axes, which are given by their places."""
    sample = _kept(result) if points is None else _drawn(result, points)
    sets = sets_of(result)
    body = np.vstack([_body(Model(fitted)) for fitted in sets] or [_bulk(sample.points)])
    view = view_along(places, result.columns, body)
    seen = view(sample.points)
    shown = _within(seen, view(body)) | (sample.labels >= 0)

    def dots(label: int) -> tuple[Floats, Integers | None]:
        own = shown & (sample.labels == label)
        return seen[own], None if sample.rows is None else sample.rows[own]

    size = _diagonal(body)
    layers = [Layer(i, caption(i, s), colour(i), *dots(i), *_outline(s, view, size)) for i, s in enumerate(sets)]
    if (shown & (sample.labels < 0)).any():
        layers.append(Layer(-1, "outliers", colour(-1), *dots(-1)))
    limits = _limits(np.vstack([seen[shown], view(body)]))
    one_unit = all((Model(fitted).units == 1).all() for fitted in sets)
    if points is None and not has_rows(result):
        remarks = ["The result was saved without its points. Any dots are points of its sets."]
    else:
        remarks = [f"A sample of {len(seen):,} from {sample.total:,} points."] if len(seen) < sample.total else []
    if not shown.all():
        remarks.append(f"Outliers beyond the frame: {(~shown).sum():,}.")
    return Scene(view, layers, limits, one_unit, " ".join(remarks))


def recentred(scene: Scene) -> Scene:
    """In space WebGL draws in single precision, so a far axis is measured from a round number, which its name gives."""
    middles, sides = scene.limits.mean(axis=0), np.ptp(scene.limits, axis=0)
    far = np.abs(middles) > _FARTHEST * sides
    if len(scene.axes) < 3 or not far.any():
        return scene
    digits = -np.ceil(np.log10(sides)).astype(int)
    shift = far * np.array(list(map(round, middles.tolist(), digits.tolist())))
    names = tuple(
        f"{name} {'−' if by > 0 else '+'} {np.format_float_positional(abs(by), trim='-')}" if by else name
        for name, by in zip(scene.axes, shift, strict=True)
    )
    layers = [layer.mapped(lambda points: points - shift) for layer in scene.layers]
    view = View(names, scene.view.directions, scene.view.offsets + shift)
    return replace(scene, view=view, layers=layers, limits=scene.limits - shift)


def as_array(points: Any, columns: Sequence[str] | None = None) -> Floats:
    """Whatever ``decompose`` accepts, as floats."""
    return np.asarray(open_points(points, columns).map(lambda block: block))


def _kept(result: Result) -> _Sample:
    groups, total = [_body(Model(s)) for s in sets_of(result)], sum(s.count for s in sets_of(result))
    strays = np.empty((0, len(result.columns)))
    if isinstance(result, Decomposition):
        strays, total = outlier_sample(result), total + result.outliers
    labels = np.repeat(np.arange(len(groups) + 1) - 1, [len(group) for group in (strays, *groups)])
    rows = spread(len(labels), MOST_POINTS)
    return _Sample(np.vstack([strays, *groups])[rows], labels[rows], None, total)


def _drawn(result: Result, points: Any) -> _Sample:
    """Only the sample is ever copied. Its rows have numbers if the points are one array."""
    source = open_points(points, result.columns)
    if isinstance(source, ArraySource):
        finite = np.flatnonzero(source.map(lambda block: np.isfinite(block).min(axis=1)))
        rows = np.sort(np.random.default_rng(0).choice(finite, min(len(finite), MOST_POINTS), replace=False))
        chosen, total = source.array[rows].astype(float), len(finite)
    else:
        drawn = draw(source, MOST_POINTS, seed=0)
        rows, chosen, total = None, drawn.points, drawn.eligible
    if not total:
        raise ValueError("There is nothing to draw: no row of the points is finite.")
    labels = result.predict(chosen) if isinstance(result, Decomposition) else np.zeros(len(chosen), int)
    return _Sample(chosen, labels, rows, total)


def _outline(fitted: FittedSet, view: View, size: float) -> tuple[list[Floats], Mesh | None]:
    """The set itself, where it is a curve, or a surface seen in three dimensions. ``size`` is the whole picture's."""
    model = Model(fitted)
    if not model.expandable:
        return [], None
    if fitted.dimension == 1:
        return [view(path * model.units) for path in paths(model.system, model.anchors)], None
    if fitted.dimension == 2 and len(view.names) > 2:
        surface = mesh(model.system, model.anchors, _diagonal(_body(model)) / size)
        if surface is not None:
            return [], Mesh(view(surface.vertices * model.units), surface.faces)
    return [], None


def _diagonal(points: Floats) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0)))


def _body(model: Model) -> Floats:
    """Where a set's points are, though it may have been saved without them."""
    return (model.points if len(model.points) else model.anchors) * model.units


def _bulk(points: Floats) -> Floats:
    if not len(points):
        return np.zeros((1, points.shape[1]))
    return points[_within(points, np.quantile(points, [0.05, 0.95], axis=0, method="nearest"))]


def _within(points: Floats, body: Floats) -> np.ndarray:
    """Which points are no farther from the body's box than it is long. One wild point must not shrink the picture."""
    reach = np.ptp(body, axis=0).max()
    return ((points >= body.min(axis=0) - reach) & (points <= body.max(axis=0) + reach)).all(axis=1)


def _limits(points: Floats) -> Floats:
    """A box with a margin around the points, which has some thickness even if they have none."""
    sides = np.ptp(points, axis=0)
    margins = 0.04 * np.where(sides > 1e-12 * sides.max(), sides, sides.max() or 1)
    return np.array([points.min(axis=0) - margins, points.max(axis=0) + margins])
