"""The reading of the rows by sparse equations, and what it leaves for the dense search to find."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..data.spreads import are_magnitudes
from ..fitting.description import WIDTH
from ..laws.law import Law, LawComponent, LawMixture
from ..laws.mixture import find_laws, may_have_law, related_columns
from ..polynomials.arrays import Floats, Mask
from ..search import Budget
from .geometry_signs import (
    DENSITY_ROWS,
    are_readings,
    are_tied,
    has_round_values,
    have_like_spreads,
    is_product_of_magnitudes,
    is_round,
    is_thinner_than_hypersurface,
    log_densities,
    may_be_named,
    surrounds_origin,
)
from .job import Job
from .piles import in_piles

# A table with more columns than the first number is searched only if few of them are related, and up to the second.
# Others are left to the dense search, which finds their affine hull first.
MANY_COLUMNS, _MOST_COLUMNS = 24, 100
# That many related columns are few.
_FEW_RELATED = 12
# A reading is complete if it leaves at most this share of the rows: in a table, and in what may be a scan.
OUTLIERS, _GEOMETRIC_OUTLIERS = 0.1, 0.01
# A column whose spread is below this share of the others' may hold nothing but their noise.
_THIN = 0.2
# Points in space may come with this many further columns, such as a colour.
_FEW_UNRELATED = 3
# Rows that look like geometry get this share of the search's effort, and less if they surround the origin.
_SPATIAL_EFFORT, _CENTRED_EFFORT = 0.3, 0.1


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
    def laws(self) -> list[Law]:
        """The laws of all the components."""
        return [law for component in self.components for law in component.laws]

    @cached_property
    def labels(self) -> np.ndarray:
        """The component of each sampled point, or the number of components for an outlier."""
        return self.mixture.memberships.argmax(axis=1)

    @cached_property
    def is_geometric(self) -> bool:
        """Whether nothing speaks against coordinates of one space, in which shapes have names."""
        if self._has_many_unrelated_columns:
            return False
        isotropic = all(component.isotropic for component in self.components)
        is_narrow = np.count_nonzero(np.ptp(self.points, axis=0)) <= 3
        # A round shape keeps its name under the noise of a sensor, and beside columns that hold nothing but noise.
        if any(is_round(law.polynomial) for law in self.laws) and (isotropic or is_narrow):
            return True
        if all(law.is_exact and not law.noise.step.any() for law in self.laws):
            return self.spatial and not self._holds_on_round_values
        varying = self.points[:DENSITY_ROWS, np.ptp(self.points, axis=0) > 0]
        return self.spatial and isotropic and (surrounds_origin(varying) or not are_readings(varying))

    @cached_property
    def _unused(self) -> Mask:
        """Which columns vary, and appear in no law."""
        used = np.any([law.polynomial.exponents.any(axis=0) for law in self.laws], axis=0)
        return ~used & (np.ptp(self.points, axis=0) > 0)

    @property
    def _has_many_unrelated_columns(self) -> bool:
        """Whether the laws leave out several columns that are no mere noise about zero, as only those of a table do."""
        return int(np.count_nonzero(self._unused & are_magnitudes(self.points))) > _FEW_UNRELATED

    @property
    def _holds_on_round_values(self) -> bool:
        """Whether nearly all rows obey one curved or slanted law, and people have chosen the cells of its column."""
        columns = self.laws[0].polynomial.columns
        is_whole = len(self.laws) == 1 and len(columns) > 1 and self.mixture.shares[-1] < OUTLIERS
        return is_whole and any(map(has_round_values, self.points.T[columns]))

    @cached_property
    def needs_dense_form(self) -> bool:
        """Whether the sets may have names, or further generators, which only the dense search gives.

        A product of magnitudes is a cone or a saddle too. But under noise, that name would cost it its few terms.
        """
        has_names = any(
            may_be_named(law.polynomial) and (law.is_exact or not is_product_of_magnitudes(law.polynomial, self.points))
            for law in self.laws
        )
        return self.is_geometric and (self.has_several_equations or has_names)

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
        # A flat among many unrelated columns is no dense set in general position.
        polynomials = [
            law.polynomial for law in self.laws if law.polynomial.degree > 1 or not self._has_many_unrelated_columns
        ]
        return all(len(own) <= max(len(own.columns), 2) + spare * (len(own.columns) - 1) for own in polynomials)

    @cached_property
    def is_complete(self) -> bool:
        """Whether the laws leave nothing to explain: no misfit, few rows, and no tie among other coordinates."""
        outliers = 1 - np.count_nonzero(self.labels < len(self.components)) / len(self.labels)
        if self.is_approximate or outliers > (_GEOMETRIC_OUTLIERS if self.is_geometric else OUTLIERS):
            return False
        # Measured quantities are nearly always correlated, and a dense equation for that would blur the laws.
        if not self.is_geometric and not surrounds_origin(self.points):
            return True
        for index, component in enumerate(self.components):
            inputs = np.delete(self.points[self.labels == index], [law.output for law in component.laws], axis=1)
            if are_tied(inputs[:DENSITY_ROWS]):
                return False
        return True

    @property
    def _leaves_a_thin_column(self) -> bool:
        """Whether points in space hardly vary in a column that no law has. They may be a curve in a flat across it."""
        spreads = self.points.std(axis=0)
        used = np.concatenate([law.polynomial.columns for law in self.laws])
        is_thin = self._unused & ~are_magnitudes(self.points) & (spreads < _THIN * spreads[used].min())
        return len(spreads) <= 3 and bool(is_thin.any())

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
                component, rows = self.components[index], self.points[own][:DENSITY_ROWS]
                ceiling = -component.system.rank * log(WIDTH * floor)
                across = np.minimum(_log_density_across(component, rows, units), ceiling)
                logs = np.mean(across) + self._log_density_along(rows, units, component.system.dimension)
            total -= own.sum() * (logs + log(max(share, 1e-300)))
        return float(total / len(scaled) + np.log(units).sum())

    def _log_density_along(self, rows: Floats, units: Floats, dimension: int) -> float:
        """Return the mean log density along a set. Neighbours misjudge it in many columns, if those are independent."""
        whole, unused = float(log_densities(rows / units, dimension).mean()), self._unused
        if not self._has_many_unrelated_columns or dimension <= unused.sum():
            return whole
        apart = (self.mixture.background.of_cells(rows) + np.log(units))[:, unused].sum(axis=1)
        return max(whole, float(np.mean(apart + log_densities((rows / units)[:, ~unused], dimension - unused.sum()))))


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
    spatial, own_rng, effort = have_like_spreads(points / job.units), rng.spawn(1)[0], 1.0
    varying = points[:, np.ptp(points, axis=0) > 0]
    if varying.shape[1] < 2:
        return None
    centred, narrow = surrounds_origin(varying), varying.shape[1] <= 3
    if columns > MANY_COLUMNS:
        if not 0 < related_columns(varying, own_rng).sum() <= _FEW_RELATED:
            return None
    elif (narrow and (spatial or centred)) or (centred and is_thinner_than_hypersurface(varying)):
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
