"""What a picture of a result holds, whichever library draws it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Integral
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
from .style import Result, caption, colour, sets_of

# More points than this hide each other, and slow a browser down.
MOST_POINTS = 6000
# Axes keep one scale, so that a circle looks round, unless that leaves a picture thinner than this.
_THINNEST = 0.02


class View(NamedTuple):
    """An orthogonal projection onto some named (columns, axes) ``directions``."""

    names: tuple[str, ...]
    origin: Floats
    directions: Floats

    def __call__(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.directions


@dataclass(frozen=True, eq=False)
class Layer:
    """One component or the outliers, in the picture's coordinates. ``rows`` are those of the points, if known."""

    label: int
    name: str
    points: Floats
    rows: Integers | None
    paths: list[Floats] = field(default_factory=list)
    mesh: Mesh | None = None

    @property
    def colour(self) -> str:
        return colour(self.label)


@dataclass(frozen=True, eq=False)
class Scene:
    """Layers seen in a ``view``, with (2, axes) ``limits``, and a ``remark`` on what is not shown."""

    view: View
    layers: list[Layer]
    limits: Floats
    to_scale: bool
    remark: str

    @property
    def axes(self) -> tuple[str, ...]:
        return self.view.names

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
    sample = _kept(result) if points is None else _drawn(result, points)
    sets = sets_of(result)
    body = np.vstack([_body(Model(fitted)) for fitted in sets] or [_bulk(sample.points)])
    view = _principal_view(body) if columns is None and len(result.columns) > 3 else _view(result.columns, columns)
    seen = view(sample.points)
    shown = _within(seen, view(body)) | (sample.labels >= 0)

    def dots(label: int) -> tuple[Floats, Integers | None]:
        own = shown & (sample.labels == label)
        return seen[own], None if sample.rows is None else sample.rows[own]

    layers = [Layer(i, caption(i, s), *dots(i), *_outline(s, view)) for i, s in enumerate(sets)]
    if (shown & (sample.labels < 0)).any():
        layers.append(Layer(-1, "outliers", *dots(-1)))
    limits = _limits(np.vstack([seen[shown], view(body)]))
    sides = limits[1] - limits[0]
    to_scale = all(np.ndim(fitted.noise) == 0 for fitted in sets) and np.sort(sides)[-2] > _THINNEST * sides.max()
    remarks = [f"A sample of {len(seen):,} from {sample.total:,} points."] * (0 < len(seen) < sample.total)
    remarks += ["The result was saved without its points."] * (not len(seen) and not has_rows(result))
    remarks += [f"Outliers beyond the frame: {(~shown).sum():,}."] * (not shown.all())
    return Scene(view, layers, limits, bool(to_scale), " ".join(remarks))


def as_array(points: Any, columns: Sequence[str] | None = None) -> Floats:
    """Whatever ``decompose`` accepts, as floats."""
    return np.asarray(open_points(points, columns).map(lambda block: block))


def _kept(result: Result) -> _Sample:
    groups, total = [m.points * m.units for m in map(Model, sets_of(result))], sum(s.count for s in sets_of(result))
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


def _view(names: tuple[str, ...], columns: Sequence[str | int] | None) -> View:
    if isinstance(columns, str) or (columns is not None and len(columns) not in (2, 3)):
        raise ValueError(f"columns must list two or three columns, not {columns!r}.")
    places = [_place(names, column) for column in (names if columns is None else columns)]
    if len(set(places)) < len(places):
        raise ValueError(f"columns must list different columns, not {columns!r}.")
    return View(tuple(names[place] for place in places), np.zeros(len(names)), np.eye(len(names))[:, places])


def _place(names: tuple[str, ...], column: str | int) -> int:
    if isinstance(column, str) and column in names:
        return names.index(column)
    if isinstance(column, Integral) and -len(names) <= int(column) < len(names):
        return int(column) % len(names)
    raise ValueError(f"There is no column {column!r}. The {len(names)} columns begin with {list(names[:8])}.")


def _principal_view(points: Floats) -> View:
    """The three widest axes, each named with its share of the variance."""
    origin = points.mean(axis=0)
    _, extents, directions = np.linalg.svd(
        np.vstack([points - origin, np.zeros((2, len(origin)))]), full_matrices=False
    )
    shares = extents**2 / (extents @ extents or 1)
    return View(tuple(f"PC {i + 1} ({shares[i]:.0%})" for i in range(3)), origin, directions[:3].T)


def _outline(fitted: FittedSet, view: View) -> tuple[list[Floats], Mesh | None]:
    """The set itself, where it is a curve, or a surface seen in three dimensions."""
    model = Model(fitted)
    if fitted.dimension == 1:
        return [view(path * model.units) for path in paths(model.system, model.anchors)], None
    if fitted.dimension == 2 and len(view.names) == 3 and (found := mesh(model.system, model.anchors)):
        return [], Mesh(view(found.vertices * model.units), found.faces)
    return [], None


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
