"""Search without the columns that play no part, such as a row number, and then let every set run along them.

Such a column spreads the points of each set over one more dimension, where they are too sparse to show it.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..data.spreads import column_spreads, standard_units
from ..fitting.families import Flats, General, Model
from ..mixture.cloud import Cloud
from ..mixture.component import build_component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Mask
from ..polynomials.system import Frame, System
from ..search import GENERAL
from .plans import Plan, plan_for
from .readings import Reading
from .units import RIVAL_ROWS, is_dependent, leaves_no_doubt, may_differ_in_units

# In more columns than this, neighbours cannot show whether one column depends on the others.
_MOST_COLUMNS = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class ProjectionPlan(Plan):
    """A search of the ``related`` columns alone. ``whole`` is the plan for the same rows with all their columns."""

    whole: Plan
    related: Mask

    is_of_the_sample: ClassVar[bool] = False

    def outcome(self, mixture: Mixture) -> tuple[Plan, Mixture]:
        """Return the plan for all the columns, with the cylinder over each set that was found."""
        cloud = self.whole.cloud
        cylinders = (build_component(cloud, self._cylinder(c.model), c.members) for c in mixture.components)
        return self.whole, Mixture(cloud, filter(None, cylinders))

    def _cylinder(self, model: Model) -> Model:
        """Return the set that has the same equations in all the columns."""
        system, related, others = model.system, self.related, self.whole.cloud.points[:, ~self.related]
        own, identity = system.frame, np.eye(len(related))
        origin = np.empty(len(related))
        origin[related], origin[~related] = own.origin, others.mean(axis=0)
        axes = np.hstack([identity[:, related] @ own.axes, identity[:, ~related]])
        frame = Frame(origin, axes, np.r_[own.scales, others.std(axis=0)])
        if not system.rank:
            return Flats().model(frame)._replace(parameters=model.parameters)
        coefficients = system.monomials.substitution(np.eye(own.span, frame.span + 1, 1)) @ system.coefficients
        return Model(
            System(frame, coefficients, system.degrees, system.rank), General(system.degrees[0]), model.parameters
        )


def without_unrelated_columns(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer a search without the wide columns that depend on no other, if at least two columns are left."""
    job, rules = best.job, best.job.rules
    has_hints = rules.dimension is not None or rules.frame is not None or job.declared is not None
    if has_hints or not best.plan.is_of_the_sample or not 2 < len(job.units) <= _MOST_COLUMNS:
        return None
    if not may_differ_in_units(job) or leaves_no_doubt(best):
        return None
    points = job.sample[:RIVAL_ROWS] * job.units
    spreads = column_spreads(points)
    if not spreads.all():
        return None
    related = np.array([is_dependent(points / spreads, column) for column in range(len(spreads))])
    if np.count_nonzero(related) < 2 or related.all() or spreads[~related].min() < spreads[related].min():
        return None
    # The related columns keep their proportions if they can, so that a circle stays one.
    units = 2.0 ** np.rint(np.log2(spreads / spreads[related].max()))
    if standard_units(points[:, related]) is None:
        units[related] = 1
    job = job.shortened(RIVAL_ROWS).in_units(units)
    if job.inside.shape[1] < len(units):
        return None
    whole = replace(plan_for(job, GENERAL, False, best.plan.wanted, rng), competes=True)
    cloud = Cloud.of(np.ascontiguousarray(whole.cloud.points[:, related]), whole.cloud.rules, may_skew=True)
    return ProjectionPlan(job, cloud, wanted=whole.wanted, whole=whole, related=related)
