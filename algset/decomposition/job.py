"""What ``decompose`` and ``fit`` share: checked arguments, a sample in its chart, and the way back to the user."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from math import log
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ..components.component import Density
from ..fitting.doubt import doubts
from ..fitting.noise import EFFECT_SIZE, noise_level
from ..fitting.rules import Rules, parameter_count
from ..fitting.shapes import named
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame, System
from . import options
from .chart import Chart
from .fitted import FittedSet
from .sampling import Draw, draw
from .sources import Source

# The points that are drawn for the engine, and those of them that each result keeps.
DRAWN = 6500
KEPT = 5000


@dataclass(frozen=True, eq=False)
class Job:
    """``sample`` is distinct points in random order, divided by the ``units``; ``inside`` is the same in the chart."""

    source: Source
    drawn: Draw
    units: Floats
    noise: float | None
    sample: Floats
    inside: Floats
    chart: Chart
    rules: Rules

    @classmethod
    def of(cls, source: Source, degree: int, dimension: Any, noise: Any, terms: Any, seed: int) -> "Job":
        columns = len(source.columns)
        if dimension is not None:
            dimension = options.whole_number("dimension", dimension, 1, columns - 1)
        level, units = options.noise_and_units(noise, columns)
        if terms is not None:
            from .terms import parse_terms

            terms = parse_terms(terms, source.columns, degree)
        drawn = _finite_rows(source, seed)
        chart = Chart.around(drawn.points / units, within_hull=terms is None, least_span=(dimension or 0) + 1)
        sample = (drawn.points / units)[chart.holds(drawn.points / units)]
        rules = Rules(degree, max(chart.floor, (level or 0) / chart.size), dimension, level is not None)
        if terms is not None:
            from .terms import terms_in_frame

            basis = terms_in_frame(terms, chart.centre * units, chart.size * units)
            frame = Frame(np.zeros(columns), np.eye(columns), np.ones(columns), basis)
            rules = replace(rules, degree=max(term.total_degree() for term in terms), frame=frame)
        return cls(source, drawn, units, level, sample, chart.inward(sample), chart, rules)

    def hull(self) -> Density:
        """The whole chart, as a set."""
        span = self.inside.shape[1]
        system = System.flat(Frame(np.zeros(span), np.eye(span), np.ones(span)))
        return Density.around(system, self.inside, self.rules.floor)

    def hull_evidence(self) -> float:
        """The nats by which the chart is flatter than chance: points beyond those that span it lie in it too."""
        count, span = self.inside.shape
        return (count - span - 2) * (len(self.units) - span) * -log(self.chart.floor)

    def fitted(self, density: Density, points: Floats, count: int, evidence: float | None) -> FittedSet:
        """The user's view of a density in the chart, with its name and its doubts. ``points`` are of the sample."""
        density, points, shape = self.chart.density(density), points[:KEPT], None
        system, floor = density.system, self.rules.floor * self.chart.size
        # Where columns have their own units, a sphere in the engine's is none in the user's.
        if system.codimension and (self.units == 1).all():
            special, shape = named(system, points, self.chart.floor * self.chart.size)
            system = special if system.frame.terms is None else system
        notes = doubts(system, points, floor, self.rules.degree)
        distances = system.descend(points).distances
        noise = noise_level(distances, max(density.codimension, 1), parameter_count(system))
        if self.noise is not None and noise > EFFECT_SIZE * floor:
            ratio = f"{noise / self.noise:.2g} times" if self.noise else "above"
            notes.append(f"The residuals are {ratio} the given noise, so the noise shown is the measured one.")
        elif self.noise:
            noise = self.noise
        density = replace(density, system=system)
        return FittedSet(self.source.columns, count, evidence, shape, tuple(notes), self.units, density, noise, points)


def _finite_rows(source: Source, seed: int) -> Draw:
    drawn = draw(source, DRAWN, seed)
    if not drawn.eligible:
        raise ValueError("There are no points: every row has a missing or infinite value.")
    if drawn.not_finite:
        rows = "1 row has" if drawn.not_finite == 1 else f"{drawn.not_finite} rows have"
        warnings.warn(f"{rows} a missing or infinite value, and took no part in the fit.", stacklevel=4)
    return drawn


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The matrices are small, and a pool of BLAS threads only slows them."""
    with _blas().limit(limits=1):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
