"""Components of dimension zero: the piles (many rows at one place) that lie on no other component."""

from dataclasses import replace
from math import log

import numpy as np

from ..fitting.noise import gate, noise_level
from ..mixture.background import Background
from ..mixture.component import OVERHEAD
from ..mixture.density import USUAL_TAILS, Density
from ..polynomials.arrays import Floats
from ..polynomials.system import Frame, System
from .findings import Findings, FoundSet
from .job import KEPT, Job
from .piles import in_piles

# A pile lies on a set if half of it is within this many gates. A gate holds 99.7% of the set's noise.
_ON = 1.5
# Where all the rows are one pile, the background is this many times as wide as they are.
_WIDER = 10.0


def point_density(points: Floats, floor: float) -> Density:
    """Return the density of some points that differ from one place by noise alone, which is at least ``floor``."""
    columns, middle = points.shape[1], np.median(points, axis=0)
    distances = np.linalg.norm(points - middle, axis=1)
    noise = max(noise_level(distances, columns, columns), floor)
    centre = middle + (points - middle)[distances <= gate(columns, 1 - 1e-6) * noise].mean(axis=0)
    system = System.flat(Frame(centre, np.empty((columns, 0)), np.empty(0)))
    return Density(system, noise, USUAL_TAILS, centre[None], columns)


def with_points(job: Job, findings: Findings) -> Findings:
    """Return the findings with a further part for each tight pile that none of their sets passes through."""
    piles = [pile for pile in job.piles if pile.tight and job.allows_points and job.chart.holds(pile.centre[None])[0]]
    piles = [
        pile for pile in piles if not any(_passes_through(job, part.density, pile.points) for part in findings.parts)
    ]
    searched = max((len(job.sample) - len(job.piles)) / job.drawn.rate, 0.5)
    total, parts = searched + sum(pile.rows for pile in piles), []
    for pile in piles:
        points = np.resize(pile.points, (min(round(pile.rows), KEPT), len(pile.centre)))
        inside = job.chart.inward(points)
        density = point_density(inside, job.rules.floor)
        # Without the component its rows would be spread over a cloud of size one.
        gain = density(inside).mean() + inside.shape[1] * log(2) + log(pile.rows / total)
        evidence = (len(points) - 1) * float(gain) - log(total) - OVERHEAD
        parts.append(FoundSet(density, pile.rows / total, points, evidence, len(points)))
    if not parts:
        return findings
    kept = [replace(part, share=part.share * searched / total) for part in findings.parts]
    strays = findings.strays[~in_piles(findings.strays, piles)]
    if len(job.sample) == 1:
        # The background of one row has no width, and would outdo the point that the row stands for.
        wide = job.chart.inward(piles[0].centre + _WIDER * (piles[0].points - piles[0].centre))
        background = Background.around(wide, _WIDER * job.rules.floor)
        findings = replace(findings, background=background, clutter=np.full(len(background), 1 / len(background)))
    return replace(findings, parts=kept + parts, clutter=findings.clutter * searched / total, strays=strays)


def _passes_through(job: Job, density: Density, points: Floats) -> bool:
    """Return whether a component's set passes through the points of a pile."""
    distances = density.system.descend(job.chart.inward(points[:100])).distances
    return bool(np.median(distances) < _ON * gate(max(density.codimension, 1)) * density.scale)
