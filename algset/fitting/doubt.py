"""Reasons not to trust a fit, as sentences that say what to do next."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count
from ..polynomials.system import System
from .neighbours import local_dimension, nearest, spread
from .noise import ResidualPattern, gate, noise_level, residual_pattern
from .rules import MOST_MONOMIALS, affordable, parameter_count
from .spectrum import Sample, svd_spectrum

# A rival fits about as well when its residuals are within this factor of the noise.
_RIVAL = 2.0
# It cuts across the set if the sine of the angle between them is at least this.
_ACROSS = 0.4
# "Most" of the points. A flat that holds them within a few noise levels leaves the set to rest on the others.
_MOST = 0.7
_FEW_LEVELS = 5.0
# With fewer residuals than this for each parameter, a fit follows much of the noise.
RESIDUALS_PER_PARAMETER = 3
# A set is an approximation when neighbours share this much of their residuals' variance; a good scan stays below it.
# Above degree two a set can bend to most of any misfit, so a third as much counts.
_MISFIT = 0.4
# A stray is this many times as far from a set as noise carries one point in 300. Heavy tails make under 1% of them.
_FAR, _MANY_STRAYS = 4.0, 0.03
# Residuals below this share of a set's size may be rounding.
_RESOLUTION = 1e-7
_POINTS, _PATCHES = 600, 12
# Points fill a set if they have this share of its dimension. Above five, edges make that estimate too low.
_FILLED, _FILLING_POINTS = 0.75, 2000


def doubts(system: System, points: Floats, floor: float, degree: int) -> list[str]:
    """What is doubtful about a set that was fitted to these points under a bound on the degree; often nothing.

    ``floor`` is the least noise that counts. If no equation was found, the system is the whole space.
    """
    if not system.dimension:
        return []
    trial = _Trial(system, points, floor)
    sentences = [_untested_degrees(trial, degree), _strays(trial)]
    if not trial.exact:
        sentences += [_few_points(trial) or _nearly_flat(trial) or _rival_equation(trial), _misfit(trial)]
    sentences.append(None if any(sentences) else _unfilled(trial))
    return [sentence for sentence in sentences if sentence]


@dataclass(frozen=True, eq=False)
class _Trial:
    system: System
    points: Floats
    floor: float

    @cached_property
    def sample(self) -> Floats:
        return self.points[spread(len(self.points), max(_POINTS, 2 * len(self.system.coefficients)))]

    @cached_property
    def distances(self) -> Floats:
        return self.system.descend(self.sample).distances

    @cached_property
    def noise(self) -> float:
        system = self.system
        if not system.codimension or not len(self.sample):
            return 0.0
        absorbed = parameter_count(system) * len(self.sample) / len(self.points)
        return noise_level(self.distances, system.codimension, absorbed)

    @property
    def exact(self) -> bool:
        """Whether there are no residuals to doubt. A floor that they come near is noise that the user has stated."""
        return self.noise <= min(self.floor, _RESOLUTION * self.system.frame.scales.max())

    @cached_property
    def pattern(self) -> ResidualPattern:
        """Misfit can change quickly along a set, so it is read from a few patches at the points' full density.

        A patch is chosen by the feet. The points nearest to a noisy one would share its residual.
        """
        points, feet = self.points, self.system.descend(self.points).feet
        if len(points) > _POINTS:
            rows = np.unique(nearest(feet[spread(len(feet), _PATCHES)], feet, _POINTS // _PATCHES)[0])
            points, feet = points[rows], feet[rows]
        return residual_pattern(points, feet, self.system.codimension)

    @property
    def white(self) -> bool:
        return self.pattern.white or self.pattern.correlation < (_MISFIT if self.system.degree < 3 else _MISFIT / 3)

    @property
    def level(self) -> float:
        return max(self.noise, self.floor)


def _untested_degrees(trial: _Trial, bound: int) -> str | None:
    system, count = trial.system, len(trial.points)
    span = system.frame.span
    # A further equation could only make the set smaller, which matters for a flat or if the points do not fill it.
    # Beyond three dimensions, the residuals cannot show whether they do.
    if (
        span < 2 + bool(system.codimension)
        or system.frame.terms is not None
        or (system.rank and span <= 3 and (trial.exact or trial.white))
    ):
        return None
    degree = next((d for d in range(system.degree + 1, bound + 1) if not affordable(span, d, count)), None)
    if degree is None:
        return None
    size, which = monomial_count(span, degree), f"degree {degree}" + " and above" * (degree < bound)
    start = f"Equations of {which} were not tested: in {span} dimensions they have {size:,} terms"
    if size > MOST_MONOMIALS:
        return f"{start}, above the limit of {MOST_MONOMIALS:,}. To test them, fit fewer columns at a time."
    return f"{start}, too many for {count:,} points. Add points, to about {2 * size:,}, or lower the degree."


def _strays(trial: _Trial) -> str | None:
    """The noise level is robust, so it does not show the points that the set leaves out."""
    system = trial.system
    if not system.codimension or not len(trial.sample):
        return None
    level = max(trial.level, _RESOLUTION * system.frame.scales.max())
    if (share := np.mean(trial.distances > _FAR * gate(system.codimension) * level)) < _MANY_STRAYS:
        return None
    return f"About {share:.0%} of the points are far from the set. They may be outliers, or lie on another set."


def _unfilled(trial: _Trial) -> str | None:
    """A set of high degree can wrap a curve. Scan lines do not fill their planes and quadrics either, and are right."""
    system = trial.system
    if system.degree < 3 or system.frame.terms is not None or system.dimension < 2 or len(trial.points) < 100:
        return None
    feet = system.descend(trial.points[:_FILLING_POINTS]).feet
    own = local_dimension(nearest(feet, feet, 8, np.arange(len(feet))).squares)
    if own > _FILLED * min(system.dimension, 5):
        return None
    return (
        f"The points do not fill the set: it has dimension {system.dimension}, and they have about {own:.1f}. They may "
        "follow a trajectory on it, or lie on smaller sets whose degree is above the bound."
    )


def _few_points(trial: _Trial) -> str | None:
    count, needed = len(trial.points), -(-parameter_count(trial.system) // trial.system.codimension)
    if count >= RESIDUALS_PER_PARAMETER * needed:
        return None
    return (
        f"A set of this kind can pass through any {needed:,} points, and there are only {count:,}, so it may be "
        f"fitting noise. Add points, to at least {RESIDUALS_PER_PARAMETER * needed:,}, or lower the degree."
    )


def _nearly_flat(trial: _Trial) -> str | None:
    """Look for a hyperplane of the hull that holds most points, by least trimmed squares (Rousseeuw 1984)."""
    frame = trial.system.frame
    if frame.terms is not None or not frame.span:
        return None
    kept = inside = (trial.sample - frame.origin) @ frame.axes
    for _ in range(5):
        middle = kept.mean(axis=0)
        heights = np.abs((inside - middle) @ np.linalg.eigh((kept - middle).T @ (kept - middle))[1][:, 0])
        order = np.argsort(heights)[: int(_MOST * len(heights)) + 1]
        kept, thickness = inside[order], heights[order[-1]] / gate(1, _MOST)
    lopsided = thickness < sqrt(np.mean(heights**2)) / 3
    if thickness > (_FEW_LEVELS if lopsided else _RIVAL) * trial.level:
        return None
    flat = ("point", "line", "plane")[frame.span - 1] if frame.span < 4 else f"flat of dimension {frame.span - 1}"
    return (
        f"The set is poorly determined: most of its points lie close to one {flat}, so quite different sets fit about "
        f"as well. Add points away from that {flat.split()[0]}."
    )


def _rival_equation(trial: _Trial) -> str | None:
    """Look for another equation that nearly vanishes, and that cuts across the set rather than along it.

    One that runs along it differs only by branches away from the points.
    """
    system, sample = trial.system, trial.sample
    if not system.rank or system.frame.terms is not None:
        return None
    feet = system.descend(sample).feet
    spectrum = svd_spectrum(Sample(system.frame, feet, np.full(len(feet), 1 / len(feet))), system.degree, system)
    if not (count := int((spectrum.distances <= _RIVAL * trial.level).sum())):
        return None
    some = feet[spread(len(feet), _POINTS // 6)]
    gradients = System(system.frame, spectrum.coefficients[:, :count], (system.degree,) * count, 1).jacobians(some)
    tangents = np.linalg.svd(system.jacobians(some))[2][:, system.rank :]
    along_set = np.einsum("ptv,pev->pet", tangents, gradients)
    across = np.linalg.norm(along_set, axis=(0, 2)) / np.linalg.norm(gradients, axis=(0, 2))
    if not np.any((across >= _ACROSS) & (spectrum.distances[:count] <= _RIVAL * trial.level * across)):
        return None
    return (
        "The set is poorly determined: its points cover so thin a part of it that quite different sets fit about as "
        "well. Add points from other parts of it, or allow a lower dimension."
    )


def _misfit(trial: _Trial) -> str | None:
    if trial.noise <= trial.floor or trial.white:
        return None
    pattern = trial.pattern
    return (
        f"The set is only an approximation: neighbours share about {round(pattern.correlation, 1):.0%} of their "
        "residuals, which is misfit or systematic error and not noise. If you need a closer fit, raise the degree."
    )
