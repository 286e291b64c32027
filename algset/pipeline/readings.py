"""A reading is one search's account of the rows. One function decides which of two readings is kept."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from ..data.spreads import column_spreads, standard_units
from ..fitting.description import WIDTH
from ..mixture.objective import Mixture
from ..mixture.prices import GENERAL_PRICES
from .findings import Findings
from .job import Job
from .plans import Plan
from .strata import stratified

# The nats a point by which the density along a set may be misjudged, when the set is stretched.
_MARGIN = 0.4
# Stretched across, a rough surface can be cut into pieces that save up to about this much, and are no structure.
_MISFIT_MARGIN = 1.5
# A reading counts as named if well-determined named shapes hold this share of the points that it explains.
_NAMED_SHARE = 0.8
# Exact sets always cost less when standardised, which says nothing if each spread is this many times their noise.
_RESOLVED = 1e4
# Up to this ratio of spreads, sets that both readings find keep the user's units, and so their names.
_MODERATE = 50


@dataclass(frozen=True, eq=False)
class Reading:
    """A plan, and the mixture that its search has ended with."""

    plan: Plan
    mixture: Mixture

    @property
    def job(self) -> Job:
        return self.plan.job

    @cached_property
    def findings(self) -> Findings:
        """The components, with their shares and samples of their rows as the search saw them."""
        return self.plan.findings(self.mixture)

    @cached_property
    def on_all_rows(self) -> Findings:
        """The same with the shares and the samples that a pass over all the rows gives, if the search saw only some."""
        return stratified(self.job, self.findings)

    def cost(self) -> float:
        """Return the nats that describe a row in the user's units, under the prices of the general prior."""
        job, chart, cloud = self.job, self.job.chart, self.mixture.cloud
        mixture = self.mixture
        if cloud.prices is not GENERAL_PRICES:
            mixture = Mixture(cloud.priced(GENERAL_PRICES), mixture.components)
        # The mixture's cost is that of a Poisson process in the chart, which leaves out what is thinner than its floor.
        jacobian = len(job.units) * log(chart.size) + np.log(job.units).sum()
        left_out = (len(job.units) - chart.axes.shape[1]) * log(WIDTH * (chart.thickness or chart.floor))
        return float(mixture.cost / len(cloud) + log(len(cloud)) - 1 + left_out + jacobian)

    @cached_property
    def kinds(self) -> list[tuple[int, tuple[int, ...]]]:
        """The dimension and the degrees of each set. With no components, the one set is the rows' affine hull."""
        systems = [component.system for component in self.mixture.components] or [self.job.hull().system]
        return sorted(self.job.chart.system(system).kind for system in systems)

    @property
    def degree(self) -> int:
        """The highest degree of any equation."""
        return max((component.system.degree for component in self.mixture.components), default=0)

    @property
    def resolution(self) -> float:
        """The spread of the narrowest column over the noise of the noisiest set."""
        noise = max((component.noise for component in self.mixture.components), default=self.job.chart.floor)
        spreads = column_spreads(self.job.sample)
        return float(spreads[spreads > 0].min(initial=np.inf) / (noise * self.job.chart.size))

    @property
    def may_have_names(self) -> bool:
        """Whether any set has at most one curved equation, as all named shapes do."""
        return any(sum(degree > 1 for degree in degrees) < 2 for _, degrees in self.kinds)

    @property
    def is_named(self) -> bool:
        """Whether nearly all that it explains is on named shapes that the points determine well."""
        components, allows_misfit = self.mixture.components, self.plan.prior.prices.allows_misfit
        named = [c for c in components if c.is_sure or (allows_misfit and c.model.family.is_named and c.close)]
        return sum(map(len, named)) > _NAMED_SHARE * sum(map(len, components))


def preferred(best: Reading | None, new: Reading) -> Reading:
    """Return the reading to keep, of the best so far and a new one.

    Where they compete, the shorter description wins. Between a reading with one noise level for all columns and one
    with a level for each, a small difference decides nothing, since the density along a set is estimated in each one's
    units.
    """
    if best is None or not new.plan.competes:
        return new
    if best.job.standardised == new.job.standardised:
        # A product of sets costs no more than its factors, so a close contest goes to the lower degree.
        slack = _MARGIN / 4 * np.sign(best.degree - new.degree) if best.mixture.masses and new.mixture.masses else 0
        return new if new.cost() < best.cost() + slack else best
    plain, scaled = (new, best) if best.job.standardised else (best, new)
    return scaled if scaled.cost() < plain.cost() - _margin(plain, scaled) else plain


def _margin(plain: Reading, scaled: Reading) -> float:
    """Return the nats a row that a noise level for each column must save against one level for all."""
    if plain.kinds == scaled.kinds:
        keeps_names = plain.resolution > _RESOLVED and plain.may_have_names
        return np.inf if keeps_names or standard_units(plain.job.sample, _MODERATE) is None else _MARGIN
    if plain.is_named and plain.plan.prior.prices.allows_misfit:
        return _MISFIT_MARGIN
    if not scaled.mixture.masses:
        return _MARGIN
    if not plain.is_named:
        # Sets that are stretched far look parallel everywhere, so their product passes for one set and costs no more.
        return -_MARGIN
    # Further components can make up for much of what the wrong units cost.
    return _MARGIN / 4 if len(scaled.kinds) < len(plain.kinds) else _MARGIN
