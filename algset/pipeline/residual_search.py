"""Carry a decomposition beyond its sample: look again among the rows that it leaves, and refit each component.

One pass hands every row to a component or to the background, at random by its posterior, and keeps a sample of each.
Under a true model those are samples of the components and of the background themselves, with no tails cut off.
"""

from dataclasses import replace

import numpy as np

from ..data.sampling import Draw, pooled, stratify
from ..data.sources import ArraySource
from ..fitting.neighbours import LANDMARKS, spread
from ..fitting.noise import fit_student, gate
from ..mixture.cloud import Cloud
from ..mixture.component import build_component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats, Mask
from .all_rows import refit_to_all
from .findings import Findings, Part, parts_of
from .job import DRAWN, KEPT, Job
from .searching import Searcher

# With this many rows a set of 40 parameters is off by 2% of the noise. All the samples together hold that many numbers.
_REFITTED, _MOST_NUMBERS = 100_000, 2**22
_SEARCHES = 4
# Another search costs as much as the first, so it must see its rows this many times as densely as the last one did.
# What a rough scan leaves is mostly the clutter of small things, which are slow to search.
_DENSER, _DENSER_IF_ROUGH = 8, 32
# A kind that was chosen on fewer points than this is reconsidered, when there are twice as many to be had.
_SCARCE = 200
# A new component with this share of its points in the tails of the known ones is made of those tails.
_ECHO = 2 / 3


def extend_to_all_rows(job: Job, cloud: Cloud, findings: Findings, searcher: Searcher | None) -> Findings:
    """The findings on a cloud that is only a sample, made good for all the rows."""
    findings, strata = _resampled(job, findings)
    rate, denser = job.drawn.rate, _DENSER_IF_ROUGH if cloud.rules.roughness else _DENSER
    for _ in range(_SEARCHES):
        doubtful = _doubtful(findings, strata, DRAWN / (denser * rate))
        pool = pooled([strata[index] for index in (*doubtful, -1)], DRAWN)
        if searcher is None or pool.rate < denser * rate:
            break
        if (more := _searched_again(job, cloud, findings, strata, doubtful, pool, searcher)) is None:
            break
        (findings, strata), rate = _resampled(job, more), pool.rate
    parts = [_refitted(job, cloud, part, stratum) for part, stratum in zip(findings.parts, strata, strict=False)]
    return replace(findings, parts=parts)


def _resampled(job: Job, findings: Findings) -> tuple[Findings, list[Draw]]:
    """The findings with the shares that all the rows give, and a sample of each part and, last, of the background."""
    shares = np.r_[[part.share for part in findings.parts], findings.clutter.sum()]
    most = int(np.clip(_MOST_NUMBERS // (len(shares) * len(job.units)), DRAWN, _REFITTED))
    rates = np.minimum(most / (shares * job.drawn.population), 1).tolist()
    strata = stratify(job.source, findings.posterior(job).labels, rates, most, job.seed)
    sizes = np.array([stratum.population + 1 for stratum in strata])
    parts = [replace(part, share=size / sizes.sum()) for part, size in zip(findings.parts, sizes, strict=False)]
    clutter = findings.clutter / shares[-1] * sizes[-1] / sizes.sum()
    return Findings(parts, findings.background, clutter, strata[-1].points[:KEPT] / job.units), strata


def _doubtful(findings: Findings, strata: list[Draw], room: float) -> list[int]:
    """The scarce parts, smallest first, as far as they and the background have no more rows than there is room for."""
    scarce = [i for i, part in enumerate(findings.parts) if part.seen < min(_SCARCE, strata[i].population / 2)]
    scarce.sort(key=lambda index: strata[index].population)
    sizes = strata[-1].population + np.cumsum([strata[index].population for index in scarce])
    return scarce[: np.searchsorted(sizes, room)]


def _searched_again(
    job: Job, cloud: Cloud, findings: Findings, strata: list[Draw], doubtful: list[int], pool: Draw, searcher: Searcher
) -> Findings | None:
    """The findings after a search of the background and the doubtful parts; None if that changes nothing."""
    held = job.holds(pool.points / job.units)
    points, keys = pool.points[held] / job.units, pool.keys[held]
    if len(points) < 2 * cloud.points.shape[1] + 2 or cloud.points.shape[1] < 2:
        return None
    cloud = searcher.blurred(replace(cloud, points=job.chart.inward(points)))
    kept = [part for index, part in enumerate(findings.parts) if index not in doubtful]
    members = {index: np.flatnonzero(np.isin(keys, strata[index].keys)) for index in doubtful}
    start = (build_component(cloud, model, rows) for i, rows in members.items() if (model := findings.parts[i].model))
    mixture = searcher.again(Mixture(cloud, tuple(component for component in start if component)), len(kept))

    echoes = np.isin(keys, strata[-1].keys) & _in_tails(cloud.points, kept, mixture)
    real = [component for component in mixture.components if echoes[component.members].mean() < _ECHO]
    if not real and not doubtful:
        return None
    mixture, share = Mixture(cloud, tuple(real)), 1 - sum(part.share for part in kept)
    clutter = findings.clutter / findings.clutter.sum() * share * mixture.clutter.sum() / len(cloud)
    return replace(findings, parts=kept + parts_of(mixture, points, share), clutter=clutter)


def _in_tails(points: Floats, known: list[Part], mixture: Mixture) -> Mask:
    """Whether each point is within two gates of a known set, give or take a gate of the component that it is in."""
    margins = np.array([*(gate(c.system.codimension) * c.noise for c in mixture.components), 0])[mixture.labels]
    near = np.zeros(len(points), bool)
    for density in (part.density for part in known):
        reach = 2 * gate(max(density.codimension, 1)) * density.scale
        near |= density.system.descend(points).distances < reach + margins
    return near


def _refitted(job: Job, cloud: Cloud, part: Part, stratum: Draw) -> Part:
    """The part with the set, the noise and the landmarks that its own sample gives."""
    density, points = part.density, stratum.points[:KEPT] / job.units
    points = points[job.holds(points)]
    if len(points) <= len(part.points) / 2 or not density.codimension:
        return part
    source, inside = ArraySource(stratum.points, job.source.columns), job.chart.inward(points)
    system, moved = refit_to_all(density.system, inside, source, len(stratum.points), job.chart, job.units)
    feet, distances, _ = system.descend(inside)
    # Rows on a sensor's step would give a scale of zero.
    least = max(cloud.rules.floor, density.scale / 3)
    scale, tails = fit_student(distances, np.ones(len(distances)), density.codimension, least)
    feet = feet[distances < density.cutoff]
    density = replace(density, system=system, scale=scale, tails=tails, landmarks=feet[spread(len(feet), LANDMARKS)])
    return replace(part, density=density, points=points, moved=moved)
