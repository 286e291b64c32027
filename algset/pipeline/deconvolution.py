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

# Deconvolution needs at least this many distinct rows.
_FEWEST_ROWS = 30_000
# At most this many rows are counted into the grid.
_MOST_ROWS = 500_000
# The search runs on this many points, drawn from the deconvolved density.
_SEARCHED = 2500
# Noise is heavy above this share of the cloud's width.
_HEAVY = 0.09
# The grid has this many cells to one noise level.
_CELLS_PER_NOISE = 3
# Deconvolution is not tried if the grid would have more cells than this.
_MOST_CELLS = 1_500_000
# This many steps of EM leave about a third of the noise. More would only sharpen the sample's own speckle.
_STEPS = 160
# The steps are over-relaxed: each correction is raised to this power.
_RELAXATION = 1.8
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
            # Named shapes are measured on the deconvolved points, too.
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
    points = _deconvolved_sample(rows, noise, rng)
    if points is None:
        return None
    rules = replace(job.rules, floor=noise / (2 * _CELLS_PER_NOISE), noise_is_known=False)
    return DeconvolutionPlan(job, Cloud(points, rules, cloud.background), plain.prior, wanted=plain.wanted, plain=plain)


def another_attempt(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer the same search again if it found no set or a loose one, as it often does in the noise that is left."""
    if not isinstance(best.plan, DeconvolutionPlan):
        return None
    components = best.mixture.components
    is_sharp = all(component.noise < _LEFT * best.job.rules.floor for component in components)
    return None if components and is_sharp else replace(best.plan, competes=True)


def without_deconvolution(best: Reading, rng: np.random.Generator) -> Plan | None:
    """Offer a search of the points as they are, if undoing the noise has shown no set."""
    return best.plan.plain if isinstance(best.plan, DeconvolutionPlan) and not best.findings.parts else None


def _deconvolved_sample(points: Floats, noise: float, rng: np.random.Generator) -> Floats | None:
    """Return a sample of the density that some points had before the noise; None if the grid would be too large."""
    step = noise / _CELLS_PER_NOISE
    low, high = np.quantile(points, [1e-4, 1 - 1e-4], axis=0)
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
