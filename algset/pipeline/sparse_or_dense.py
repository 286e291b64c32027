"""Run the search for sparse equations, the search for dense ones, or both, and keep the better reading."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..data.column_noise import read_rounding
from ..data.spreads import are_magnitudes, column_spreads
from ..fitting.column_levels import column_levels
from ..polynomials.monomials import monomial_count
from ..search import Budget
from .geometry_signs import DENSITY_ROWS, is_round, looks_like_geometry
from .job import Job
from .laws import MANY_COLUMNS, OUTLIERS, LawReading, law_reading
from .readings import Reading

Dense = TypeVar("Dense")

# The dense search goes first only while its equations have at most so many monomials, since it is slow beyond that.
_MOST_MONOMIALS = 800
# A dense reading makes the search for laws needless only if it explains this share of the rows.
_EXPLAINED = 0.6
# Beside laws, dense equations are sought up to the default degree, or less where that has over so many monomials.
_USUAL_DEGREE, _MONOMIALS_BESIDE_LAWS = 4, 220
# The density along a set may be misjudged by this many nats for each row.
_MARGIN = 0.4
# So many dense sets, each with one value of a law's column, are slices of that law.
_FEWEST_SLICES = 4
# Noise spreads over about this many of its standard deviations.
_RANGE_OF_NOISE = 5
# A dense set is exact if its noise is within this factor of the least that counts.
_EXACT = 10


def sparse_or_dense(
    job: Job,
    search: Callable[[Job], Dense],
    read: Callable[[Dense], Reading],
    most: int | None,
    rng: np.random.Generator,
    budget: Budget,
) -> LawReading | Dense:
    """Return the laws that a job's rows obey, or what the dense ``search`` finds if that describes them better.

    ``read`` turns the search's answer into a reading, and ``most`` bounds the number of components. Whichever search is
    likelier to settle the matter runs first, and the other is skipped if it does.
    """
    is_geometry = _may_be_geometry(job)
    is_affordable = monomial_count(len(job.units), job.rules.degree) <= _MOST_MONOMIALS
    dense = search(job) if is_geometry and is_affordable else None
    if dense is not None and _is_plain_geometry(read(dense)):
        return dense
    laws = law_reading(job, rng, budget, most)
    # On geometry, a short equation may be only one of a set's generators.
    if laws and laws.is_decisive and dense is None and not (is_geometry and laws.is_geometric):
        return laws
    if dense is None:
        dense = search(_beside_laws(job, laws))
    return laws if laws and _laws_are_preferred(laws, read(dense)) else dense


def _may_be_geometry(job: Job) -> bool:
    """Return whether the rows look like coordinates, and the user has said nothing about their noise or terms."""
    points = job.sample[:DENSITY_ROWS] * job.units
    points = points[:, np.ptp(points, axis=0) > 0]
    is_open = job.declared is None and job.terms is None
    return is_open and 1 < points.shape[1] <= MANY_COLUMNS and looks_like_geometry(points)


def _is_plain_geometry(reading: Reading) -> bool:
    """Return whether the reading has several sets or several equations, and leaves white noise of one level.

    A lone hypersurface is not enough, since it may be a dense approximation of a short law.
    """
    components = reading.mixture.components
    if sum(map(len, components)) < _EXPLAINED * len(reading.mixture.cloud):
        return False
    if (len(components) == 1 and len(reading.kinds[0][1]) == 1) or _takes_a_column_for_noise(reading):
        return False
    noisy = (component for component in components if not component.exact)
    return all(c.white and column_levels(c.system, c.member_points) is None for c in noisy)


def _takes_a_column_for_noise(reading: Reading) -> bool:
    """Test whether the sets are as thick as the whole range of a magnitude, such as a row number beside larger sums."""
    sample, components = reading.job.sample, reading.mixture.components
    noise = min((component.noise for component in components), default=0) * reading.job.chart.size
    return bool((are_magnitudes(sample) & (column_spreads(sample) < _RANGE_OF_NOISE * noise)).any())


def _beside_laws(job: Job, laws: LawReading | None) -> Job:
    """Return the job for the dense search. Where laws explain a table, that needs no high degree, which is slow."""
    if laws is None or laws.needs_dense_form:
        return job
    if (laws.is_geometric or len(job.units) <= 3) and not laws.is_complete:
        return job
    affordable = [d for d in range(_USUAL_DEGREE + 1) if monomial_count(len(job.units), d) <= _MONOMIALS_BESIDE_LAWS]
    # The default degree is always searched, so that laws change no call but those that would be slow.
    degree = job.rules.degree if job.rules.degree <= _USUAL_DEGREE else max(*affordable, 2)
    return replace(job, rules=replace(job.rules, degree=degree))


def _laws_are_preferred(laws: LawReading, dense: Reading) -> bool:
    """Decide between the two readings. The shorter description wins, if it is shorter by more than it can be misjudged.

    A closer contest goes to the dense reading where the rows are geometry with names or generators to give, or where
    the laws only approximate them. Otherwise it goes to the laws, which have fewer terms.
    """
    wanted = laws.job.wanted
    if wanted is not None and (len(laws.components) == wanted) != (len(dense.kinds) == wanted):
        return len(laws.components) == wanted
    if _slices_the_laws(dense, laws) or _follows_the_rounding(dense, laws):
        return True
    if laws.is_complete and laws.is_short and _takes_a_column_for_noise(dense):
        return True
    # The steps of a sensor lie on exact planes in general position, which the dense search has learnt to ignore.
    if dense.plan.pattern.is_of_a_sensor and not laws.is_short:
        return False
    same = dense.kinds == sorted(component.system.kind for component in laws.components)
    if laws.needs_dense_form and (same or _describes_the_same_rows(dense, laws)):
        return False
    floor = dense.mixture.cloud.rules.floor * dense.job.chart.size
    saving = dense.cost() - laws.cost(dense.job.units, floor)
    # On geometry, a short equation of a higher degree may be the dense one times a column.
    is_higher = laws.is_geometric and max(own.system.degree for own in laws.components) > dense.degree
    if laws.is_decisive and not is_higher:
        return saving > -_MARGIN
    alike = [kind[0] for kind in dense.kinds] == [component.system.dimension for component in laws.components]
    if not laws.is_short and not (alike and len(dense.kinds) == 1):
        return saving > _MARGIN
    if laws.is_approximate or (laws.is_geometric and not same):
        return saving > _MARGIN
    return saving > -_MARGIN


def _slices_the_laws(dense: Reading, laws: LawReading) -> bool:
    """Test whether the dense sets only cut laws that hold nearly everywhere at the popular values of a column.

    Such slices are exact in that column, and so would always be the shorter description.
    """
    polynomials = [law.polynomial for law in laws.laws]
    if laws.is_approximate or laws.mixture.shares[-1] > OUTLIERS or any(map(is_round, polynomials)):
        return False
    columns = np.unique(np.concatenate([polynomial.columns for polynomial in polynomials]))
    dimension = min(component.system.dimension for component in laws.components)
    smaller = [c for c in dense.mixture.components if 0 < c.system.dimension < dimension]
    if len(smaller) < _FEWEST_SLICES:
        return False
    low, high = np.stack([np.quantile(dense.job.sample[c.members][:, columns], [0.2, 0.8], axis=0) for c in smaller], 1)
    return any(len(set(lows[lows == highs])) >= _FEWEST_SLICES for lows, highs in zip(low.T, high.T, strict=True))


def _follows_the_rounding(dense: Reading, laws: LawReading) -> bool:
    """Test whether exact sets of a higher degree only hold the few values that rounding leaves in a law's residuals.

    Three rounded shares add up to 99.9, 100 or 100.1, and so lie exactly on a product of three planes.
    """
    is_higher = dense.degree > max(law.polynomial.degree for law in laws.laws)
    if not (is_higher and laws.is_complete and all(component.exact for component in dense.mixture.components)):
        return False
    steps = read_rounding(laws.points[:DENSITY_ROWS]).step
    return all(steps[law.polynomial.columns].all() for law in laws.laws)


def _describes_the_same_rows(dense: Reading, laws: LawReading) -> bool:
    """Test whether dense sets of the laws' dimensions hold as many rows, and hold them exactly if a law does.

    The laws may then be a few of the generators of those sets, whose zeros have further components.
    """
    components, cloud = dense.mixture.components, dense.mixture.cloud
    if {kind[0] for kind in dense.kinds} != {component.system.dimension for component in laws.components}:
        return False
    explained = sum(map(len, components)) / len(cloud) if components else 1.0
    exact = any(law.is_exact for law in laws.laws)
    loose = any(component.noise > _EXACT * cloud.rules.floor for component in components)
    return explained > float(laws.mixture.shares[:-1].sum()) - OUTLIERS and not (exact and loose)
