"""Reasons not to trust a shape that the user asked for. Its kind is given, but its fit and size are in doubt."""

import numpy as np

from ...polynomials.arrays import Floats
from ..neighbours import spread
from ..noise import gate, noise_level, residual_pattern
from .estimate import Estimate
from .kinds import KINDS, freedom

# The checks use a sample of this many points.
_POINTS = 1000
# Neighbours on a good scan share less of their residuals' variance than this.
_MISFIT = 0.4
# Among fewer points than this, neighbours are so far apart that whatever they share is misfit.
_SPARSE = 150
# Residuals above this share of the points' narrowest spread along the shape are too large to be noise.
_THICK = 0.25
# A point is an outlier if it is this many gates from the shape.
_FAR = 4.0
# Outliers are reported from this share up. Heavy tails alone put under 1% of the points that far out.
_MANY_OUTLIERS = 0.03
# A size is poorly determined if its standard error is this share of it.
_LOOSE = 0.2


def shape_doubts(estimate: Estimate, floor: float) -> list[str]:
    """Return a sentence for each reason to doubt a fitted shape. Residuals up to the ``floor`` count as noise."""
    kind, system, hull = estimate.kind, estimate.system, estimate.hull
    parameters = freedom(kind, len(hull.frame.origin))
    if len(hull.members) <= KINDS[kind].fewest:
        return [f"The points only just fix the {kind}, so they show neither whether it fits nor their own noise."]
    if estimate.degenerate:
        return [f"The {kind} is poorly determined: its radii grow without bound. Try other shapes, or none."]
    points = hull.members[spread(len(hull.members), _POINTS)]
    feet, distances, _ = system.descend(points)
    noise = noise_level(distances, system.codimension, parameters * len(points) / len(hull.members))
    far = distances > _FAR * gate(system.codimension) * max(noise, floor, 1e-7 * hull.size)
    notes = []
    if far.mean() >= _MANY_OUTLIERS:
        notes.append(f"About {far.mean():.0%} of the points are far from the {kind}: outliers, or on another set.")
    reason = _misfit(estimate, points[~far], feet[~far], noise) if noise > max(floor, hull.least_noise) else None
    if reason:
        return [*notes, f"The {kind} does not fit: {reason}. Try other shapes, or none."]
    loose = _uncertain_measurement(estimate)
    if loose:
        notes.append(
            f"The {kind} is poorly determined: its {loose} is uncertain by a fifth or more. Add points elsewhere."
        )
    return notes


def _misfit(estimate: Estimate, points: Floats, feet: Floats, noise: float) -> str | None:
    """Return a clause that says why the residuals are more than noise, or None if they are not."""
    system = estimate.system
    if not system.dimension:
        return None
    pattern = residual_pattern(points, feet, system.codimension)
    if not pattern.white and (pattern.correlation >= _MISFIT or len(points) < _SPARSE):
        share = round(pattern.correlation, 1)
        return f"neighbours share about {share:.0%} of their residuals, which is misfit or form error and not noise"
    spreads = np.linalg.svd(feet - feet.mean(axis=0), compute_uv=False) / np.sqrt(len(feet))
    size = min(spreads[system.dimension - 1], estimate.shape.radius or np.inf)
    if noise > _THICK * size:
        return f"its residuals, {noise:.2g}, are not small beside its size"
    return None


def _uncertain_measurement(estimate: Estimate) -> str | None:
    """Return "radius" or "angle" if that measurement has a large relative error, or else None."""
    for name in ("radius", "radii", "angle"):
        value = getattr(estimate.shape, name)
        error = getattr(estimate.shape, f"{name}_error")
        if name == "angle" and value is not None:
            value = min(value, np.pi / 2 - value)
        if value is not None and not np.all(error < _LOOSE * value):
            return "angle" if name == "angle" else "radius"
    return None
