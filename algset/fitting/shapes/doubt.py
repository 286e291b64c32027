"""Reasons not to trust a shape that the user asked for. Its kind is given, but its fit and size are in doubt."""

import numpy as np

from ...polynomials.arrays import Floats
from ..neighbours import spread
from ..noise import gate, noise_level, residual_pattern
from .estimate import Estimate
from .kinds import KINDS, freedom

_POINTS = 1000
# Neighbours on a good scan share less of their residuals' variance than this.
_MISFIT = 0.4
# Among fewer points than this, neighbours are so far apart that whatever they share is misfit.
_SPARSE = 150
# Residuals of this share of the points' own narrowest spread along the shape are no noise around it.
_THICK = 0.25
# A stray is this many times as far as noise carries one point in 300. Heavy tails make under 1% of them.
_FAR, _MANY_STRAYS = 4.0, 0.03
# A size is poorly determined if its standard error is this share of it.
_LOOSE = 0.2


def shape_doubts(estimate: Estimate, floor: float) -> list[str]:
    """What is doubtful, as sentences; often nothing. Residuals up to the ``floor`` are noise."""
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
    if far.mean() >= _MANY_STRAYS:
        notes.append(f"About {far.mean():.0%} of the points are far from the {kind}: outliers, or on another set.")
    if noise > max(floor, hull.least_noise) and (reason := _misfit(estimate, points[~far], feet[~far], noise)):
        notes.append(f"The {kind} does not fit: {reason}. Try other shapes, or none.")
    elif loose := _loose(estimate):
        notes.append(
            f"The {kind} is poorly determined: its {loose} is uncertain by a fifth or more. Add points elsewhere."
        )
    return notes


def _misfit(estimate: Estimate, points: Floats, feet: Floats, noise: float) -> str | None:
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


def _loose(estimate: Estimate) -> str | None:
    for name in ("radius", "radii", "angle"):
        value, error = getattr(estimate.shape, name), getattr(estimate.shape, f"{name}_error")
        if name == "angle" and value is not None:
            value = min(value, np.pi / 2 - value)
        if value is not None and not np.all(error < _LOOSE * value):
            return "angle" if name == "angle" else "radius"
    return None
