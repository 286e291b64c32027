"""Where exact algebra has the last word: on rows of integers or fractions, and on components with an exact form.

All of it is bounded by a count of steps, so that one seed gives one answer on any machine.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..data.spreads import standard_units
from ..data.validation import exact_sample
from ..fitting.families import Flats, General, Model
from ..fitting.neighbours import local_dimension, nearest
from ..fitting.noise import gate
from ..fitting.spectrum import principal_frame
from ..mixture.cloud import Cloud
from ..mixture.component import build_component
from ..mixture.density import Density
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count, monomials
from ..results.fitted_set import FittedSet
from .findings import Findings, Part
from .job import Job

if TYPE_CHECKING:
    from ..equations.varieties import Variety

_SOLVED_ROWS, _MOST_MONOMIALS = 1000, 500
# The equations of a union have the sum of its components' degrees. Those are sought while they have so few terms.
_MOST_FOR_UNIONS = 160
# About three seconds' worth for the rows, and half a second's for the exact forms of a result.
_STEPS_FOR_ROWS, _STEPS_FOR_FORMS = 30_000, 5_000
# Exact sets keep the user's units, and so their names, unless the columns' spreads differ by more than this.
_STRETCH = 1e3
# Points whose own dimension is below this share of their set's lie on smaller sets.
_FILLED = 0.6
# As a share of the cloud's size.
_LITTLE_NOISE, _FEW_COLUMNS = 3e-4, 10


def solved_rows(job: Job, split: bool) -> tuple[Job, Mixture] | None:
    """The set, or if ``split`` the components, that rows of integers or fractions satisfy exactly.

    It is None if there are none but flats, which floating point finds as well. The integers then count as rounded.
    """
    rules = job.rules
    if job.noise or rules.frame or rules.shapes or (rows := exact_sample(job.source, _SOLVED_ROWS)) is None:
        return None
    job = job.unpiled() if job.piles else job
    if (units := standard_units(job.sample, _STRETCH)) is not None:
        job = job.in_units(units)
    span, degree = job.inside.shape[1], 1
    while span > 1 and degree < rules.degree * (1 + split):
        most = _MOST_MONOMIALS if degree < rules.degree else _MOST_FOR_UNIONS
        if monomial_count(span, degree + 1) > min(most, len(job.sample) - 3):
            break
        degree += 1
    if degree < 2 or _are_rounded(job, degree) or not _has_equation(job.inside, degree):
        return None
    from ..equations.varieties import through_rows
    from ..exact.budget import BudgetExceeded, counting

    try:
        with counting(_STEPS_FOR_ROWS):
            varieties = through_rows(rows, degree, split)
    except BudgetExceeded:
        return None
    if not 1 < max((variety.degree for variety in varieties), default=0) <= rules.degree:
        return None
    cloud, components, covered = Cloud.of(job.inside, job.rules), [], np.zeros(len(job.inside), bool)
    for variety in varieties:
        model = _model(job, variety, np.array(variety.rows, float) / job.units)
        on = model.system.descend(job.inside).distances <= gate(model.system.codimension) * job.rules.floor
        component = build_component(cloud, model, np.flatnonzero(on))
        if component is None or (split and not _fill(job.sample[on], variety.dimension)):
            return None
        components.append(component)
        covered |= on
    if covered.mean() < 0.99 or any(rules.dimension not in (None, variety.dimension) for variety in varieties):
        return None
    return replace(job, exact=True), Mixture(cloud, components)


def _fill(points: Floats, dimension: int) -> bool:
    """Whether some points have about this dimension, once their columns are standardised."""
    points = points[:_SOLVED_ROWS] / (points.std(axis=0) + 1e-300) * (np.ptp(points, axis=0) > 0)
    own = local_dimension(nearest(points, points, 8, np.arange(len(points))).squares)
    return dimension < 2 or own > _FILLED * dimension


def _are_rounded(job: Job, degree: int) -> bool:
    """Whether equations would only say that columns take few values, or that the rows are adjacent pixels."""
    points = job.sample[:300] * job.units
    levels = np.array([len(np.unique(column)) for column in job.sample.T])
    if np.mean(levels[levels > 1] <= degree) > 0.5:
        return True
    if (points != np.rint(points)).any():
        return False
    every = job.sample * job.units
    neighbours = every[nearest(points, every, 2).indices[:, 1]]
    return bool(np.mean(np.abs(neighbours - points).max(axis=1) <= 1) > 0.5)


def _has_equation(points: Floats, degree: int) -> bool:
    """A quick test in floating point, which spares rounded measurements the exact work."""
    points = points[: 2 * monomial_count(points.shape[1], degree)]
    coordinates = principal_frame(points, np.full(len(points), 1 / len(points))).coordinates(points)
    values = monomials(points.shape[1], degree)(coordinates / np.abs(coordinates).max(axis=0))
    singular = np.linalg.svd(values, compute_uv=False)
    return bool(singular[-1] < 1e-9 * singular[0])


def _model(job: Job, variety: "Variety", points: Floats) -> Model:
    """The variety in the chart, in the frame of some of its points, which are like the sample's."""
    inside = job.chart.inward(points)
    frame = principal_frame(inside, np.full(len(inside), 1 / len(inside))).leading(variety.span)
    origin = job.chart.outward(frame.origin) * job.units
    axes = job.units[:, None] * job.chart.size * job.chart.axes @ (frame.axes * frame.scales)
    system = variety.system(frame, origin, axes)
    return General(system.degrees[0]).model(system) if system.rank else Flats().model(frame)


