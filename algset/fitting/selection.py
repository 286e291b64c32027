"""Choose one set for some points: its affine hull, its family, its dimension and its noise.

For each plausible hull, the families of sets offer candidates, cheap families first. A candidate that might win is
refined and measured. The best fit of each dimension is its *leader*, and the leader with the shortest description is
the answer.
"""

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
# A set that pays this many nats for each point for its thickness is rejected.
_THICKEST = 0.45
# Below this relative residual, the square of an equation seems to vanish exactly.
_ROOT_OF_ROUNDING = 1e-5
# A few steps of refinement can shrink the noise of an algebraic fit to about this share.
_REFINABLE = 0.93
# A surface can come twice as close as the curve that its points are on, by following their noise, but not this many
# times as close.
_OUTDONE = 4.0
# Needless parameters gain this many nats more than their least price in under one fit of 300.
_BY_CHANCE = 3.5
# A set of several equations is not measured if its noise is above this share of the points' median extent.
_CHANCE = 0.35


def choose(points: Floats, rules: Rules, provisional: bool = False, incumbent: Model | None = None) -> Fit | None:
    """Return the set that describes the (points, columns) array most briefly, or None if no set is thin enough.

    An ``incumbent`` is an existing set that competes too. A ``provisional`` choice is a quick one for a region that is
    still growing. It skips most refinement and the costly degrees, and its answer may be thick.
    """
    weights = np.full(len(points), 1 / len(points))
    frame = rules.frame or principal_frame(points, weights)
    contest = _Contest(points, rules, provisional)
    if incumbent is not None:
        contest.enter(incumbent, refined=provisional or incumbent.family.is_named)
    spans = [frame.span] if rules.frame else _hull_spans(frame, len(points), rules)
    for span in spans:
        contest.within(Sample(frame.leading(span) if span < frame.span else frame, points, weights))
    return contest.winner()


