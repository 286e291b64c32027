"""What the searches have found so far, in a form that no longer refers to the clouds that they worked on."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..data.sampling import Draw
from ..fitting.families import Model
from ..mixture.background import Background
from ..mixture.density import Density
from ..mixture.evidence import evidence
from ..mixture.objective import Mixture
from ..mixture.posterior import Posterior
from ..polynomials.arrays import Floats
from ..scans.patterns import SamplingPattern
from .job import Job


@dataclass(frozen=True, eq=False)
class FoundSet:
    """A component that a search has found. It is also called a *part* of the findings.

    ``density`` is in the chart. ``share`` is its share of the distinct rows, and ``points`` is a sample of its rows in
    the units of ``Job.sample``. ``evidence`` is the nats by which the cost would rise without it. ``seen`` is the
    number of points on which its kind was chosen. ``moved``, if given, is the points in the chart to which its named
    shape is to be fitted (see ``all_rows.Refit``).
    """

    density: Density
    share: float
    points: Floats
    evidence: float
    seen: int
    model: Model | None = None
    moved: Floats | None = None


def parts_of(mixture: Mixture, points: Floats, share: float = 1.0) -> list[FoundSet]:
    """Return the components of a mixture that win more points than any flat of their dimension could pass through.

    ``points`` are the rows of the mixture's cloud before they were put in the chart. They stand for this ``share`` of
    all the rows.
    """
    labels, total = mixture.labels, len(points)
    samples = [points[labels == index] for index in range(len(mixture.components))]
    return [
        FoundSet(c.density(), share * mass / total, sample, evidence(mixture, c), len(sample), c.model)
        for (c, mass), sample in zip(mixture.masses.items(), samples, strict=True)
        if len(sample) > c.system.dimension + 1
    ]


@dataclass(frozen=True, eq=False)
class Findings:
    """The components that have been found (``parts``), and the background in the chart.

    ``clutter`` has the share of the rows for each density of the background, and ``strays`` is a sample of the
    outliers. ``pattern`` is the rounding that the rows have. After a pass over all the rows, ``strata`` has a sample of
    the rows of each part and, last, of the background's.
    """

    parts: list[FoundSet]
    background: Background
    clutter: Floats
    strays: Floats
    deconvolved: bool = False
    pattern: SamplingPattern = field(default_factory=SamplingPattern)
    strata: tuple[Draw, ...] = ()

    @classmethod
    def of(cls, job: Job, mixture: Mixture) -> "Findings":
        """Return the findings of a search of the job's sample that ended with this mixture."""
        parts = parts_of(mixture, job.sample)
        background = mixture.cloud.background
        nats = job.hull_evidence() if not parts and not job.finite else 0.0
        if nats > 0:
            # Points with no structure inside their affine hull are that flat.
            flat = FoundSet(job.hull(), 1 - 1 / len(job.sample), job.sample, nats, len(job.sample))
            # The density along a flat is the more underestimated, the more dimensions it has.
            clutter = 1e-9 * 0.1 ** min(job.inside.shape[1], 80)
            return cls([flat], background, np.full(len(background), clutter), job.sample[:0])
        return cls(parts, background, mixture.clutter / len(job.sample), job.sample[mixture.unexplained])

    def off_steps(self, job: Job, rng: np.random.Generator) -> "Findings":
        """Return the findings with each part dithered that lies mostly on one step of rounding, and so seems exact."""
        parts = []
        for part in self.parts:
            inside = job.chart.inward(part.points)
            if any(steps.is_mostly_level(inside) for steps in self.pattern.steps):
                part = replace(part, points=job.chart.outward(self.pattern.blurred(inside, rng)), moved=None)
            parts.append(part)
        return replace(self, parts=parts)

    def posterior(self, job: Job) -> Posterior:
        """Return the model that labels rows as the user gave them."""
        densities = tuple(job.chart.density(part.density) for part in self.parts)
        shares = np.r_[[part.share for part in self.parts], self.clutter]
        return Posterior(densities, job.chart.background(self.background), shares, job.units)
