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

# Another set fits about as well if its residuals are within this factor of the noise.
_RIVAL = 2.0
# Another set cuts across the fitted one if the sine of the angle between them is at least this.
_ACROSS = 0.4
# If a flat holds this share of the points, the set is determined by the few others alone.
_MOST = 0.7
# A flat holds points that are within this many noise levels of it, if the other points are much farther.
_FEW_LEVELS = 5.0
# With fewer residuals than this for each parameter, a fit follows much of the noise.
RESIDUALS_PER_PARAMETER = 3
# A set is an approximation when neighbours share this much of their residuals' variance; a good scan stays below it.
# Above degree two a set can bend to most of any misfit, so a third as much counts.
_MISFIT = 0.4
# A point is an outlier if it is this many gates from the set.
_FAR = 4.0
# Outliers are reported from this share up. Heavy tails alone put under 1% of the points that far out.
_MANY_OUTLIERS = 0.03
# Residuals below this share of a set's size may be rounding.
_RESOLUTION = 1e-7
# The checks use a sample of this many points.
_POINTS = 600
# To measure misfit, those points are taken in this many dense patches.
_PATCHES = 12
# Points fill a set if they have this share of its dimension. Above five, edges make that estimate too low.
_FILLED = 0.75
# Their dimension is estimated from this many of them.
_FILLING_POINTS = 2000


def doubts(system: System, points: Floats, floor: float, degree: int) -> list[str]:
    """Return a sentence for each reason to doubt a set that was fitted to these points up to ``degree``.

    ``floor`` is the least noise that counts. If no equation was found, the system is the whole space.
    """
    if not system.dimension:
        return []
    fit = _Diagnostics(system, points, floor)
    sentences = [_untested_degrees(fit, degree), _outliers(fit)]
    if not fit.exact:
        sentences += [_few_points(fit) or _nearly_flat(fit) or _rival_equation(fit), _misfit(fit)]
    if not any(sentences):
        sentences.append(_unfilled(fit))
    return [sentence for sentence in sentences if sentence]


