"""``fit(shapes=...)``: one shape of the kinds that the user names."""

from dataclasses import replace

import numpy as np

from ..fitting.shapes.fitting import fit_kinds, unfixed
from ..fitting.shapes.kinds import KINDS
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet
from .job import DRAWN, Job
from .measuring import measure_all

# Fewer points than this say too little about their noise to undercut a level that the user gave.
_FEW = 20


def fit_shape(job: Job, robust: bool, rng: np.random.Generator) -> FittedSet:
    """Return the shape, of the kinds in the job's rules, that describes the points most briefly.

    Kinds that the points cannot determine are skipped. If none is left, or none fits, a ValueError says why.
    """
    points = job.sample if robust else _with_repeats(job)
    least = job.chart.floor * job.chart.size
    floor = max(least, job.noise or 0) if len(points) < _FEW else least
    reasons = {kind: unfixed(kind, job.sample, least) for kind in KINDS if kind in job.rules.shapes}
    if all(reasons.values()):
        raise ValueError(next(iter(reasons.values())))
    best = fit_kinds([kind for kind, reason in reasons.items() if not reason], points, floor, robust, rng)
    if best is None:
        raise ValueError(f"No {' or '.join(reasons)} fits the points: every attempt degenerates. Try other shapes.")
    estimate, system, noise = best.estimate, best.estimate.system, best.noise
    density = Density.around(system, job.sample, max(noise, floor))
    draft = job.described(density, job.sample, job.drawn.eligible, None, estimate, noise)
    fitted = measure_all(job, draft, repeats=not robust)
    if len(job.sample) <= KINDS[estimate.kind].fewest and not job.noise:
        fitted = replace(fitted, shape=fitted.shape.with_unknown_errors())
    return replace(fitted, notes=(*fitted.notes, best.note)) if best.note else fitted


def _with_repeats(job: Job) -> Floats:
    """Return the rows with their repeats, since least squares counts a row as often as it occurs.

    If the rows are many, the distinct sample is returned, and the last pass over all the rows counts the repeats.
    """
    if job.drawn.eligible == len(job.sample) or job.drawn.eligible > DRAWN:
        return job.sample
    return job.source.fold(lambda block: block[job.chart.holds(block)], lambda *both: np.vstack(both))
