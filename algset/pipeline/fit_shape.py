"""``fit(shapes=...)``: one shape of the kinds that the user names."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ..fitting.shapes.fitting import fit_kind
from ..fitting.shapes.kinds import FLATS, KINDS
from ..fitting.spectrum import principal_frame
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet
from .job import DRAWN, Job
from .measuring import measure_all

# Fewer points than this say too little about their noise to undercut a level that the user gave.
_FEW = 20


def fit_shape(job: Job, robust: bool, rng: np.random.Generator) -> FittedSet:
    """The shape that describes the points most briefly, of those kinds that they can fix."""
    points, least = job.sample if robust else _with_repeats(job), job.chart.floor * job.chart.size
    floor = max(least, job.noise or 0) if len(points) < _FEW else least
    reasons = {kind: _unfixed(kind, job.sample, least) for kind in KINDS if kind in job.rules.shapes}
    fits = [fit_kind(kind, points, floor, robust, rng) for kind, reason in reasons.items() if not reason]
    if not fits:
        raise ValueError(next(iter(reasons.values())))
    fits.sort(key=lambda fit: fit.parameters)
    best = reduce(lambda leader, fit: fit if fit.beats(leader) else leader, fits)
    estimate, system, noise = best.estimate, best.estimate.system, best.noise
    density = Density.around(system, job.sample, max(noise, floor))
    draft = job.described(density, job.sample, job.drawn.eligible, None, estimate, noise)
    fitted = measure_all(job, draft)
    if len(job.sample) <= KINDS[estimate.kind].fewest and not job.noise:
        fitted = replace(fitted, shape=fitted.shape.with_unknown_errors())
    if best.ambiguous:
        note = f"A {estimate.kind} about another axis fits as well. Add points that tell the two apart."
        fitted = replace(fitted, notes=(*fitted.notes, note))
    return fitted


def _with_repeats(job: Job) -> Floats:
    """Least squares counts a row as often as it occurs. Of many rows, the last pass over them all does that."""
    if job.drawn.eligible == len(job.sample) or job.drawn.eligible > DRAWN:
        return job.sample
    return job.source.fold(lambda block: block[np.isfinite(block).all(axis=1)], lambda *both: np.vstack(both))


def _unfixed(kind: str, points: Floats, floor: float) -> str | None:
    """Why some distinct points fix no shape of a kind, if they do not."""
    if len(points) < KINDS[kind].fewest:
        return f"There is too little data: any {kind} needs {KINDS[kind].fewest} distinct points, not {len(points)}."
    span = int((principal_frame(points, np.full(len(points), 1 / len(points))).scales > floor).sum())
    if span < KINDS[kind].span:
        return f"The points lie on one {FLATS[span]}, so they fix no {kind}. Add points away from that {FLATS[span]}."
    return None
