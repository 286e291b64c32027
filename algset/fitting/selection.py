"""Choose one set for some points: its affine hull, its family, its dimension and its noise."""

from dataclasses import dataclass, field, replace
from itertools import groupby
from math import log, sqrt
from time import monotonic

import numpy as np

from ..polynomials.arrays import Floats
from ..polynomials.system import Frame
from .description import WIDTH, parameter_cost
from .families import Family, Flats, General, Model, families
from .families.family import Lead
from .fit import Fit
from .noise import EFFECT_SIZE
from .refinement import refine
from .restarts import from_several_starts
from .rules import Rules, affordable, term_count
from .spectrum import Sample, principal_frame

# Degrees with more terms than this are tried only while no set explains the points.
_CHEAP_TERMS = 40
# A provisional choice tries no degree above two that has more terms than this.
_PROVISIONAL_TERMS = 130
# A set that pays this many nats a point for its thickness is no set.
_THICKEST = 0.45
# Below this relative residual, the square of an equation seems to vanish exactly.
_ROOT_OF_ROUNDING = 1e-5
# By how much a few steps of refinement can shrink the noise of an algebraic fit.
_REFINABLE = 0.93
# A surface can come twice as close as the curve that its points are on, by following their noise, but not this much.
_OUTDONE = 4.0
# Needless parameters gain this much more than their least price in under one fit of 300.
_BY_CHANCE = 3.5
# A share of the typical extent of the points.
_CHANCE = 0.35


def choose(points: Floats, rules: Rules, provisional: bool = False, incumbent: Model | None = None) -> Fit | None:
    """The set that describes the points most briefly, or None if none is thin. An ``incumbent`` competes too.

    A ``provisional`` choice is for a region that is still growing. It skips refinement and the costly degrees, and its
    answer may be thick.
    """
    weights = np.full(len(points), 1 / len(points))
    frame = rules.frame or principal_frame(points, weights)
    contest = _Contest(points, rules, provisional)
    if incumbent is not None:
        contest.enter(incumbent, refined=provisional or incumbent.family.is_named)
    for span in [frame.span] if rules.frame else _hull_spans(frame, len(points), rules, provisional):
        contest.within(Sample(frame.leading(span) if span < frame.span else frame, points, weights))
    return contest.winner()


