"""Undo known noise that is too heavy for any fit by distances, given enough points in two or three dimensions.

Such noise fills a tube in, and the set nearest to the points is then not the one that they came from. The density
before the noise is estimated by EM on a grid (Richardson 1972; Lucy 1974), and the search runs on a sample of that.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..data.sampling import draw
from ..fitting.noise import TAILS
from ..mixture.cloud import Cloud
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from .findings import Findings, parts_of
from .job import Job

_FEWEST_ROWS, _MOST_ROWS, _SEARCHED = 30_000, 500_000, 2500
# Noise is heavy above this share of the cloud's width.
_HEAVY = 0.09
_CELLS_PER_NOISE, _MOST_CELLS = 3, 1_500_000
# Over-relaxed steps of EM. They leave about a third of the noise; more would only sharpen the sample's own speckle.
_STEPS, _RELAXATION = 160, 1.8
# A right set leaves less than this share of the noise. The search is made at most so many times.
_LEFT, _ATTEMPTS = 0.4, 4


def deconvolved(
    job: Job, cloud: Cloud, search: Callable[[Cloud], Mixture], rng: np.random.Generator
) -> Findings | None:
    """What a search finds once the noise is undone; None if that is not needed, not possible, or finds nothing."""
    noise, span = job.rules.floor, cloud.points.shape[1]
    heavy = job.rules.noise_is_known and noise > _HEAVY * cloud.background.frame.scales[0]
    if not heavy or span not in (2, 3) or job.drawn.population < _FEWEST_ROWS:
        return None
    rows = job.chart.inward(draw(job.source, _MOST_ROWS, job.seed).points / job.units)
    if (points := _sharp_sample(rows, noise, rng)) is None:
        return None
    rules = replace(job.rules, floor=noise / (2 * _CELLS_PER_NOISE), noise_is_known=False)
    mixture = _best_attempt(Cloud(points, rules, cloud.background), search, _LEFT * noise)
    parts = [
        # Named shapes are measured on the sharp points, too.
        replace(part, density=replace(part.density, scale=noise, tails=TAILS[-1]), moved=part.points)
        for part in parts_of(mixture, points)
    ]
    findings = Findings(parts, cloud.background, mixture.clutter / len(points), job.sample[:0])
    labels = findings.posterior(job).labels(job.sample * job.units)
    parts = [replace(part, points=job.sample[labels == index]) for index, part in enumerate(parts)]
    parts = [part for part in parts if len(part.points)]
    return replace(findings, parts=parts, strays=job.sample[labels < 0]) if parts else None


def _best_attempt(cloud: Cloud, search: Callable[[Cloud], Mixture], noise: float) -> Mixture:
    """The noise that is left is still heavy, so a search often goes astray. Its sets then leave more than that."""
    attempts = []
    for _ in range(_ATTEMPTS):
        attempts.append(found := search(cloud))
        if found.masses and all(component.noise < noise for component in found.masses):
            break
    return min(attempts, key=lambda attempt: Mixture(cloud, attempt.components).cost)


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
