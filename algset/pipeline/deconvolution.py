"""Undo known noise that is too heavy for any fit by distances, given enough points in two or three dimensions.

Such noise fills a tube in, and the set nearest to the points is then not the one that they came from. The density
before the noise is estimated by EM on a grid (Richardson 1972; Lucy 1974), and the search runs on a sample of that.
"""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..data.sampling import draw
from ..fitting.noise import TAILS
from ..mixture.cloud import Cloud
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from .findings import Findings, parts_of
from .plans import Plan
from .readings import Reading

_FEWEST_ROWS, _MOST_ROWS, _SEARCHED = 30_000, 500_000, 2500
# Noise is heavy above this share of the cloud's width.
_HEAVY = 0.09
_CELLS_PER_NOISE, _MOST_CELLS = 3, 1_500_000
# Over-relaxed steps of EM. They leave about a third of the noise; more would only sharpen the sample's own speckle.
_STEPS, _RELAXATION = 160, 1.8
# A right set leaves less than this share of the noise.
_LEFT = 0.4


@dataclass(frozen=True, eq=False, kw_only=True)
class DeconvolutionPlan(Plan):
    """A search of a sample of the density before the noise. ``plain`` is the plan for the points as they are."""

    plain: Plan

    is_of_the_sample: ClassVar[bool] = False

    def findings(self, mixture: Mixture) -> Findings:
        """Return the sets with the given noise again, each with the rows of the sample that it wins."""
        job, cloud = self.job, mixture.cloud
        parts = [
            # Named shapes are measured on the sharp points, too.
            replace(part, density=replace(part.density, scale=job.rules.floor, tails=TAILS[-1]), moved=part.points)
            for part in parts_of(mixture, cloud.points)
        ]
        findings = Findings(parts, cloud.background, mixture.clutter / len(cloud), job.sample[:0], deconvolved=True)
        labels = findings.posterior(job).labels(job.sample * job.units)
        parts = [replace(part, points=job.sample[labels == index]) for index, part in enumerate(parts)]
        return replace(findings, parts=[part for part in parts if len(part.points)], strays=job.sample[labels < 0])


def deconvolution_plan(plain: Plan, rng: np.random.Generator) -> Plan | None:
    """Return the plan that undoes the noise first, or None if that is not needed or not possible."""
    job, cloud, noise = plain.job, plain.cloud, plain.job.rules.floor
    is_heavy = job.rules.noise_is_known and noise > _HEAVY * cloud.background.frame.scales[0]
    if not is_heavy or cloud.points.shape[1] not in (2, 3) or job.drawn.population < _FEWEST_ROWS:
        return None
    rows = job.chart.inward(draw(job.source, _MOST_ROWS, job.seed).points / job.units)
    points = _sharp_sample(rows, noise, rng)
    if points is None:
        return None
    rules = replace(job.rules, floor=noise / (2 * _CELLS_PER_NOISE), noise_is_known=False)
    return DeconvolutionPlan(job, Cloud(points, rules, cloud.background), plain.prior, wanted=plain.wanted, plain=plain)


def another_attempt(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer the same search again if it has gone astray, as it often does in the heavy noise that is left."""
    if not isinstance(best.plan, DeconvolutionPlan):
        return None
    components = best.mixture.components
    is_sharp = all(component.noise < _LEFT * best.job.rules.floor for component in components)
    return None if components and is_sharp else replace(best.plan, competes=True)


def without_deconvolution(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer a search of the points as they are, if undoing the noise has shown no set."""
    return best.plan.plain if isinstance(best.plan, DeconvolutionPlan) and not best.findings.parts else None


def _sharp_sample(points: Floats, noise: float, rng: np.random.Generator) -> Floats | None:
    """A sample of the density before the noise; None if the grid would be too large."""
    step, (low, high) = noise / _CELLS_PER_NOISE, np.quantile(points, [1e-4, 1 - 1e-4], axis=0)
    shape = ((high - low) // step).astype(int) + 1
    if np.prod(shape, dtype=float) > _MOST_CELLS:
        return None
    counts = np.histogramdd(points, shape, list(zip(low, low + step * shape, strict=True)))[0]
    # Counting in cells, and drawing from them, each add a twelfth of a cell's square to the variance.
    variance = _CELLS_PER_NOISE**2 - 1 / 6
    kernels = [np.exp(-(np.subtract.outer(cells, cells) ** 2) / (2 * variance)) for cells in map(np.arange, shape)]
    kernels = [np.where(kernel < 1e-7, 0, kernel / np.sqrt(2 * np.pi * variance)) for kernel in kernels]

    def blurred(grid: Floats) -> Floats:
        for kernel in kernels:
            grid = np.tensordot(grid, kernel, (0, 0))
        return grid

    density = blurred(counts)
    for _ in range(_STEPS):
        density = np.maximum(density * blurred(counts / (blurred(density) + 1e-9)) ** _RELAXATION, 1e-12)
    cells = np.unravel_index(rng.choice(density.size, _SEARCHED, p=density.ravel() / density.sum()), density.shape)
    return low + step * (np.column_stack(cells) + rng.random((_SEARCHED, len(shape))))
