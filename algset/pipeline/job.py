"""What ``decompose`` and ``fit`` share: checked arguments, a sample in its chart, and the way back to the user."""

from dataclasses import dataclass, replace
from math import log
from typing import Any, NamedTuple

import numpy as np

from ..data.arguments import whole_number
from ..data.column_noise import ColumnNoise, read_rounding
from ..data.quantisation import rounding_noise
from ..data.sampling import Draw, draw, stratify
from ..data.sources import Source
from ..data.validation import warn_of_gaps
from ..fitting.column_levels import column_levels
from ..fitting.doubt import doubts
from ..fitting.families import Model
from ..fitting.neighbours import spread
from ..fitting.noise import EFFECT_SIZE, gate, median, noise_level
from ..fitting.rules import Rules, parameter_count
from ..fitting.shapes import Estimate, Shape
from ..fitting.shapes.doubt import shape_doubts
from ..fitting.shapes.kinds import AXIAL, FLATS
from ..fitting.surplus import without_surplus
from ..mixture.density import Density
from ..polynomials.arrays import Floats, Mask
from ..polynomials.system import Frame, System
from ..results.fitted_set import FittedSet, with_moved_landmarks
from . import options
from .chart import Chart
from .declared_noise import DeclaredNoise, declared_noise
from .naming import known_primitive, shape_of
from .piles import FINITE, Pile, find_piles, in_piles, thinned

# The points that are drawn for the engine, and those of them that each result keeps.
DRAWN = 6500
KEPT = 5000
# The step to which a column is rounded is read from so many rows.
_ROUNDING_ROWS = 200
# Rounded rows lie exactly on a set only if this share of them does.
_MOST = 0.85
# With fewer distinct points than this, nothing can beat chance.
FEWEST = 4
# Rows off the sample's affine hull could hold a component if there are so many, and at most so many join the sample.
_FEWEST_OFF_HULL, _MOST_OFF_HULL = 20, 100


class Draft(NamedTuple):
    """A set as its sample shows it, and its named shape, which a pass over all the rows has yet to complete."""

    fitted: FittedSet
    estimate: Estimate | None


