"""The reading of the rows by sparse equations, and its contest with the reading by dense ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, log

import numpy as np

from ..data.column_noise import read_rounding
from ..data.spreads import standard_units
from ..fitting.description import WIDTH
from ..fitting.neighbours import density_neighbours, log_density_along, nearest
from ..laws.law import LawComponent, LawMixture
from ..laws.mixture import find_laws, may_have_law
from ..polynomials.arrays import Floats
from ..polynomials.sparse import SparsePolynomial
from ..search import Budget
from .job import Job
from .piles import in_piles
from .readings import Reading

# Wider tables are left to the dense search, which finds their affine hull first.
_MOST_COLUMNS = 24
# Columns whose spreads are within this ratio may be the coordinates of one space.
_MODERATE = 50
# A reading is complete if it leaves at most this share of the rows: in a table, and in what may be a scan.
_OUTLIERS, _GEOMETRIC_OUTLIERS = 0.1, 0.01
# The columns that no law gives count as independent if they share less information than this, in nats for each row.
_INDEPENDENT = 0.5
# The density along a set may be misjudged by this many nats for each row.
_MARGIN = 0.4
# Beside laws, dense equations are sought up to the default degree, or less where that has over so many monomials.
_USUAL_DEGREE, _MOST_MONOMIALS = 4, 220
# Densities are estimated on this many rows.
_ROWS = 600
# A column whose spread is below this share of the others' may hold nothing but their noise.
_THIN = 0.2
# Columns whose spreads differ by more than this are quantities in units of their own, whatever their signs.
_VAST = 1e4
# So many dense sets, each with one value of a law's column, are slices of that law.
_FEWEST_SLICES = 4
# A column that is rounded to this share of its standard deviation was read off an instrument, and is no coordinate.
_COARSE_STEP = 0.003
# Rows that look like geometry get this share of the search's effort, and less if they surround the origin.
_SPATIAL_EFFORT, _CENTRED_EFFORT = 0.3, 0.1
# A column surrounds the origin if this share of its cells lie on either side.
_EITHER_SIDE = 0.1
# A dense set is exact if its noise is within this factor of the least that counts.
_EXACT = 10


@dataclass(frozen=True, eq=False)
class LawReading:
    """The laws that a job's sampled ``points``, in the user's units, obey. They are ``spatial`` as in ``find_laws``."""

    job: Job
    points: Floats
    mixture: LawMixture
    spatial: bool

    @property
    def components(self) -> tuple[LawComponent, ...]:
        return self.mixture.components

    @cached_property
    def labels(self) -> np.ndarray:
        """The component of each sampled point, or the number of components for an outlier."""
        return self.mixture.memberships.argmax(axis=1)

    @cached_property
    def is_geometric(self) -> bool:
        """Whether nothing in the noise speaks against coordinates of one space, in which shapes have names."""
        laws = [law for component in self.components for law in component.laws]
        isotropic = all(component.isotropic for component in self.components)
        # A round shape keeps its name under the noise of a sensor, and beside columns that hold nothing but noise.
        if any(_is_round(law.polynomial) for law in laws) and (
            isotropic or np.ptp(self.points, axis=0).astype(bool).sum() <= 3
        ):
            return True
        return self.spatial and (isotropic or all(law.is_exact and not law.noise.step.any() for law in laws))

    @cached_property
    def needs_dense_form(self) -> bool:
        """Whether the sets may have names, or further generators, which only the dense search gives."""
        laws = [law for component in self.components for law in component.laws]
        return self.is_geometric and (self.has_several_equations or any(_may_be_named(law.polynomial) for law in laws))

    @property
    def has_several_equations(self) -> bool:
        return any(len(component.laws) > 1 for component in self.components)

    @property
    def is_approximate(self) -> bool:
        return any(component.approximate for component in self.components)

    @property
    def is_short(self) -> bool:
        """Whether the equations have few terms for their columns. Longer ones may be dense sets or their products."""
        spare = 1 if len(self.components) == 1 else 0
        polynomials = [law.polynomial for component in self.components for law in component.laws]
        return all(len(own) <= max(len(own.columns), 2) + spare * (len(own.columns) - 1) for own in polynomials)

    @cached_property
    def is_complete(self) -> bool:
        """Whether the laws leave nothing to explain: no misfit, few rows, and no tie among other coordinates."""
        outliers = 1 - np.count_nonzero(self.labels < len(self.components)) / len(self.labels)
        if self.is_approximate or outliers > (_GEOMETRIC_OUTLIERS if self.is_geometric else _OUTLIERS):
            return False
        # Measured quantities are nearly always correlated, and a dense equation for that would blur the laws.
        if not self.is_geometric and not _surrounds_origin(self.points):
            return True
        for index, component in enumerate(self.components):
            inputs = np.delete(self.points[self.labels == index], [law.output for law in component.laws], axis=1)
            if _shared_information(inputs[:_ROWS]) > _INDEPENDENT:
                return False
        return True

    @property
    def _leaves_a_thin_column(self) -> bool:
        """Whether points in space hardly vary in a column that no law has. They may be a curve in a flat across it."""
        spreads = self.points.std(axis=0)
        used = np.concatenate([law.polynomial.columns for component in self.components for law in component.laws])
        unused = np.delete(spreads, used)
        return len(spreads) <= 3 and bool(((unused > 0) & (unused < _THIN * spreads[used].min())).any())

    @property
    def is_decisive(self) -> bool:
        """Whether the dense search could add nothing, so that it need not run."""
        has_piles = self.is_geometric and len(self.points) < len(self.job.drawn.points)
        counted = self.job.wanted in (None, len(self.components))
        if self._leaves_a_thin_column:
            return False
        return counted and not has_piles and self.is_short and not self.needs_dense_form and self.is_complete

    def cost(self, units: Floats, floor: float) -> float:
        """Return the nats that describe a row, measured as for a dense reading in these ``units``.

        The density along each set is that of the nearest neighbours there, and no noise counts as below the ``floor``.
        So the two costs differ by what the readings claim, and not by how densities are estimated.
        """
        scaled, total = self.points / units, self.mixture.price
        for index, share in enumerate(self.mixture.shares):
            own = self.labels == index
            if index == len(self.components) or own.sum() < 4:
                logs = -np.log(np.ptp(scaled, axis=0) + floor).sum()
            else:
                component, rows = self.components[index], self.points[own][:_ROWS]
                ceiling = -component.system.rank * log(WIDTH * floor)
                across = np.minimum(_log_density_across(component, rows, units), ceiling)
                logs = np.mean(across + _log_density_along(rows / units, component.system.dimension))
            total -= own.sum() * (logs + log(max(share, 1e-300)))
        return float(total / len(scaled) + np.log(units).sum())


def law_reading(job: Job, rng: np.random.Generator, budget: Budget, most: int | None) -> LawReading | None:
    """Search the job's sample for at most so many components of sparse equations. Return None if there are none.

    The generator is left as it was, so that the dense search does not depend on what was tried here.
    """
    columns = len(job.units)
    if job.terms is not None or job.rules.shapes or job.finite or not 1 < columns <= _MOST_COLUMNS:
        return None
    points = job.drawn.points[~in_piles(job.drawn.points / job.units, job.piles)]
    points = points[np.abs(points).max(axis=1) < 1e120]
    if not len(points):
        return None
    spatial, own_rng, effort = standard_units(points / job.units, _MODERATE) is None, rng.spawn(1)[0], 1.0
    varying = points[:, np.ptp(points, axis=0) > 0]
    if varying.shape[1] < 2:
        return None
    centred, narrow = _surrounds_origin(varying), varying.shape[1] <= 3
    if (narrow and (spatial or centred)) or (centred and _is_thinner_than_hypersurface(varying)):
        if not may_have_law(varying, job.rules.degree, own_rng):
            return None
        effort = _CENTRED_EFFORT if centred else _SPATIAL_EFFORT
    mixture = find_laws(
        points,
        job.rules.degree,
        own_rng,
        noise=job.declared.columns if job.declared else None,
        dimension=job.rules.dimension,
        n_components=most,
        effort=effort,
        spatial=spatial,
        budget=budget,
    )
    dimensions = {component.system.dimension for component in mixture.components}
    if not dimensions or (job.rules.dimension is not None and dimensions != {job.rules.dimension}):
        return None
    reading = LawReading(job, points, mixture, spatial)
    return None if spatial and narrow and reading.is_approximate else reading


def looks_like_geometry(job: Job) -> bool:
    """Return whether the rows may be coordinates, and not measured quantities.

    That is so if they surround the origin on comparable scales, or if they fill no hypersurface in more than three
    columns that have many digits and like spreads.
    """
    points = job.sample[:_ROWS] * job.units
    points = points[:, np.ptp(points, axis=0) > 0]
    if not 1 < points.shape[1] <= _MOST_COLUMNS or job.declared is not None or job.terms is not None:
        return False
    if _surrounds_origin(points):
        return standard_units(points, _VAST) is None
    if points.shape[1] <= 3:
        return False
    is_rounded = (read_rounding(points).step > _COARSE_STEP * points.std(axis=0)).any()
    return not is_rounded and standard_units(points, _MODERATE) is None and _is_thinner_than_hypersurface(points)


def beside_laws(job: Job, laws: LawReading | None) -> Job:
    """Return the job for the dense search. Where laws explain a table, that needs no high degree, which is slow."""
    if laws is None or laws.needs_dense_form:
        return job
    if (laws.is_geometric or len(job.units) <= 3) and not laws.is_complete:
        return job
    affordable = [
        degree for degree in range(_USUAL_DEGREE + 1) if comb(len(job.units) + degree, degree) <= _MOST_MONOMIALS
    ]
    # The default degree is always searched, so that laws change no call but those that would be slow.
    degree = job.rules.degree if job.rules.degree <= _USUAL_DEGREE else max(*affordable, 2)
    return replace(job, rules=replace(job.rules, degree=degree))


def laws_are_preferred(laws: LawReading, dense: Reading) -> bool:
    """Decide between the two readings. The shorter description wins, if it is shorter by more than it can be misjudged.

    A closer contest goes to the dense reading where the rows are geometry with names or generators to give, or where
    the laws only approximate them. Otherwise it goes to the laws, which have fewer terms.
    """
    wanted = laws.job.wanted
    if wanted is not None and (len(laws.components) == wanted) != (len(dense.kinds) == wanted):
        return len(laws.components) == wanted
    if _slices_the_laws(dense, laws):
        return True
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
    polynomials = [law.polynomial for component in laws.components for law in component.laws]
    if laws.is_approximate or laws.mixture.shares[-1] > _OUTLIERS or any(map(_is_round, polynomials)):
        return False
    columns = np.unique(np.concatenate([polynomial.columns for polynomial in polynomials]))
    dimension = min(component.system.dimension for component in laws.components)
    smaller = [c for c in dense.mixture.components if 0 < c.system.dimension < dimension]
    if len(smaller) < _FEWEST_SLICES:
        return False
    low, high = np.stack([np.quantile(dense.job.sample[c.members][:, columns], [0.2, 0.8], axis=0) for c in smaller], 1)
    return any(len(set(lows[lows == highs])) >= _FEWEST_SLICES for lows, highs in zip(low.T, high.T, strict=True))


def _describes_the_same_rows(dense: Reading, laws: LawReading) -> bool:
    """Test whether dense sets of the laws' dimensions hold as many rows, and hold them exactly if a law does.

    The laws may then be a few of the generators of those sets, whose zeros have further components.
    """
    components, cloud = dense.mixture.components, dense.mixture.cloud
    if {kind[0] for kind in dense.kinds} != {component.system.dimension for component in laws.components}:
        return False
    explained = sum(map(len, components)) / len(cloud) if components else 1.0
    exact = any(law.is_exact for component in laws.components for law in component.laws)
    loose = any(component.noise > _EXACT * cloud.rules.floor for component in components)
    return explained > float(laws.mixture.shares[:-1].sum()) - _OUTLIERS and not (exact and loose)


def _surrounds_origin(points: Floats) -> bool:
    """Test whether most columns take both signs, as coordinates do and measured quantities seldom do."""
    both = np.minimum(np.mean(points < 0, axis=0), np.mean(points > 0, axis=0)) > _EITHER_SIDE
    return bool(both.mean() >= 0.5)


def _is_thinner_than_hypersurface(points: Floats) -> bool:
    """Test whether the columns stay tied whichever one is left out, so that no single equation describes the rows."""
    rows = points[: _ROWS // 2]
    return all(_shared_information(np.delete(rows, column, axis=1)) > _INDEPENDENT for column in range(rows.shape[1]))


def _is_round(polynomial: SparsePolynomial) -> bool:
    """Test whether a polynomial has the constant and the pure powers of an ellipse, an ellipsoid or a torus."""
    highest = polynomial.exponents.max(axis=1)
    shaped = np.count_nonzero(highest == polynomial.degree) > 1 and len(polynomial) >= 1.5 * polynomial.degree
    return bool(polynomial.degree in (2, 4) and len(polynomial.columns) <= 3 and shaped and not highest.all())


def _may_be_named(polynomial: SparsePolynomial) -> bool:
    """Test whether a polynomial may be a flat, a conic or quadric surface, a torus, or a sphere in many columns."""
    if _is_round(polynomial) or (polynomial.exponents.shape[1] <= 3 and polynomial.degree <= 2):
        return True
    return polynomial.degree <= 2 and bool((np.count_nonzero(polynomial.exponents, axis=1) < 2).all())


def _shared_information(points: Floats) -> float:
    """Estimate the nats for each row by which some columns are denser than if each were shuffled, from their ranks."""
    if points.shape[1] < 2 or len(points) < 20:
        return 0.0
    rng = np.random.default_rng(0)
    places = np.column_stack([np.lexsort([rng.random(len(points)), column]).argsort() for column in points.T])
    ranks = places + rng.random(points.shape)
    real, shuffled = (_log_density_along(own, points.shape[1]) for own in (ranks, rng.permuted(ranks, axis=0)))
    return float(np.mean(real - shuffled))


def _log_density_along(points: Floats, dimension: int) -> Floats:
    squares = nearest(points, points, density_neighbours(len(points)), np.arange(len(points))).squares
    return log_density_along(squares, len(points), dimension, False)


def _log_density_across(component: LawComponent, points: Floats, units: Floats) -> Floats:
    """Return the log density of each point's offset from a set, per unit of volume normal to it."""
    outputs = [law.output for law in component.laws]
    logs = sum(law.log_density(points, np.full(len(points), 1e-300)) + law.sheets for law in component.laws)
    jacobians = np.stack([law.polynomial.scaled_terms(points)[1] * units for law in component.laws], axis=1)
    with np.errstate(all="ignore"):
        jacobians = np.nan_to_num(jacobians / np.abs(jacobians).max(axis=2, keepdims=True))
        normal = np.linalg.slogdet(jacobians @ jacobians.transpose(0, 2, 1))[1] / 2
        logs = logs + np.log(units[outputs]).sum() + normal - np.linalg.slogdet(jacobians[:, :, outputs])[1]
    return np.where(np.isfinite(logs), logs, np.median(logs[np.isfinite(logs)]))