def force_fit(points: Floats, rules: Rules) -> Fit | None:
    """A set for points that may lie on none; None only if they are too few."""
    fit = choose(points, rules, provisional=True)
    dimension = min(points.shape[1] - 1, len(points) // 4) if rules.dimension is None else rules.dimension
    if fit is not None or rules.frame or not 0 <= dimension < len(points) - 1:
        return fit
    flat = Flats().model(principal_frame(points, np.full(len(points), 1 / len(points))).leading(dimension))
    return Fit(flat, points, flat.system.descend(points), rules)


def _hull_spans(frame: Frame, count: int, rules: Rules, provisional: bool) -> list[int]:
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
    """The best fit so far of each dimension."""

    points: Floats
    rules: Rules
    provisional: bool
    leaders: dict[int, Fit] = field(default_factory=dict)

    def enter(self, model: Model, refined: bool = False) -> Fit | None:
        """Measure a set, and return its fit unless many points have no foot on it."""
        system, count = model.system, len(self.points)
        steps = 0 if refined or not system.rank else int(system.degree > 2) if self.provisional else 2
        model, projection = refine(model, self.points, np.ones(count), steps)
        if np.isinf(projection.distances).sum() > 0.2 * count:
            return None
        fit, leader = Fit(model, self.points, projection, self.rules), self.leaders.get(system.dimension)
        if not model.is_allowed(self.rules) and not (self.provisional and system.codimension == 1):
            return fit
        # The density along a set is estimated with some error, which must not pay for a freer set.
        promising = leader and (fit.cost_across < leader.cost_across or model.parameters < leader.model.parameters)
        # Surplus equations of a higher degree are free to disagree, and so bend more than their count says.
        if leader and system.degree > leader.system.degree and len(system.degrees) > system.rank:
            promising = promising and leader.noise > EFFECT_SIZE * fit.noise
        if leader is None or (promising and self._cost(fit) + self._handicap(fit, leader) < self._cost(leader)):
            self.leaders[system.dimension] = fit
        return fit

    def _cost(self, fit: Fit) -> float:
        """A patch is thick until it has grown."""
        return fit.cost - self.provisional * len(self.points) * fit.thickness

    def _handicap(self, fit: Fit, leader: Fit) -> float:
        """On a sample parameters are cheap, and a richer set would often beat the named one that it holds by chance."""
        poorer = min(fit, leader, key=lambda each: each.model.parameters).model
        richer = np.sign(fit.model.parameters - leader.model.parameters)
        return poorer.family.is_named * richer * _BY_CHANCE * (1 - self.rules.sampled)

    def within(self, sample: Sample) -> None:
        """Try the families inside a hull, in rounds: each round may start from the closest set of the one before."""
        rules, frame, best = self.rules, sample.frame, None
        sizes = {family: size for family in families(rules) if (size := family.size(frame))}
        closest = next((fit for fit in self.leaders.values() if fit.system.frame.span == frame.span), None)
        groups = groupby(sizes, lambda family: (family.linear, max(sizes[family] // _CHEAP_TERMS, family.degree > 2)))
        rounds = [list(group) for _, group in groups]
        while rounds:
            # A set that leaves only noise is a good start for the small families, which may then spare the large ones.
            if closest and len(rounds) > 1 and not rounds[1][0].linear and rounds[0][0].degree > 2 and closest.white:
                rounds[:2] = rounds[1::-1]
            group = rounds.pop(0)
            lead = Lead(closest.model, closest.noise, closest.projection, self.provisional) if closest else None
            worth = [family for family in group if family.degree == 1 or self._is_worth(family, sizes[family], sample)]
            candidates = [candidate for family in worth for candidate in family.candidates(sample, rules, lead)]
            for model, noise in sorted(candidates, key=lambda candidate: self._estimate(*candidate)):
                if self._may_lead(model, noise, sample) and (fit := self.enter(model)) and fit.system.rank:
                    closest = fit if closest is None or fit.noise < closest.noise else closest
                    best = fit if self.leaders.get(fit.system.dimension) is fit else best
        if best is not None and not self.provisional and _may_be_singular(best):
            self.enter(from_several_starts(best, best.system.degree, 5).model, refined=True)
        if best is not None:
            self._extend(sample, best)

    def _estimate(self, model: Model, noise: float) -> float:
        """About the cost of a set that leaves this noise inside its hull, but for what all sets in the hull share."""
        noise, count = max(noise, self.rules.floor), len(self.points)
        prices = parameter_cost(model, noise, count, self.rules.sampled) + count * self.rules.prices.of_freedom(model)
        return prices + count * model.system.rank * log(noise) if model.system.rank else -np.inf

    def _is_worth(self, family: Family, size: int, sample: Sample) -> bool:
        """Whether a family has points enough, and could improve on what explains the points already."""
        frame, count = sample.frame, len(self.points)
        if size - 1 > self.rules.most_parameters or (size > _CHEAP_TERMS and monotonic() > self.rules.deadline):
            return False
        if frame.span == self.rules.dimension or not affordable(frame.span, family.degree, count, size):
            return False
        if self.provisional and (count < 1.3 * size + 3 or (family.degree > 2 and size > _PROVISIONAL_TERMS)):
            return False
        leader = min(self.leaders.values(), key=lambda fit: fit.noise, default=None)
        if leader is None or self.rules.frame:
            return True
        if leader.system.dimension < frame.span - 1 or (leader.system.dimension < frame.span and leader.white):
            # A set in this hull leaves noise only, or has more equations than a hypersurface.
            simpler = size - 1 < leader.model.parameters and leader.system.frame.span == frame.span
            if leader.exact and not simpler and leader.local_dimension > leader.system.dimension - 0.5:
                return False
            squared = leader.noise < _ROOT_OF_ROUNDING * frame.scales[0] and family.degree >= 2 * leader.system.degree
            if squared and not simpler and leader.white:
                return False
            costly = family.degree > 2 and (size > _CHEAP_TERMS or (self.provisional and size > 14))
            fine = size <= _PROVISIONAL_TERMS or leader.noise < 0.03 * frame.scales[0]
            if costly and fine and leader.white and leader.thickness < 0.01:
                return False
        # With ``shapes`` no general set has had the chance to show that a leader's white residuals are no noise.
        if not family.linear and leader.model.parameters < size - 1 and leader.white:
            return bool(self.rules.shapes) and not self.provisional
        return not self.provisional or family.degree <= max(leader.system.degree + 2, 4)

    def _may_lead(self, model: Model, noise: float, sample: Sample) -> bool:
        """Whether a set that leaves this noise inside its hull is worth measuring."""
        system, count, frame = model.system, len(self.points), sample.frame
        if system.dimension > self.rules.highest_dimension or noise > self.rules.most_noise:
            return False
        if not system.rank:
            return True
        if self.rules.frame is None and noise > _REFINABLE * frame.scales[-1]:
            return False
        if any(self._outdoes(leader, system.dimension, noise) for leader in self.leaders.values()):
            return False
        # Any cloud comes this close to many quadrics at once, and to measure such a set is slow.
        if system.rank > 1 and self.rules.frame is None and noise > _CHANCE * np.median(frame.scales):
            return False
        if (leader := self.leaders.get(system.dimension)) is None:
            return True
        # Where a named set leaves only noise, a rich one that is a little closer has laid a sheet on each side of that.
        rich = system.degree > 2 and model.parameters > leader.model.parameters and leader.model.family.is_named
        if rich and 2 * noise > leader.noise and leader.white and leader.thickness < 0.01:
            return False
        refinable = 1.0 if self.provisional else max(1 - 3 * noise / frame.scales[0], _REFINABLE)
        noise = max(refinable * noise, self.rules.floor)
        saved = count * system.rank * log(leader.noise / noise)
        spent, own = (parameter_cost(each, leader.noise, count, self.rules.sampled) for each in (model, leader.model))
        spent -= own
        spent += count * (self.rules.prices.of_freedom(model) - self.rules.prices.of_freedom(leader.model))
        strays = (
            not self.provisional and leader.projection.distances.max() > 10 * sqrt(system.codimension) * leader.noise
        )
        layered = not self.provisional and spent < 0 and noise < 2.2 * leader.noise
        return saved > spent or strays or layered

    def _outdoes(self, leader: Fit, dimension: int, noise: float) -> bool:
        """Whether the points fill a thin set of a higher dimension, which is far closer to them."""
        if leader.system.dimension <= dimension or self.rules.dimension is not None or noise < _OUTDONE * leader.noise:
            return False
        return leader.thickness < _THICKEST / 10 and leader.local_dimension > leader.system.dimension - 0.4

    def _extend(self, sample: Sample, fit: Fit) -> None:
        """Add equations of higher degree that vanish as well, and are no multiples of those that the fit has."""
        system, count, rules = fit.system, len(self.points), self.rules
        completing = fit.exact and system.rank > 1 and not rules.noise_is_known
        if system.dimension <= (rules.dimension or 1) and not completing:
            return
        if rules.shapes or (not completing and fit.local_dimension > system.dimension - 0.3):
            return
        family = General(system.degrees[0])
        for degree in range(system.degree + 1, rules.degree + 1):
            size = term_count(system.frame, degree)
            if size > min(4 * _PROVISIONAL_TERMS, rules.most_parameters + 1) and not completing:
                return
            if size > 4 * _PROVISIONAL_TERMS or not affordable(system.frame.span, degree, count, size):
                return
            if self.provisional and (degree > fit.system.degree + 1 or count < 3 * size):
                return
            for model, noise in family.further(replace(sample, frame=system.frame, _factors=[]), rules, system, degree):
                if noise > EFFECT_SIZE * fit.noise:
                    break
                if model.system.rank > system.rank:
                    if (lower := self.enter(model)) and self.leaders[model.system.dimension] is lower:
                        return self._extend(sample, lower)
                elif completing:
                    system = model.system
                    self.leaders[system.dimension] = replace(fit, model=model)
                    break

    def winner(self) -> Fit | None:
        fits = [fit for dimension, fit in self.leaders.items() if self.rules.dimension in (None, dimension)]
        if self.provisional:
            return fits[0] if len(fits) == 1 else min(fits, key=self._cost, default=None)
        return min(filter(_is_thin, fits), key=self._cost, default=None)


def _may_be_singular(fit: Fit) -> bool:
    """Return whether a plane curve of degree three or more misfits, as it does if the fit has missed a cusp."""
    system = fit.system
    return (
        system.frame.span == 2
        and system.degree > 2
        and len(system.degrees) == 1
        and not fit.rules.frame
        and not fit.white
    )


def _is_thin(fit: Fit) -> bool:
    """Whether a set is more than a way through some blobs, and more than layers of a box or a Gaussian in its hull."""
    frame = fit.system.frame
    if fit.thickness < _THICKEST / 10 or not fit.system.rank:
        return fit.thickness < _THICKEST
    inside = (fit.points - frame.origin) @ frame.axes
    filled = min(np.log(WIDTH * inside.std(axis=0)).sum(), np.log(np.ptp(inside, axis=0)).sum())
    across = (len(frame.origin) - frame.span) * log(WIDTH * fit.noise)
    return fit.thickness < _THICKEST and fit.cost / len(inside) < filled + across