@dataclass(frozen=True, eq=False)
class Job:
    """``sample`` is distinct points in random order, divided by the ``units``; ``inside`` is the same in the chart.

    It has one row of each of the ``piles``.
    """

    source: Source
    seed: int
    drawn: Draw
    units: Floats
    noise: float | None
    sample: Floats
    inside: Floats
    chart: Chart
    rules: Rules
    terms: Any
    piles: tuple[Pile, ...]
    rare: bool
    # Whether the units serve the search alone, so that the user is given distances in the columns' own units.
    standardised: bool = False
    # The number of components, if the user gave it.
    wanted: int | None = None
    declared: DeclaredNoise | None = None

    @classmethod
    def of(
        cls,
        source: Source,
        degree: int,
        dimension: Any,
        noise: Any,
        terms: Any,
        seed: int,
        rare: bool = False,
        shapes: Any = None,
    ) -> "Job":
        """With ``rare``, the chart also spans rows that are too few to be drawn."""
        columns = len(source.columns)
        if dimension is not None:
            dimension = whole_number("dimension", dimension, 0, columns - 1)
        declared = declared_noise(noise, source.columns)
        kinds = options.shape_kinds(shapes, columns, dimension, declared, terms)
        if kinds.difference(FLATS.values()):
            degree = max(degree, 4 if kinds & AXIAL else 2)
        if terms is not None:
            from .terms import parse_terms

            terms = parse_terms(terms, source.columns, degree)
        drawn = _finite_rows(source, seed)
        level, units = declared.level_and_units(drawn.points) if declared else (None, np.ones(columns))
        piles = find_piles(source, drawn, units, seed, dimension == 0 or kinds == {"point"})
        if piles and drawn.rate < 1:
            others = stratify(source, lambda rows, _: -1 * in_piles(rows / units, piles), [1, 0], DRAWN, seed)[0]
            drawn = others._replace(eligible=drawn.eligible)
        rules = Rules(degree, 0.0, dimension, level is not None, shapes=kinds)
        job = cls._charted(source, seed, drawn, units, level, rules, terms, piles, rare)
        return replace(job, declared=declared, standardised=declared is not None and not declared.is_constant)

    @classmethod
    def _charted(
        cls,
        source: Source,
        seed: int,
        drawn: Draw,
        units: Floats,
        level: float | None,
        rules: Rules,
        terms: Any,
        piles: tuple[Pile, ...],
        rare: bool,
    ) -> "Job":
        columns, sample = len(units), thinned(drawn.points / units, piles)
        chart = Chart.around(sample, terms is None and rules.dimension != 0, least_span := (rules.dimension or 0) + 1)
        # The noise of a pile leaves the hull of the other rows, unless they have noise too.
        if not chart.thickness and any(pile.tight and pile.is_noisy(sample) for pile in piles):
            chart = Chart.around(sample, False)
        if rare and drawn.rate < 1 and chart.axes.shape[1] < columns:
            off = stratify(source, lambda rows, _: -1 + _off_hull(chart, rows / units), [1, 0], _MOST_OFF_HULL, seed)[0]
            if len(off.points) >= _FEWEST_OFF_HULL:
                sample[spread(len(sample), len(off.points))] = off.points / units
                chart = Chart.around(sample, True, least_span)
        sample = sample[chart.holds(sample)]
        rules = replace(rules, floor=max(chart.floor, (level or 0) / chart.size))
        if terms is not None:
            from .terms import terms_in_frame

            basis = terms_in_frame(terms, chart.centre * units, chart.size * units)
            frame = Frame(np.zeros(columns), np.eye(columns), np.ones(columns), basis)
            rules = replace(rules, degree=max(term.total_degree() for term in terms), frame=frame)
        return cls(source, seed, drawn, units, level, sample, chart.inward(sample), chart, rules, terms, piles, rare)

    def in_units(self, units: Floats) -> "Job":
        """The job with its columns standardised by these units."""
        piles = tuple(pile.scaled(self.units / units) for pile in self.piles)
        job = self._charted(
            self.source, self.seed, self.drawn, units, self.noise, self.rules, self.terms, piles, self.rare
        )
        return replace(job, standardised=bool((units != 1).any()), wanted=self.wanted, declared=self.declared)

    def unpiled(self) -> "Job":
        """The job with all the rows of its piles."""
        drawn = draw(self.source, DRAWN, self.seed)
        job = self._charted(self.source, self.seed, drawn, self.units, self.noise, self.rules, self.terms, (), False)
        return replace(job, standardised=self.standardised, wanted=self.wanted, declared=self.declared)

    @property
    def allows_points(self) -> bool:
        return not self.rules.dimension and self.terms is None and "point" in (self.rules.shapes or {"point"})

    @property
    def finite(self) -> bool:
        """Whether the rows are a few piles and hardly any others, or only points are wanted."""
        few = 0 < len(self.piles) <= FINITE and len(self.sample) <= 1.2 * len(self.piles) and self.allows_points
        return few or self.rules.dimension == 0 or self.rules.shapes == {"point"}

    @property
    def is_searchable(self) -> bool:
        """Whether a curve or a surface could be found in the sample.

        Columns of two values put the rows on the corners of a box, where equations vanish whatever the data.
        """
        binary = all(len(np.unique(column[:200])) < 3 for column in self.sample.T)
        return len(self.inside) >= FEWEST and self.inside.shape[1] > 1 and not self.finite and not binary

    def shortened(self, most: int) -> "Job":
        """Return the job with at most so many of the rows that were drawn. ``in_units`` then charts them anew."""
        drawn = self.drawn
        if len(drawn.points) <= most:
            return self
        first = drawn._replace(points=drawn.points[:most], keys=drawn.keys[:most], rate=float(drawn.keys[most]))
        return replace(self, drawn=first)

    def redrawn(self, most: int) -> "Job":
        """The job with a sample of another size, in the same chart."""
        drawn = draw(self.source, most, self.seed)
        sample = (drawn.points / self.units)[self.holds(drawn.points / self.units)]
        return replace(self, drawn=drawn, sample=sample, inside=self.chart.inward(sample))

    def holds(self, points: Floats) -> Mask:
        """Whether each point, divided by the units, has a place in the chart and is in no pile."""
        return self.chart.holds(points) & ~_off_hull(self.chart, points) & ~in_piles(points, self.piles)

    def hull(self) -> Density:
        """The whole chart, but for its direction of noise, as a set."""
        span = self.inside.shape[1]
        frame = Frame(np.zeros(span), np.eye(span), np.ones(span)).leading(span - bool(self.chart.thickness))
        return Density.around(System.flat(frame), self.inside, max(self.rules.floor, self.chart.thickness))

    def hull_evidence(self) -> float:
        """The nats by which the chart is flatter than chance: points beyond those that span it lie in it too."""
        count, span = self.inside.shape
        return (count - span - 2) * (len(self.units) - span) * -log(self.chart.thickness or self.chart.floor)

    def fitted(
        self,
        density: Density,
        points: Floats,
        count: int,
        evidence: float | None,
        moved: Floats | None = None,
        model: Model | None = None,
    ) -> Draft:
        """The user's view of a density in the chart, with its name and its doubts.

        ``points`` are like the sample's. ``moved`` is the sample of the ``Refit`` that gave the set, if one did.
        ``model`` is the set as the search found it.
        """
        known, estimate = known_primitive(model, density.system), None
        density = replace(density, system=without_surplus(density.system, self.chart.inward(points), self.chart.floor))
        density, points = self.chart.density(density), points[:KEPT]
        # Where columns have their own units, a sphere in the engine's is none in the user's.
        if density.system.codimension and (self.units == 1).all():
            measured = points if moved is None else self.chart.outward(moved)
            estimate = shape_of(density.system, measured, self.chart.floor * self.chart.size, self.rules.shapes, known)
        system = estimate.system if estimate is not None and density.system.frame.terms is None else density.system
        distances = system.descend(points).distances
        # A vast circle can lose the digits of a nearly straight exact curve, and would then lose its points.
        if not self.rules.shapes and median(distances) > gate(max(system.codimension, 1)) * EFFECT_SIZE * density.scale:
            estimate, system = None, density.system
            distances = system.descend(points).distances
        density = replace(density, system=system)
        parameters = model.parameters if model and known else parameter_count(density.system)
        noise = noise_level(distances, max(density.codimension, 1), parameters)
        # A sum of rounded cells is exact in most rows, so the median would miss its noise.
        if len(points) and (rounding := rounding_noise(points[:_ROUNDING_ROWS])) > noise:
            noise = max(noise, min(np.quantile(distances, _MOST) / gate(max(density.codimension, 1), _MOST), rounding))
        return self.described(density, points, count, evidence, estimate, noise)

    def described(
        self,
        density: Density,
        points: Floats,
        count: int,
        evidence: float | None,
        estimate: Estimate | None,
        noise: float,
    ) -> Draft:
        """The same for a density outside the chart, whose name and noise are known."""
        system, points, floor = density.system, points[:KEPT], self.rules.floor * self.chart.size
        if estimate is not None and self.rules.shapes:
            notes = shape_doubts(estimate, floor)
        else:
            rounding = min(noise, rounding_noise(points[:_ROUNDING_ROWS]))
            notes = doubts(system, points, max(floor, rounding), self.rules.degree)
        varies = self.declared is not None and self.declared.columns.relative.any()
        is_as_declared = self.noise is not None and bool(varies or noise <= EFFECT_SIZE * floor)
        if self.noise is not None and not is_as_declared:
            ratio = f"{noise / self.noise:.2g} times" if self.noise else "above"
            notes.append(f"The residuals are {ratio} the given noise, so the noise shown is the measured one.")
        elif self.noise and not varies:
            noise = self.noise
        density = replace(density, landmarks=system.descend(density.landmarks, tolerance=1e-8).feet)
        shape = estimate and estimate.shape
        if shape is None and not system.dimension:
            errors = self.units * noise / np.sqrt(len(points))
            shape = Shape("point", centre=system.frame.origin * self.units, centre_error=errors)
        found = FittedSet(self.source.columns, count, evidence, shape, tuple(notes), self.units, density, noise, points)
        by_column = self._column_noise(system, points, noise, is_as_declared, bool(notes))
        found = replace(found, _standardised=self.standardised, _column_noise=by_column)
        return Draft(with_moved_landmarks(found), estimate)

    def _column_noise(
        self, system: System, points: Floats, noise: float, is_as_declared: bool, is_doubtful: bool
    ) -> ColumnNoise | None:
        """Return each column's noise about a set in its own units, or None if the set's one level says it all."""
        if self.declared is not None and is_as_declared:
            return None if self.declared.is_constant else self.declared.columns
        is_exact = noise <= self.chart.floor * self.chart.size
        levels = None if is_exact or is_doubtful else column_levels(system, points)
        if levels is None and not self.standardised:
            return None
        deviations = (noise if levels is None else levels) * self.units
        step = read_rounding(points[:_ROUNDING_ROWS] * self.units).step
        return ColumnNoise(step, np.sqrt(np.maximum(deviations**2 - step**2 / 12, 0)), np.zeros(len(step)))


def _off_hull(chart: Chart, points: Floats) -> Mask:
    """A direction is left out of a chart for its root mean square, which a single point may pass a hundred times."""
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.abs(chart.outward(chart.inward(points)) - points).max(axis=1)
    return chart.holds(points) & (gaps > max(100 * chart.floor, 10 * chart.thickness) * chart.size)


def _finite_rows(source: Source, seed: int) -> Draw:
    drawn = draw(source, DRAWN, seed)
    if not drawn.eligible:
        cause = "every row has a missing or infinite value" if drawn.not_finite else "the input is empty"
        raise ValueError(f"There are no points: {cause}.")
    warn_of_gaps(drawn.not_finite, stacklevel=4)
    return drawn
