"""Components that the search found, split by algebra where their exact form proves to be a union.

The work is bounded by a count of steps, so that one seed gives one answer on any machine.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..fitting.families import Flats, General, Model
from ..fitting.spectrum import principal_frame
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet
from .findings import Findings, FoundSet
from .job import Job

if TYPE_CHECKING:
    from ..exact import AlgebraicSet
    from ..vanishing.variety import Variety

# About half a second's worth of steps for all the exact forms of a result.
_STEPS = 5_000
# Noise is little below this share of the cloud's size, and columns are few up to this number.
_LITTLE_NOISE, _FEW_COLUMNS = 3e-4, 10
# The pieces of a component must hold this share of its points.
_NEARLY_ALL = 0.95


def reconciled(job: Job, findings: Findings, sets: Sequence[FittedSet]) -> Findings:
    """The findings with the real components of each exact form in place of a set that differs from them.

    Only sets of several equations are lifted, if they are clean or have little noise and few columns. With more noise
    they seldom have an exact form, and a hypersurface is already split by its factors.
    """
    most_noise = max(1.01 * job.chart.floor, _LITTLE_NOISE if len(job.units) <= _FEW_COLUMNS else 0)
    suspects = [
        (part, fitted)
        for part, fitted in zip(findings.parts, sets, strict=True)
        if len(part.density.system.degrees) > 1 and part.density.scale <= most_noise
    ]
    if job.rules.frame or not suspects:
        return findings
    from ..exact.budget import BudgetExceeded, counting

    pieces: dict[FoundSet, list[FoundSet]] = {}
    for part, fitted in suspects:
        try:
            with counting(_STEPS // len(suspects)):
                exact = fitted.exact()
                varieties = [] if exact is None else _real_components(exact)
                if [variety.dimension for variety in varieties] not in ([], [fitted.dimension]):
                    pieces[part] = _pieces(job, part, varieties)
        except BudgetExceeded:
            continue
    if not any(pieces.values()):
        return findings
    return replace(findings, parts=[piece for part in findings.parts for piece in pieces.get(part) or [part]])


def _real_components(exact: "AlgebraicSet") -> list["Variety"]:
    """The irreducible components over the reals; none unless each has rational equations of its real dimension."""
    from ..exact.groebner.flint_ideal import FlintIdeal
    from ..exact.symbolic import to_flint
    from ..vanishing.variety import Variety

    components = exact.components()
    if not all(poly.domain.is_QQ or poly.domain.is_ZZ for each in components for poly in each.equations):
        return []
    varieties = [
        Variety(FlintIdeal(to_flint(each.generators, each.variables), len(each.variables))) for each in components
    ]
    return varieties if [each.dimension for each in varieties] == [each.dimension for each in components] else []


def _pieces(job: Job, part: FoundSet, varieties: Sequence["Variety"]) -> list[FoundSet]:
    """A part for each variety that has points; none unless they have nearly all of them."""
    gaps = np.array([_residuals(variety, part.points * job.units) for variety in varieties])
    owners = np.where(gaps.min(axis=0) < 1e-6 + 10 * part.density.scale, gaps.argmin(axis=0), -1)
    pieces = []
    for index, variety in enumerate(varieties):
        points = part.points[owners == index]
        if len(points) > variety.span + 1 and job.rules.dimension in (None, variety.dimension):
            model, share = _model(job, variety, points), len(points) / len(part.points)
            density = Density.around(model.system, job.chart.inward(points), part.density.scale)
            pieces.append(FoundSet(density, share * part.share, points, share * part.evidence, len(points), model))
    return pieces if sum(piece.seen for piece in pieces) > _NEARLY_ALL * len(part.points) else []


def _residuals(variety: "Variety", points: Floats) -> Floats:
    """For each point the greatest value of a generator, over the size of that generator's terms."""
    shares = []
    for f in variety.generators:
        powers, coefficients = np.array(f.monoms(), int), np.array([float(c) for c in f.coeffs()])
        size = np.abs(points).max() ** powers.sum(axis=1) @ np.abs(coefficients)
        shares.append(np.abs(np.prod(points[:, None] ** powers, axis=2) @ coefficients) / size)
    return np.max(shares, axis=0)


def _model(job: Job, variety: "Variety", points: Floats) -> Model:
    """The variety in the chart, in the frame of some of its points, which are like the sample's."""
    from ..equations.varieties import dense_system

    inside = job.chart.inward(points)
    frame = principal_frame(inside, np.full(len(inside), 1 / len(inside))).leading(variety.span)
    origin = job.chart.outward(frame.origin) * job.units
    axes = job.units[:, None] * job.chart.size * job.chart.axes @ (frame.axes * frame.scales)
    system = dense_system(variety.curved, variety.dimension, frame, origin, axes)
    return General(system.degrees[0]).model(system) if system.rank else Flats().model(frame)
