"""The last pass over the rows, in which each named shape is measured on all the rows that it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..fitting.shapes.survey import Survey, Totals
from ..polynomials.arrays import Floats, Integers
from ..results.fitted_set import FittedSet
from ..results.landmarks import private_generator
from .job import Draft, Job


@dataclass(frozen=True, eq=False)
class Surveys:
    """The surveys of the named sets, by label. A survey adds up, block by block, what the rows say of one shape."""

    surveys: dict[int, Survey]

    @classmethod
    def of(cls, drafts: Sequence[Draft], distinct: Sequence[float]) -> "Surveys":
        """Return a survey for each draft that has a named shape.

        ``distinct`` is about how many distinct rows each set has, or zero if it is not to be refitted to them.
        """
        pairs = enumerate(zip(drafts, distinct, strict=True))
        return cls({label: Survey(draft.estimate, rows) for label, (draft, rows) in pairs if draft.estimate})

    def of_block(self, block: Floats, labels: Integers) -> dict[int, Totals]:
        """Return each survey's totals over the rows of a block that have its label."""
        return {label: survey.totals(block[labels == label]) for label, survey in self.surveys.items()}

    def merged(self, first: dict[int, Totals], second: dict[int, Totals]) -> dict[int, Totals]:
        """Return the totals of two blocks together."""
        return {label: totals.merged(second[label]) for label, totals in first.items()}

    def finished(self, label: int, fitted: FittedSet, totals: dict[int, Totals]) -> FittedSet:
        """Return a set with the shape that the totals of all its rows give. A set without a survey is unchanged."""
        if label not in self.surveys:
            return fitted
        survey, density = self.surveys[label], fitted._density
        system, shape = survey.finished(totals[label], private_generator(fitted._points))
        if system is not survey.estimate.system:
            density = replace(density, system=system, landmarks=system.descend(density.landmarks, tolerance=1e-8).feet)
        return replace(fitted, shape=shape, _density=density)


def measure_all(job: Job, draft: Draft, repeats: bool = False) -> FittedSet:
    """Return a draft's set, measured on all the rows. With ``repeats``, a row counts as often as it occurs."""
    if draft.estimate is None:
        return draft.fitted
    surveys = Surveys.of([draft], [job.drawn.eligible if repeats else job.drawn.population])
    totals = job.source.fold(
        lambda block: surveys.of_block(block, np.where(job.chart.holds(block), 0, -1)), surveys.merged
    )
    return surveys.finished(0, draft.fitted, totals)
