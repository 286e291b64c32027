"""Choose one set for some points: its affine hull, its degrees, its dimension and its noise."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import comb, sqrt

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from .fit import LAYERED, PATTERN_POINTS, Fit
from .neighbours import spread
from .noise import EFFECT_SIZE
from .refinement import refine
from .rules import MOST_MONOMIALS, Rules, parameter_count, term_count
from .spectrum import Sample, Spectrum, joined

# Singular values within this factor of each other can be one noise level, measured along different directions.
_PLATEAU = 3.0
_CLEAR_GAP = 10.0
# A set of lower dimension is as close as another if its noise is within this factor.
SAME_NOISE = 1.35
# A hasty choice tries no degree above two that has more monomials than this.
_HASTY_MONOMIALS = 130
# Below this relative residual, the square of an equation seems to vanish exactly.
_ROOT_OF_ROUNDING = 1e-5


def choose(
    points: Floats, rules: Rules, growing_from: int | None = None, incumbent: System | None = None
) -> Fit | None:
    """The set that describes the points most briefly, or None if none is thin.

    For a region that is still growing, ``growing_from`` is its degree so far. The choice is then hasty: it skips
    refinement and the costly degrees, and it raises the degree on significance alone. An ``incumbent`` competes too.
    """
    weights = np.full(len(points), 1 / len(points))
    frame = rules.frame_for(points, weights)
    contest = _Contest(points, rules, growing_from)
    for span in [frame.span] if rules.frame else _hull_spans(frame, len(points), rules):
        hull = frame.leading(span)
        if span < points.shape[1]:
            contest.enter(System.flat(hull))
        if span > (rules.dimension or 1):
            contest.climb(Sample(hull, points, weights))
    if incumbent is not None:
        contest.enter(incumbent)
    return contest.winner()


def insist(points: Floats, rules: Rules) -> Fit | None:
    """A set for points that may lie on none; None only if they are too few."""
    fit = choose(points, rules, growing_from=rules.degree)
    dimension = rules.dimension or min(points.shape[1] - 1, len(points) // 4)
    if fit is not None or rules.frame or not 0 < dimension < len(points) - 1:
        return fit
    flat = System.flat(rules.frame_for(points, np.ones(len(points))).leading(dimension))
    return Fit(flat, points, flat.descend(points), rules.floor)


def affordable(span: int, degree: int, count: int, terms: int | None = None) -> bool:
    """Whether there are enough points for this degree: with as few as there are monomials, anything vanishes."""
    size = monomial_count(span, degree)
    return size <= MOST_MONOMIALS and count >= (size if terms is None else terms) + 2


def _hull_spans(frame: Frame, count: int, rules: Rules) -> list[int]:
    """The dimensions worth trying for the affine hull: those at the widest gaps between the principal extents."""
    columns, extents = len(frame.origin), np.maximum(frame.scales[: count - 2], rules.floor)
    gaps = extents[:-1] / extents[1:]
    spans = {int(index) + 1 for index in np.argsort(-gaps)[:3] if gaps[index] > EFFECT_SIZE}
    if len(extents) == columns and extents[-1] > rules.floor:
        spans.add(columns)
    if rules.dimension is not None:
        spans = {span for span in spans | {rules.dimension} if rules.dimension <= span <= len(extents)}
    return sorted(spans)


@dataclass
class _Contest:
    """The best fit so far of each dimension; sets enter simplest first."""

    points: Floats
    rules: Rules
    growing_from: int | None
    leaders: dict[int, Fit] = field(default_factory=dict)

    @property
    def hasty(self) -> bool:
        return self.growing_from is not None

    def enter(self, system: System) -> Fit | None:
        """Measure a set, and return its fit if it takes the lead in its dimension."""
        count = len(self.points)
        system, projection = refine(
            system, self.points, np.ones(count), steps=int(system.degree > 2) if self.hasty else 3
        )
        fit, leader = Fit(system, self.points, projection, self.rules.floor), self.leaders.get(system.dimension)
        if np.isinf(projection.distances).sum() > 0.2 * count:
            return None
        if leader is not None:
            if fit.cost_across >= leader.cost_across:
                return None
            # Further equations only make a set more special, though the count of parameters cannot show it.
            fewer = system.degree == leader.system.degree and len(system.degrees) < len(leader.system.degrees)
            if fewer and system.frame.span == leader.system.frame.span and leader.noise <= self.rules.floor:
                return None
            freer = parameter_count(system) > parameter_count(leader.system)
            slight = freer and leader.noise < EFFECT_SIZE * fit.noise
            # Surplus equations of a high degree are free to disagree, and so bend more than their count says.
            surplus = system.degree > leader.system.degree and len(system.degrees) > system.rank
            bent = surplus and leader.system.degree > 1
            if slight and (bent or self.rules.rough or not (self.hasty or fit.white or fit.coarse)):
                return None
            # Powers of the leader's equations nearly vanish too, on more sheets than a step outwards can count.
            if surplus and fit.log_sheets > LAYERED:
                return None
        self.leaders[system.dimension] = fit
        return fit

    def climb(self, sample: Sample) -> None:
        """Try each degree in turn as that of the lowest equations inside a hull."""
        rules, span, count = self.rules, sample.frame.span, len(self.points)
        level, best = float(sample.frame.scales[-1]), None
        if rules.frame:
            level = np.inf
        for degree in self._degrees(span, 1 if rules.frame else 2):
            # A white fit at this level has explained it, unless the noise that it sees is itself a thin tube or slab.
            explained = any(fit.noise < 1.3 * level < 2.5 * fit.noise and fit.white for fit in self.leaders.values())
            fine = explained and level < 0.03 * sample.frame.scales[0]
            if explained and level < _ROOT_OF_ROUNDING * sample.frame.scales[0] and degree >= 2 * self._lowest():
                break
            if level <= rules.floor or (fine and monomial_count(span, degree) > _HASTY_MONOMIALS):
                break
            spectrum = rules.solver(sample, degree, None)
            if not len(spectrum.distances):
                continue
            lowest = spectrum.distances[0] * sqrt(count / (count - len(spectrum.distances)))
            if lowest < (0.5 if explained else 0.95) * level:
                if lowest > 0.5 * level and (denoised := self._denoised(degree)) is not None:
                    spectrum = rules.solver(sample._replace(denoised=denoised), degree, None)
                systems = self._systems(sample.frame, spectrum, degree, None)
                if fits := [fit for system in systems if (fit := self.enter(system))]:
                    level, best = min(level, fits[0].noise), fits[0]
                    continue
            if self.growing_from is not None and degree >= self.growing_from and (explained or best is None):
                break
        if best is not None:
            self._extend(sample, best)

    def _lowest(self) -> int:
        return min(self.leaders.values(), key=lambda fit: fit.noise).system.degree

    def _extend(self, sample: Sample, fit: Fit) -> None:
        """Add equations of higher degree that vanish as well, and are no multiples of those that the fit has."""
        system, count, exact = fit.system, len(self.points), fit.noise <= self.rules.floor
        if system.dimension <= (self.rules.dimension or 1) and not (exact and system.rank > 1):
            return
        for degree in self._degrees(system.frame.span, system.degree + 1):
            size = term_count(system.frame, degree)
            if size > 4 * _HASTY_MONOMIALS or (self.hasty and (degree > fit.system.degree + 1 or count < 3 * size)):
                return
            spectrum = self.rules.solver(sample, degree, system)
            if (
                not len(spectrum.distances)
                or spectrum.distances[0] * sqrt(count / (count - size)) > EFFECT_SIZE * fit.noise
            ):
                continue
            for larger in self._systems(sample.frame, spectrum, degree, system):
                if larger.rank > system.rank and (lower := self.enter(larger)):
                    return self._extend(sample, lower)
                if exact and not self.rules.noise_is_known and larger.rank == system.rank > 1:
                    system = larger
                    self.leaders[system.dimension] = replace(fit, system=system)
                    break

    def _degrees(self, span: int, first: int) -> Iterator[int]:
        for degree in range(first, self.rules.degree + 1):
            size = term_count(self.rules.frame, degree) if self.rules.frame else monomial_count(span, degree)
            costly = self.hasty and (len(self.points) < 1.3 * size + 3 or (degree > 2 and size > _HASTY_MONOMIALS))
            if costly or not affordable(span, degree, len(self.points), size):
                return
            yield degree

    def _denoised(self, degree: int) -> Floats | None:
        """Stand-ins for the noise-free points, where a simpler set is so near that this degree could double it."""
        simpler = [fit for fit in self.leaders.values() if 2 * fit.system.degree <= degree]
        fit = min(simpler, key=lambda fit: fit.noise, default=None)
        if fit is None or fit.noise > 0.5 * fit.system.frame.scales[-1]:
            return None
        return fit.pattern.smoothed if len(fit.points) <= PATTERN_POINTS else fit.projection.feet

    def _systems(self, frame: Frame, spectrum: Spectrum, degree: int, known: System | None) -> Iterator[System]:
        """Cut the spectrum at its widest gap, and at the widest gap within the plateau of its lowest value."""
        # Some polynomials must be left to move along the set, so there is always a gap to cut at.
        kept = len(spectrum.distances) + 1 if self.rules.frame else max(len(spectrum.distances) - frame.span, 2)
        distances = np.maximum(np.r_[spectrum.distances, spectrum.distances[-1]][:kept], self.rules.floor)
        gaps, have = distances[1:] / distances[:-1], 0 if known is None else len(known.degrees)
        wanted = None if self.rules.dimension is None else frame.span - self.rules.dimension
        fewest = max((wanted or 1) - have, 1)
        if len(gaps) < fewest:
            return
        gaps[: fewest - 1] = 0
        within = int(np.argmax(gaps * (distances[:-1] <= _PLATEAU * distances[fewest - 1]))) + 1
        widest, seen = int(np.argmax(gaps)) + 1, set()
        for count in (within, widest) if gaps[widest - 1] > 2 else (within,):
            system = joined(known, frame, spectrum.coefficients[:, :count], degree, 1)
            rank = wanted or _jacobian_rank(system, self.points, float(distances[count - 1]))
            most = _most_equations(frame.span, rank, degree)
            if frame.terms is not None:
                rank = count if degree == 1 else rank
            surplus = rank == 1 or (frame.terms is None and (self.hasty or gaps[count - 1] < _CLEAR_GAP))
            if known is None and count > most and surplus:
                system = joined(None, frame, spectrum.coefficients[:, :most], degree, 1)
            if system.degrees not in seen:
                seen.add(system.degrees)
                yield replace(system, rank=rank)

    def winner(self) -> Fit | None:
        rules = self.rules
        fits = [fit for dimension, fit in self.leaders.items() if rules.dimension in (None, dimension)]
        if self.hasty and len(fits) == 1:
            return fits[0]
        fits = [
            fit
            for fit in fits
            if self.hasty
            or (rules.noise_is_known and fit.noise < 1.2 * fit.floor)
            or (fit.thin and not fit.fills_space)
        ]
        best = min(fits, key=lambda fit: fit.cost, default=None)
        return best and min((fit for fit in fits if _is_spine(fit, best)), key=lambda fit: fit.system.dimension)


def _is_spine(fit: Fit, wider: Fit) -> bool:
    """Whether a set is as close as one of higher dimension, whose further directions then hold only the noise."""
    simple = parameter_count(fit.system) <= 2 * parameter_count(wider.system)
    return fit is wider or (simple and fit.noise < SAME_NOISE * wider.noise)


def may_be_irreducible(system: System) -> bool:
    """Whether the set has no more equations than an irreducible one can."""
    if system.frame.terms is not None or not system.rank:
        return True
    lowest = system.degrees[0]
    return system.degrees.count(lowest) <= _most_equations(system.frame.span, system.rank, lowest)


def _most_equations(span: int, rank: int, degree: int) -> int:
    """The most equations of the lowest degree that an irreducible set has: those of minimal degree (Castelnuovo).

    On a short piece, further ones nearly vanish too, but they have no common zeros.
    """
    dimension = span - rank
    functions = comb(dimension + degree, dimension) + rank * comb(dimension + degree - 1, dimension)
    return 1 if rank == 1 else monomial_count(span, degree) - functions


def _jacobian_rank(system: System, points: Floats, noise: float) -> int:
    """The typical rank of the Jacobian at the points.

    Noise turns a zero singular value into one of about noise / size, so the cut is midway, in ratio, from there to one.
    """
    if len(system.degrees) == 1 or system.frame.span == 2:
        return 1
    singular = np.linalg.svd(system.jacobians(points[spread(len(points), 24)]), compute_uv=False)
    typical = np.median(singular / (singular[:, :1] + 1e-300), axis=0)
    cut = min(sqrt(noise / system.frame.scales[0]), 0.4)
    return min(int((typical > cut).sum()), system.frame.span - 1)
