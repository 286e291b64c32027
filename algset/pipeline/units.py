"""Whether the columns share one noise level, as a scan's do, or each has its own, as a table's do.

The search takes noise to be alike in all directions. Columns with levels of their own are therefore divided by units in
which that holds. At first those are the columns' spreads.
"""

import numpy as np

from ..data.spreads import column_spreads, standard_units
from ..fitting.column_levels import gain_over_levels
from ..fitting.neighbours import nearest
from ..polynomials.arrays import Floats
from .job import Job
from .readings import Reading

# A reading that is to compete with the best so far is sought on so many rows.
RIVAL_ROWS = 1200
# With fewer rows than this, the columns keep the user's units.
_FEWEST = 6
# Up to so many columns, the neighbours among so many rows show whether one column depends on the others.
_FEW_COLUMNS, _COMPARED = 3, 700
# A column depends on the others if shuffling it costs these nats a row.
_DEPENDENT = 0.2
# A reading resolves a column if the column's spread is this many times its noise.
_RESOLVED = 30.0
# Residuals rule out one noise level for all columns if a level for each saves these nats a row.
_UNLIKE = 0.2
# Spreads that differ by this factor are worth a second search, if the residuals show that the noise differs too.
_MILDLY = 3.0
# No scanned object is this many times as long as it is thick, and still shows detail across its thickness.
_VASTLY = 1e4


def in_first_units(job: Job) -> Job:
    """Return the job in the units in which it is searched first.

    They are the user's wherever the cloud may be a scan. More columns, or vastly different spreads, make a table.
    """
    is_table = len(job.units) > _FEW_COLUMNS or standard_units(job.sample, _VASTLY) is not None
    units = _widely_differing_units(job) if is_table else None
    return job if units is None else job.in_units(units)


def other_units(reading: Reading) -> Floats | None:
    """Return the units of the other description of the noise, or None if the reading leaves no doubt of its own."""
    job, components = reading.job, reading.mixture.components
    if not may_differ_in_units(job):
        return None
    if job.standardised:
        if components and (not reading.may_have_names or _gain_over(reading, 1 / job.units) > _UNLIKE):
            return None
        return np.ones(len(job.units))
    if leaves_no_doubt(reading):
        return None
    units = _widely_differing_units(job)
    if units is None and standard_units(job.sample) is None and not reading.plan.prior.prices.allows_misfit:
        units = standard_units(job.sample, _MILDLY)
        if units is not None and _gain_over(reading, job.units) < _UNLIKE:
            return None
    return units


def leaves_no_doubt(reading: Reading) -> bool:
    """Return whether a reading in the user's units is of a scan or of named shapes, and resolves every column."""
    is_geometric = reading.is_named or reading.plan.pattern.is_of_a_sensor
    is_plain = not reading.job.standardised and bool(reading.mixture.masses)
    return is_plain and is_geometric and reading.resolution > _RESOLVED


def may_differ_in_units(job: Job) -> bool:
    """Return whether the columns' spreads differ enough for a noise level for each to be considered at all."""
    if job.standardised:
        return not job.noise
    return _may_rescale(job) and standard_units(job.sample, _MILDLY) is not None


def _may_rescale(job: Job) -> bool:
    """Return whether the units are open. The user's noise or shapes settle them, and so does noise seen to be even."""
    return not (job.noise or job.rules.shapes or job.chart.thickness or job.finite) and len(job.sample) >= _FEWEST


def _widely_differing_units(job: Job) -> Floats | None:
    """Return the columns' spreads if they differ widely, unless the narrow ones are mere noise, as on a table top."""
    units = standard_units(job.sample) if _may_rescale(job) else None
    if units is None or len(units) > _FEW_COLUMNS:
        return units
    spreads = column_spreads(job.sample)
    points = job.sample[:, spreads > 0] / units[spreads > 0]
    narrow = np.flatnonzero(units[spreads > 0] < np.sqrt(units.min() * units.max())).tolist()
    return units if any(is_dependent(points, column) for column in narrow) else None


def is_dependent(points: Floats, column: int) -> bool:
    """Return whether shuffling one column moves the points apart, which raises the estimate of their entropy."""
    points = points[:_COMPARED]
    shuffled, own = points.copy(), np.arange(len(points))
    shuffled[:, column] = np.roll(points[:, column], 1)
    before, after = (np.log(nearest(each, each, 3, own).squares + 1e-300).mean() for each in (points, shuffled))
    return bool(points.shape[1] * (after - before) / 2 > _DEPENDENT)


def _gain_over(reading: Reading, levels: Floats) -> float:
    """Return the nats a row that a free noise level for each column saves, against levels in these proportions."""
    chart, largest = reading.job.chart, sorted(reading.mixture.components, key=len, reverse=True)[:6]
    noisy = [component for component in largest if not component.exact]
    gains = [len(c) * gain_over_levels(chart.system(c.system), chart.outward(c.member_points), levels) for c in noisy]
    return sum(gains) / max(sum(map(len, largest)), 1)