def force_fit(points: Floats, rules: Rules) -> Fit | None:
    """Return a set even for points that lie on none, which is a flat if nothing else fits.

    The result is None if the points are too few, or if no equation in the user's own terms fits.
    """
    fit = choose(points, rules, provisional=True)
    dimension = min(points.shape[1] - 1, len(points) // 4) if rules.dimension is None else rules.dimension
    if fit is not None or rules.frame or not 0 <= dimension < len(points) - 1:
        return fit
    flat = Flats().model(principal_frame(points, np.full(len(points), 1 / len(points))).leading(dimension))
    return Fit(flat, points, flat.system.descend(points), rules)


def _hull_spans(frame: Frame, count: int, rules: Rules) -> list[int]:
    """Return the dimensions worth trying for the affine hull: those at the widest gaps between principal extents."""
    columns = len(frame.origin)
    extents = np.maximum(frame.scales[: count - 2], rules.floor)
    gaps = extents[:-1] / extents[1:]
    spans = {int(index) + 1 for index in np.argsort(-gaps)[:3] if gaps[index] > EFFECT_SIZE}
    if len(extents) == columns and extents[-1] > rules.floor:
        spans.add(columns)
    if rules.dimension is not None:
        spans = {span for span in spans | {rules.dimension} if rules.dimension <= span <= len(extents)}
    return sorted(spans)


@dataclass
class _Contest:
    """The state of one choice. ``leaders`` maps each dimension to the best fit so far."""

    points: Floats
    rules: Rules
    provisional: bool
    leaders: dict[int, Fit] = field(default_factory=dict)

    def enter(self, model: Model, refined: bool = False) -> Fit | None:
        """Refine and measure a set, and make it the leader of its dimension if it is the best.

        The result is its fit, whether or not it leads, or None if over a fifth of the points have no foot on it.
        """
        system, count = model.system, len(self.points)
        if refined or not system.rank:
            steps = 0
        elif self.provisional:
            steps = 1 if system.degree > 2 else 0
        else:
            steps = 2
        model, projection = refine(model, self.points, np.ones(count), steps)
        if np.isinf(projection.distances).sum() > 0.2 * count:
            return None
        fit = Fit(model, self.points, projection, self.rules)
        leader = self.leaders.get(system.dimension)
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
        """Return the nats by which fits are compared. A growing region is still short, so its thickness is free."""
        return fit.cost - len(self.points) * fit.thickness if self.provisional else fit.cost

    def _handicap(self, fit: Fit, leader: Fit) -> float:
        """Return the nats to add to a challenger's cost, which favour a named shape over a set with more parameters.

        Parameters are cheap on a sample, so the richer set would often win by chance.
        """
        poorer = min(fit, leader, key=lambda each: each.model.parameters).model
        if not poorer.family.is_named:
            return 0.0
        richer = np.sign(fit.model.parameters - leader.model.parameters)
        return richer * _BY_CHANCE * (1 - self.rules.sampled)

    def within(self, sample: Sample) -> None:
        """Enter the families inside the sample's hull, in rounds. Each may start from the closest set so far."""
        rules, frame = self.rules, sample.frame
        offered = ((family, family.size(frame)) for family in families(rules))
        sizes = {family: size for family, size in offered if size}
        closest = next((fit for fit in self.leaders.values() if fit.system.frame.span == frame.span), None)
        # An incumbent in this hull is improved like any new leader. Its further equations are sought first, or a family
        # of a higher degree would find them together with the multiples of its own.
        incumbent = closest if closest and closest.system.rank else None
        if incumbent is not None and not self.provisional:
            self._extend(sample, incumbent)
        best = incumbent
        rounds = _rounds(sizes)
        while rounds:
            # A set that leaves only noise is a good start for the small families, which may then spare the large ones.
            if closest and len(rounds) > 1 and not rounds[1][0].linear and rounds[0][0].degree > 2 and closest.white:
                rounds[0], rounds[1] = rounds[1], rounds[0]
            group = rounds.pop(0)
            lead = Lead(closest.model, closest.noise, closest.projection, self.provisional) if closest else None
            worth = [family for family in group if family.degree == 1 or self._is_worth(family, sizes[family], sample)]
            candidates = [candidate for family in worth for candidate in family.candidates(sample, rules, lead)]
            for model, noise in sorted(candidates, key=lambda candidate: self._estimate(*candidate)):
                fit = self.enter(model) if self._may_lead(model, noise, sample) else None
                if fit is None or not fit.system.rank:
                    continue
                if closest is None or fit.noise < closest.noise:
                    closest = fit
                if self.leaders.get(fit.system.dimension) is fit:
                    best = fit
        if best is not None and not self.provisional and _may_be_singular(best):
            self.enter(from_several_starts(best, best.system.degree, 5).model, refined=True)
        if best is not None and best is not incumbent:
            self._extend(sample, best)

    def _estimate(self, model: Model, noise: float) -> float:
        """Return a rough cost by which to order candidates, given the noise that each leaves inside its hull.

        It omits what all sets in the hull share. Flats come first.
        """
        noise, count = max(noise, self.rules.floor), len(self.points)
        prices = parameter_cost(model, noise, count, self.rules.sampled) + count * self.rules.prices.of_freedom(model)
        return prices + count * model.system.rank * log(noise) if model.system.rank else -np.inf

    def _is_worth(self, family: Family, size: int, sample: Sample) -> bool:
        """Return whether a family with ``size`` terms has enough points, and could improve on the leaders."""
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
        """Return whether a candidate that leaves this noise inside its hull could win, and so is worth measuring."""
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
        leader = self.leaders.get(system.dimension)
        if leader is None:
            return True
        # Where a named set leaves only noise, a rich one that is a little closer has laid a sheet on each side of that.
        rich = system.degree > 2 and model.parameters > leader.model.parameters and leader.model.family.is_named
        if rich and 2 * noise > leader.noise and leader.white and leader.thickness < 0.01:
            return False
        refinable = 1.0 if self.provisional else max(1 - 3 * noise / frame.scales[0], _REFINABLE)
        noise = max(refinable * noise, self.rules.floor)
        saved = count * system.rank * log(leader.noise / noise)
        spent = parameter_cost(model, leader.noise, count, self.rules.sampled)
        spent -= parameter_cost(leader.model, leader.noise, count, self.rules.sampled)
        spent += count * (self.rules.prices.of_freedom(model) - self.rules.prices.of_freedom(leader.model))
        if self.provisional:
            return saved > spent
        # The leader's noise flatters it if it leaves outliers, or if it is richer and has cut the noise into layers.
        has_outliers = leader.projection.distances.max() > 10 * sqrt(system.codimension) * leader.noise
        may_be_layered = spent < 0 and noise < 2.2 * leader.noise
        return saved > spent or has_outliers or may_be_layered

    def _outdoes(self, leader: Fit, dimension: int, noise: float) -> bool:
        """Return whether the leader is a thin set of higher dimension that the points fill, with far less noise."""
        if leader.system.dimension <= dimension or self.rules.dimension is not None or noise < _OUTDONE * leader.noise:
            return False
        return leader.thickness < _THICKEST / 10 and leader.local_dimension > leader.system.dimension - 0.4

    def _extend(self, sample: Sample, fit: Fit) -> None:
        """Add equations of higher degree that vanish as well, and are no multiples of those that the fit has.

        They either cut the set down to a lower dimension or, on exact points, complete its ideal.
        """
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
                    lower = self.enter(model)
                    if lower and self.leaders[model.system.dimension] is lower:
                        return self._extend(sample, lower)
                elif completing:
                    system = model.system
                    self.leaders[system.dimension] = replace(fit, model=model)
                    break

    def winner(self) -> Fit | None:
        """Return the leader of least cost among the allowed dimensions. Unless provisional, it must be thin."""
        fits = [fit for dimension, fit in self.leaders.items() if self.rules.dimension in (None, dimension)]
        if self.provisional:
            return fits[0] if len(fits) == 1 else min(fits, key=self._cost, default=None)
        return min(filter(_is_thin, fits), key=self._cost, default=None)


def _rounds(sizes: dict[Family, int]) -> list[list[Family]]:
    """Group consecutive families that are alike in cost and in needing a start, given each one's number of terms."""

    def kind(family: Family) -> tuple[bool, int]:
        least_tier = 1 if family.degree > 2 else 0
        return family.linear, max(sizes[family] // _CHEAP_TERMS, least_tier)

    return [list(group) for _, group in groupby(sizes, kind)]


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
    """Return whether a set is thin enough to count as structure.

    One that is fairly thick must also describe the points more briefly than a box or a Gaussian that fills its hull.
    """
    frame = fit.system.frame
    if fit.thickness < _THICKEST / 10 or not fit.system.rank:
        return fit.thickness < _THICKEST
    inside = (fit.points - frame.origin) @ frame.axes
    filled = min(np.log(WIDTH * inside.std(axis=0)).sum(), np.log(np.ptp(inside, axis=0)).sum())
    across = (len(frame.origin) - frame.span) * log(WIDTH * fit.noise)
    return fit.thickness < _THICKEST and fit.cost / len(inside) < filled + across
