"""Columns whose spreads differ widely: read them as they are and standardised, and keep the shorter description."""

from collections.abc import Callable
from dataclasses import replace
from math import log
from typing import NamedTuple

import numpy as np

from ..data.spreads import column_spreads, standard_units
from ..fitting.description import WIDTH
from ..fitting.neighbours import nearest
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from .job import Job

# The two readings are compared on so many rows, if there are at least so many.
_COMPARED, _FEWEST = 700, 6
# The nats a point by which the density along a set may be misjudged, when it is stretched.
_MARGIN = 0.4
# Up to so many columns, neighbours show whether one of them depends on the others.
_FEW_COLUMNS = 3
# Exact sets always cost less when standardised, which says nothing if each spread is this many times their noise.
_RESOLVED = 1e4
# Up to this ratio of spreads, sets that both readings find keep the user's units, and so their names.
_MODERATE = 50


class _Reading(NamedTuple):
    """The nats for each point in the user's units, the kinds of the sets, and their greatest noise."""

    cost: float
    kinds: list[tuple[int, tuple[int, ...]]]
    noise: float
    found: bool


def in_best_units(job: Job, find: Callable[[Job], Mixture]) -> Job:
    """The job, or the same with standardised columns if what ``find`` then gives describes the points more briefly."""
    if job.noise or job.rules.shapes or job.chart.thickness or len(job.sample) < _FEWEST or job.finite:
        return job
    if (units := standard_units(job.sample)) is None:
        return job
    standard = job.in_units(units)
    few = len(units) <= _FEW_COLUMNS and standard.inside.shape[1] == job.inside.shape[1]
    if few and _is_unrelated(standard.sample[:_COMPARED], units < np.sqrt(units.min() * units.max())):
        return job
    plain, scaled = _read(job, find), _read(standard, find)
    spreads = column_spreads(job.sample)
    resolved = _RESOLVED * plain.noise < spreads[spreads > 0].min()
    # Only sets of at most one curved equation can have names.
    nameable = any(sum(degree > 1 for degree in degrees) < 2 for _, degrees in plain.kinds)
    if plain.kinds == scaled.kinds and ((resolved and nameable) or standard_units(job.sample, _MODERATE) is None):
        return job
    # Further components can make up for much of what the wrong units cost.
    margin = _MARGIN / 4 if len(scaled.kinds) < len(plain.kinds) and scaled.found else _MARGIN
    return standard if scaled.cost < plain.cost - margin else job


def _is_unrelated(points: Floats, narrow: np.ndarray) -> bool:
    """Whether shuffling the narrow columns leaves the points as close together, as it does for a table top."""
    shuffled, own = np.where(narrow, np.roll(points, 1, axis=0), points), np.arange(len(points))
    before, after = (np.log(nearest(each, each, 3, own).squares + 1e-300).mean() for each in (points, shuffled))
    return bool(points.shape[1] * (after - before) / 2 < _MARGIN / 2)


def _read(job: Job, find: Callable[[Job], Mixture]) -> _Reading:
    sample, chart = job.sample[:_COMPARED], job.chart
    count, span = len(sample), chart.axes.shape[1]
    drawn = job.drawn._replace(points=sample * job.units, keys=job.drawn.keys[:count], rate=1.0)
    mixture = find(replace(job, drawn=drawn, sample=sample, inside=job.inside[:count]))
    # The mixture's cost is that of a Poisson process in the chart, which leaves out what is thinner than its floor.
    jacobian = len(job.units) * log(chart.size) + np.log(job.units).sum()
    left_out = (len(job.units) - span) * log(WIDTH * (chart.thickness or chart.floor))
    cost = mixture.cost / count + log(count) + left_out + jacobian
    systems = [component.system for component in mixture.components] or [job.hull().system]
    noise = max((component.noise for component in mixture.components), default=chart.floor)
    kinds = sorted(chart.system(system).kind for system in systems)
    return _Reading(float(cost), kinds, noise * chart.size, bool(mixture.components))
