"""What the searches have found so far, apart from the clouds that they worked on."""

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
    """A component: its density in the chart, its share of the distinct rows, and a sample of them like the job's.

    ``seen`` is the number of points on which its kind was chosen. ``moved`` is the sample of a ``Refit``.
    """

    density: Density
    share: float
    points: Floats
    evidence: float
    seen: int
    model: Model | None = None
    moved: Floats | None = None


def parts_of(mixture: Mixture, points: Floats, share: float = 1.0) -> list[FoundSet]:
    """The components that win more points than any flat of their dimension could pass through.

    The cloud is these points in the chart, and stands for a share of the rows.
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
    """The parts, and the background in the chart with its shares and a sample of its points.

    ``pattern`` is the rounding that the rows have. After a pass over all the rows, ``strata`` has a sample of those of
    each part and, last, of the background's.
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
        """The result of a search on the job's sample."""
        parts, background = parts_of(mixture, job.sample), mixture.cloud.background
        if not parts and not job.finite and (nats := job.hull_evidence()) > 0:
            # Points with no structure inside their affine hull are that flat.
            flat = FoundSet(job.hull(), 1 - 1 / len(job.sample), job.sample, nats, len(job.sample))
            # The density along a flat is the more underestimated, the more dimensions it has.
            clutter = 1e-9 * 0.1 ** min(job.inside.shape[1], 80)
            return cls([flat], background, np.full(len(background), clutter), job.sample[:0])
        return cls(parts, background, mixture.clutter / len(job.sample), job.sample[mixture.unexplained])

    def off_steps(self, job: Job, rng: np.random.Generator) -> "Findings":
        """Spread the points of a part that lies mostly on one step of the rounding, or it would seem exact."""
        parts = []
        for part in self.parts:
            inside = job.chart.inward(part.points)
            if any(steps.is_mostly_level(inside) for steps in self.pattern.steps):
                part = replace(part, points=job.chart.outward(self.pattern.blurred(inside, rng)), moved=None)
            parts.append(part)
        return replace(self, parts=parts)

    def posterior(self, job: Job) -> Posterior:
        densities = tuple(job.chart.density(part.density) for part in self.parts)
        shares = np.r_[[part.share for part in self.parts], self.clutter]
        return Posterior(densities, job.chart.background(self.background), shares, job.units)