@dataclass(frozen=True, eq=False)
class _Diagnostics:
    """A set and its points, with the measurements that the checks share."""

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
        """What neighbours share of their residuals.

        Misfit can change quickly along a set, so it is read from a few patches at the points' full density. A patch is
        chosen by the feet, since the points nearest to a noisy one would share its residual.
        """
        points, feet = self.points, self.system.descend(self.points).feet
        if len(points) > _POINTS:
            rows = np.unique(nearest(feet[spread(len(feet), _PATCHES)], feet, _POINTS // _PATCHES)[0])
            points, feet = points[rows], feet[rows]
        return residual_pattern(points, feet, self.system.codimension)

    @property
    def white(self) -> bool:
        """Whether neighbours share too little of their residuals to call the set an approximation."""
        return self.pattern.white or self.pattern.correlation < (_MISFIT if self.system.degree < 3 else _MISFIT / 3)

    @property
    def level(self) -> float:
        """The noise level, or the floor if that is larger."""
        return max(self.noise, self.floor)


def _untested_degrees(fit: _Diagnostics, bound: int) -> str | None:
    """Return a note if a degree within the user's ``bound`` had too many terms to be tested."""
    system, count = fit.system, len(fit.points)
    span = system.frame.span
    # A further equation could only make the set smaller, which matters for a flat or if the points do not fill it.
    # Beyond three dimensions, the residuals cannot show whether they do.
    least_span = 3 if system.codimension else 2
    if span < least_span or system.frame.terms is not None:
        return None
    if system.rank and span <= 3 and (fit.exact or fit.white):
        return None
    degree = next((d for d in range(system.degree + 1, bound + 1) if not affordable(span, d, count)), None)
    if degree is None:
        return None
    size = monomial_count(span, degree)
    which = f"degree {degree} and above" if degree < bound else f"degree {degree}"
    start = f"Equations of {which} were not tested: in {span} dimensions they have {size:,} terms"
    if size > MOST_MONOMIALS:
        return f"{start}, above the limit of {MOST_MONOMIALS:,}. To test them, fit fewer columns at a time."
    return f"{start}, too many for {count:,} points. Add points, to about {2 * size:,}, or lower the degree."


def _outliers(fit: _Diagnostics) -> str | None:
    """Return a note if many points are far from the set. The noise level is robust, so it does not show them."""
    system = fit.system
    if not system.codimension or not len(fit.sample):
        return None
    level = max(fit.level, _RESOLUTION * system.frame.scales.max())
    share = np.mean(fit.distances > _FAR * gate(system.codimension) * level)
    if share < _MANY_OUTLIERS:
        return None
    return f"About {share:.0%} of the points are far from the set. They may be outliers, or lie on another set."


def _unfilled(fit: _Diagnostics) -> str | None:
    """Return a note if the points have a lower dimension than the set, as when a surface wraps a curve.

    Only degrees from three are checked, since scan lines do not fill their planes and quadrics either, which are right.
    """
    system = fit.system
    if system.degree < 3 or system.frame.terms is not None or system.dimension < 2 or len(fit.points) < 100:
        return None
    feet = system.descend(fit.points[:_FILLING_POINTS]).feet
    own = local_dimension(nearest(feet, feet, 8, np.arange(len(feet))).squares)
    if own > _FILLED * min(system.dimension, 5):
        return None
    return (
        f"The points do not fill the set: it has dimension {system.dimension}, and they have about {own:.1f}. They may "
        "follow a trajectory on it, or lie on smaller sets whose degree is above the bound."
    )


def _few_points(fit: _Diagnostics) -> str | None:
    """Return a note if there are too few residuals for each parameter."""
    count = len(fit.points)
    needed = -(-parameter_count(fit.system) // fit.system.codimension)
    if count >= RESIDUALS_PER_PARAMETER * needed:
        return None
    return (
        f"A set of this kind can pass through any {needed:,} points, and there are only {count:,}, so it may be "
        f"fitting noise. Add points, to at least {RESIDUALS_PER_PARAMETER * needed:,}, or lower the degree."
    )


def _nearly_flat(fit: _Diagnostics) -> str | None:
    """Return a note if a hyperplane of the hull holds most of the points.

    It is sought by least trimmed squares (Rousseeuw 1984).
    """
    frame = fit.system.frame
    if frame.terms is not None or not frame.span:
        return None
    kept = inside = (fit.sample - frame.origin) @ frame.axes
    for _ in range(5):
        middle = kept.mean(axis=0)
        heights = np.abs((inside - middle) @ np.linalg.eigh((kept - middle).T @ (kept - middle))[1][:, 0])
        order = np.argsort(heights)[: int(_MOST * len(heights)) + 1]
        kept, thickness = inside[order], heights[order[-1]] / gate(1, _MOST)
    lopsided = thickness < sqrt(np.mean(heights**2)) / 3
    if thickness > (_FEW_LEVELS if lopsided else _RIVAL) * fit.level:
        return None
    flat = ("point", "line", "plane")[frame.span - 1] if frame.span < 4 else f"flat of dimension {frame.span - 1}"
    return (
        f"The set is poorly determined: most of its points lie close to one {flat}, so quite different sets fit about "
        f"as well. Add points away from that {flat.split()[0]}."
    )


def _rival_equation(fit: _Diagnostics) -> str | None:
    """Return a note if another equation nearly vanishes too, and cuts across the set rather than along it.

    One that runs along it differs only by branches away from the points.
    """
    system, sample = fit.system, fit.sample
    if not system.rank or system.frame.terms is not None:
        return None
    feet = system.descend(sample).feet
    spectrum = svd_spectrum(Sample(system.frame, feet, np.full(len(feet), 1 / len(feet))), system.degree, system)
    count = int((spectrum.distances <= _RIVAL * fit.level).sum())
    if not count:
        return None
    some = feet[spread(len(feet), _POINTS // 6)]
    gradients = System(system.frame, spectrum.coefficients[:, :count], (system.degree,) * count, 1).jacobians(some)
    tangents = np.linalg.svd(system.jacobians(some))[2][:, system.rank :]
    along_set = np.einsum("ptv,pev->pet", tangents, gradients)
    across = np.linalg.norm(along_set, axis=(0, 2)) / np.linalg.norm(gradients, axis=(0, 2))
    if not np.any((across >= _ACROSS) & (spectrum.distances[:count] <= _RIVAL * fit.level * across)):
        return None
    return (
        "The set is poorly determined: its points cover so thin a part of it that quite different sets fit about as "
        "well. Add points from other parts of it, or allow a lower dimension."
    )


def _misfit(fit: _Diagnostics) -> str | None:
    """Return a note if neighbours share their residuals, so that the set is only an approximation."""
    if fit.noise <= fit.floor or fit.white:
        return None
    pattern = fit.pattern
    return (
        f"The set is only an approximation: neighbours share about {round(pattern.correlation, 1):.0%} of their "
        "residuals, which is misfit or systematic error and not noise. If you need a closer fit, raise the degree."
    )
