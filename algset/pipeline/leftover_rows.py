"""Search the rows that the components of a sample leave over, where a set too rare for the sample may be."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..data.sampling import pooled
from ..fitting.noise import gate
from ..mixture.component import build_component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats, Mask
from ..search import Budget, State
from ..search.counting import reach_count
from .findings import Findings, FoundSet, parts_of
from .job import DRAWN
from .plans import Plan
from .readings import Reading

# Another search costs as much as the first, so it must see its rows this many times as densely as the last one did.
_DENSER = 8
# Sets that misfit leave mostly the clutter of small things, which is slow to search, so then this factor applies.
_DENSER_WITH_MISFIT = 32
# A part is scarce if its kind was chosen on fewer points than this, and it has twice as many. It is searched again.
_SCARCE = 200
# A new component with this share of its points in the tails of the known ones is made of those tails.
_IN_TAILS = 2 / 3


@dataclass(frozen=True, eq=False, kw_only=True)
class LeftoverPlan(Plan):
    """A search of the outliers of ``earlier`` findings, and of the rows of their parts that are not ``kept``.

    The cloud is the ``points`` in the chart. They were drawn at this ``rate``, and ``were_outliers`` marks the
    outliers. ``most`` is the number of components that the user's count still has room for.
    """

    earlier: Findings
    kept: list[FoundSet]
    points: Floats
    were_outliers: Mask
    rate: float
    most: int | None

    is_of_the_sample: ClassVar[bool] = False

    def findings(self, mixture: Mixture) -> Findings:
        """Return the kept parts together with the new ones."""
        if self.most is not None and len(mixture.masses) > self.most:
            reach_count(State(mixture, self.prior, np.random.default_rng(self.job.seed), Budget()), self.most)
        cloud, earlier = mixture.cloud, self.earlier
        tails = self.were_outliers & _in_tails(self.kept, mixture)
        new = [component for component in mixture.components if tails[component.members].mean() < _IN_TAILS]
        if not new and len(self.kept) == len(earlier.parts):
            return earlier
        mixture = Mixture(cloud, new)
        share = 1 - sum(part.share for part in self.kept)
        clutter = earlier.clutter / earlier.clutter.sum() * share * mixture.clutter.sum() / len(cloud)
        return replace(earlier, parts=self.kept + parts_of(mixture, self.points, share), clutter=clutter, strata=())


def leftover_rows(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer a search of the outliers and of the parts with few sampled points, if their own sample is far denser."""
    job, plan, findings = best.job, best.plan, best.on_all_rows
    if not findings.strata:
        return None
    denser = _DENSER_WITH_MISFIT if plan.prior.prices.allows_misfit else _DENSER
    least_rate = denser * (plan.rate if isinstance(plan, LeftoverPlan) else job.drawn.rate)
    scarce = _scarce_parts(findings, DRAWN / least_rate)
    strata = findings.strata
    pool = pooled([strata[index] for index in (*scarce, -1)], DRAWN)
    held = job.holds(pool.points / job.units)
    points, keys = pool.points[held] / job.units, pool.keys[held]
    kept = [part for index, part in enumerate(findings.parts) if index not in scarce]
    most = None if job.wanted is None else job.wanted - len(kept)
    if pool.rate < least_rate or len(points) < 2 * job.inside.shape[1] + 2 or (most is not None and most <= 0):
        return None
    cloud = findings.pattern.dithered(replace(plan.cloud, points=job.chart.inward(points), undithered=None), rng)
    models = {index: findings.parts[index].model for index in scarce}
    members = {index: np.flatnonzero(np.isin(keys, strata[index].keys)) for index in scarce}
    start = (build_component(cloud, model, members[index]) for index, model in models.items() if model)
    return LeftoverPlan(
        job,
        cloud,
        plan.prior,
        findings.pattern,
        start=tuple(filter(None, start)),
        earlier=findings,
        kept=kept,
        points=points,
        were_outliers=np.isin(keys, strata[-1].keys),
        rate=pool.rate,
        most=most,
    )


def _scarce_parts(findings: Findings, room: float) -> list[int]:
    """Return the indices of the parts that had few points, as far as they and the background fit in so many rows."""
    strata = findings.strata
    scarce = [i for i, part in enumerate(findings.parts) if part.seen < min(_SCARCE, strata[i].population / 2)]
    scarce.sort(key=lambda index: strata[index].population)
    sizes = strata[-1].population + np.cumsum([strata[index].population for index in scarce])
    return scarce[: np.searchsorted(sizes, room)]


def _in_tails(known: list[FoundSet], mixture: Mixture) -> Mask:
    """Return a mask of the points within two gates of a known set, plus a gate of their own component.

    A gate is the distance that holds 99.7% of a set's noise.
    """
    points = mixture.cloud.points
    margins = np.array([*(gate(c.system.codimension) * c.noise for c in mixture.components), 0])[mixture.labels]
    near = np.zeros(len(points), bool)
    for density in (part.density for part in known):
        reach = 2 * gate(max(density.codimension, 1)) * density.scale
        near |= density.system.descend(points).distances < reach + margins
    return near