def reconciled(job: Job, findings: Findings, sets: Sequence[FittedSet]) -> Findings:
    """The findings with the real components of each exact form in place of a set that differs from them.

    Only sets of several equations are lifted, if they are clean or have little noise and few columns. With more noise
    they seldom have an exact form, and a hypersurface is already split by its factors.
    """
    most = max(1.01 * job.chart.floor, _LITTLE_NOISE * (len(job.units) <= _FEW_COLUMNS))
    suspects = [
        (part, fitted)
        for part, fitted in zip(findings.parts, sets, strict=True)
        if len(part.density.system.degrees) > 1 and part.density.scale <= most
    ]
    if job.exact or job.rules.frame or not suspects:
        return findings
    from ..equations.varieties import real_components
    from ..exact.budget import BudgetExceeded, counting

    pieces: dict[Part, list[Part]] = {}
    for part, fitted in suspects:
        try:
            with counting(_STEPS_FOR_FORMS // len(suspects)):
                exact = fitted.exact()
                varieties = real_components(exact) if exact else []
        except BudgetExceeded:
            continue
        differs = [variety.dimension for variety in varieties] not in ([], [fitted.dimension])
        if differs and (found := _pieces(job, part, varieties)):
            pieces[part] = found
    if not pieces:
        return findings
    return replace(findings, parts=[piece for part in findings.parts for piece in pieces.get(part, [part])])


def _pieces(job: Job, part: Part, varieties: Sequence["Variety"]) -> list[Part]:
    """A part for each variety that has points; none unless they have nearly all of them."""
    gaps = np.array([variety.residuals(part.points * job.units) for variety in varieties])
    owners, pieces = np.where(gaps.min(axis=0) < 1e-6 + 10 * part.density.scale, gaps.argmin(axis=0), -1), []
    for index, variety in enumerate(varieties):
        points = part.points[owners == index]
        if len(points) > variety.span + 1 and job.rules.dimension in (None, variety.dimension):
            model, share = _model(job, variety, points), len(points) / len(part.points)
            density = Density.around(model.system, job.chart.inward(points), part.density.scale)
            pieces.append(Part(density, share * part.share, points, share * part.evidence, len(points), model))
    return pieces if sum(piece.seen for piece in pieces) > 0.95 * len(part.points) else []
