"""Carry the components of a sample to all the rows.

One pass hands every row to a component or to the background, at random by its posterior, and keeps a sample of each: a
stratum. Under a true model those are samples of the components and of the background themselves, with no tails cut off.
"""

from dataclasses import replace

import numpy as np

from ..data.sampling import Draw, stratify
from ..data.sources import ArraySource
from ..fitting.neighbours import LANDMARKS, spread
from ..fitting.noise import fit_student
from .all_rows import refit_to_all
from .findings import Findings, FoundSet
from .job import DRAWN, KEPT, Job

# A stratum has at most this many rows, with which a set of 40 parameters is off by 2% of the noise.
_REFITTED = 100_000
# All the strata together hold about this many numbers at most.
_MOST_NUMBERS = 2**22


def stratified(job: Job, findings: Findings) -> Findings:
    """Return the findings with the shares that all the rows give, and a stratum for each part and for the background.

    They are returned as they are if the search saw every row, or if they have their strata already.
    """
    if job.drawn.rate == 1 or not findings.parts or findings.strata or findings.deconvolved:
        return findings
    shares = np.r_[[part.share for part in findings.parts], findings.clutter.sum()]
    most = int(np.clip(_MOST_NUMBERS // (len(shares) * len(job.units)), DRAWN, _REFITTED))
    rates = np.minimum(most / (shares * job.drawn.population), 1).tolist()
    strata = stratify(job.source, findings.posterior(job).labels, rates, most, job.seed)
    sizes = np.array([stratum.population + 1 for stratum in strata])
    parts = [replace(part, share=size / sizes.sum()) for part, size in zip(findings.parts, sizes, strict=False)]
    clutter = findings.clutter / shares[-1] * sizes[-1] / sizes.sum()
    strays = strata[-1].points[:KEPT] / job.units
    return replace(findings, parts=parts, clutter=clutter, strays=strays, strata=tuple(strata))


def refitted_to_strata(job: Job, findings: Findings, floor: float) -> Findings:
    """Return the findings with each part refitted to its stratum. ``floor`` is the least noise that counts."""
    if not findings.strata:
        return findings
    parts = [_refitted(job, part, own, floor) for part, own in zip(findings.parts, findings.strata, strict=False)]
    return replace(findings, parts=parts)


def _refitted(job: Job, part: FoundSet, stratum: Draw, floor: float) -> FoundSet:
    """Return the part with the set, the noise and the landmarks that its own sample gives."""
    density = part.density
    points = stratum.points[:KEPT] / job.units
    points = points[job.holds(points)]
    if len(points) <= len(part.points) / 2 or not density.codimension:
        return part
    source = ArraySource(stratum.points, job.source.columns)
    inside = job.chart.inward(points)
    system, moved = refit_to_all(density.system, inside, source, len(stratum.points), job.chart, job.units)
    feet, distances, _ = system.descend(inside)
    # Rows that rounding has put on one step would give a scale of zero.
    least = max(floor, density.scale / 3)
    scale, tails = fit_student(distances, np.ones(len(distances)), density.codimension, least)
    feet = feet[distances < density.cutoff]
    density = replace(density, system=system, scale=scale, tails=tails, landmarks=feet[spread(len(feet), LANDMARKS)])
    return replace(part, density=density, points=points, moved=moved)
