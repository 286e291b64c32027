"""The default method: climb to a good mixture and, where noise leaves room for doubt, again by other routes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..data.quantisation import dithered
from .cloud import Cloud
from .component import describe
from .counted import counted
from .cyclides import may_have_cyclides, rejoined, with_cyclides
from .factors import can_factor
from .interaction import as_independent_flats
from .mixture import Mixture
from .proposals import propose
from .revisions import revise, take_apart
from .rough import ROUGH, climb_rough, rough_share
from .sharpening import sharpened
from .slab import as_one_flat
from .state import State
from .tidying import tidied, without_idle_clutter

_MOST_ROUNDS, _MOST_CLIMBS = 6, 4
# No further climb begins once the candidates, times the points that each was measured on, are this many.
_MOST_WORK = 250_000
# Two mixtures agree if they have the same kinds of sets, and part this share of the points alike.
_AGREEMENT = 0.93
# The share of the points that a last revision may turn into outliers.
_MOST_LOST = 0.02
# The share of outliers, and their number, among which a set may have been missed.
_CLUTTERED, _FEWEST_COMBED = 0.3, 100


def search(
    cloud: Cloud,
    rng: np.random.Generator,
    count: int | None = None,
    tick: Callable[[], object] = lambda: None,
    start: Mixture | None = None,
) -> Mixture:
    """The irreducible components of a cloud, ``count`` of them if that is given. ``tick`` marks each candidate.

    A search that goes on from a ``start`` finds at most that many.
    """
    climber = _Climber(rng, tick)
    best = tidied(climber.best(start or Mixture(_dithered(cloud, rng)), count if start is None else None))
    if start is None and count in (None, 1):
        best = as_one_flat(best)
    if start is None and not _is_complete(best, count):
        best = as_independent_flats(best, count, rng)
    if count is not None and (start is None or len(best.components) > count):
        # A climb that lost to a mixture of another count may beat what is left of that.
        rivals = [summit for summit in climber.summits if len(summit.components) == count != len(best.components)]
        best = max([counted(best, count, rng), *rivals], key=lambda mixture: mixture.merit)
    return without_idle_clutter(sharpened(best, cloud))


@dataclass
class _Climber:
    rng: np.random.Generator
    tick: Callable[[], object]
    candidates: int = 0
    summits: list[Mixture] = field(default_factory=list)

    def best(self, start: Mixture, count: int | None) -> Mixture:
        cyclides = not start.components and may_have_cyclides(start.cloud)
        best = self.climb(self.cyclides(start, count) if cyclides else start)
        if rough_share(best) > ROUGH:
            return climb_rough(self.state(start), best.typical_noise)
        if cyclides and not best.is_plain:
            best = self.combed(best)
        for attempt in range(1, _MOST_CLIMBS):
            if self.candidates * len(best.cloud) > _MOST_WORK or _is_beyond_doubt(best) or best.accounts_for(count):
                break
            other = self.climb(self.quadrics(start) if attempt % 2 else start, whole_first=False)
            self.summits += [best, other]
            best, other = (other, best) if other.merit > best.merit else (best, other)
            if _agree(best, other):
                break
            best = self.crossed(best, other)
        if _is_beyond_doubt(best) and _is_complete(best, None):
            return best
        best = self.audited(best)
        return rejoined(best, self.rng) if cyclides and not best.cloud.is_crisp(best.typical_noise) else best

    def audited(self, best: Mixture) -> Mixture:
        """Revise once more. A climb tries each move once, and many failed only while their components were unripe."""
        if not best.components or best.is_plain or best.typical_noise <= best.cloud.rules.floor:
            return best
        state = self.state(best)
        revise(state)
        # A set that was joined last may have been polished into a product since, and other climbs may know its pieces.
        rivals = list(dict.fromkeys(c for summit in self.summits if summit is not best for c in summit.components))
        for component in state.survivors():
            if component.is_crossed and (rivals or can_factor(component.system)):
                take_apart(state, component, rivals)
        state.polish(steps=2)
        lost = np.mean(state.mixture.labels < 0) - np.mean(best.labels < 0)
        return state.mixture if lost < _MOST_LOST and not state.mixture.only_layers(best) else best

    def climb(self, start: Mixture, rounds: int = _MOST_ROUNDS, whole_first: bool = True) -> Mixture:
        """Propose and revise in turn. A climb that meets rough sets stops, to be made again under rough rules."""
        state, revised = self.state(start), True
        for round_ in range(rounds):
            if not (propose(state, whole_first) or revised) or not state.mixture.components:
                break
            if not round_ and rough_share(state.mixture) > 2 * ROUGH:
                break
            revised = revise(state)
            if rough_share(state.mixture) > ROUGH:
                break
        return state.mixture

    def cyclides(self, start: Mixture, count: int | None) -> Mixture:
        """A start from cyclides. In coarse noise they are found by luck, and a given count shows when that ran out."""
        best = with_cyclides(self.state(start), count)
        for _ in range(1, _MOST_CLIMBS):
            if count is None or best.accounts_for(count) or not start.cloud.is_coarse(best.typical_noise):
                break
            best = max(best, with_cyclides(self.state(start), count), key=lambda mixture: mixture.score)
        return best

    def combed(self, best: Mixture) -> Mixture:
        """Look for cyclides again among many outliers. The other sets no longer use up the patience there."""
        cloud = best.cloud
        for _ in range(1, _MOST_CLIMBS):
            if len(rows := np.flatnonzero(best.labels < 0)) < max(_CLUTTERED * len(cloud), _FEWEST_COMBED):
                break
            left = Mixture(Cloud(cloud.points[rows], cloud.rules, cloud.background))
            parts = with_cyclides(self.state(left), None).components
            found = [whole for part in parts if (whole := describe(cloud, part.system, rows[part.members]))]
            if not found or (other := self.climb(best.replaced([], found), rounds=2)).merit <= best.merit:
                break
            best = other
        return best

    def quadrics(self, start: Mixture) -> Mixture:
        """A start from sets of degree two at most, which cannot wander from one true set to another."""
        cloud = start.cloud
        if cloud.rules.degree <= 2 or cloud.rules.frame:
            return start
        low = Mixture(cloud.under(replace(cloud.rules, degree=2)), start.components)
        return Mixture(cloud, self.climb(low, rounds=1, whole_first=False).components)

    def crossed(self, best: Mixture, other: Mixture) -> Mixture:
        """The better mixture, with whatever the other can add to it."""
        state = self.state(best)
        taken = sum(state.offer_together([component]) for component in other.components)
        child = self.climb(state.mixture, rounds=2) if taken else best
        return best if child.only_layers(best) else child

    def state(self, start: Mixture) -> State:
        return State(start.cloud, self.rng, start, self._count)

    def _count(self) -> None:
        self.candidates += 1
        self.tick()


def _is_beyond_doubt(mixture: Mixture) -> bool:
    """Whether all components are crisp, or the mixture is too plain to be wrong."""
    cloud, components = mixture.cloud, mixture.components
    if all(cloud.is_crisp(component.noise) for component in components):
        return True
    # In the plane, outliers are near enough to every curve to hide it.
    cluttered = np.mean(mixture.labels < 0) > _CLUTTERED and cloud.points.shape[1] == 2
    return mixture.is_plain and not cluttered


def _agree(first: Mixture, second: Mixture) -> bool:
    if sorted(c.system.kind for c in first.components) != sorted(c.system.kind for c in second.components):
        return False
    table = np.zeros((len(first.components) + 1,) * 2)
    np.add.at(table, (first.labels, second.labels), 1)
    return bool(table.max(axis=1).sum() > _AGREEMENT * table.sum())


def _is_complete(mixture: Mixture, count: int | None) -> bool:
    """Whether the components are as many as they should be, and leave nothing but noise."""
    explained = np.mean(mixture.labels < 0) < 0.01 and all(component.fit.white for component in mixture.components)
    return bool(explained) and count in (None, len(mixture.components))


def _dithered(cloud: Cloud, rng: np.random.Generator) -> Cloud:
    points = dithered(cloud.points, cloud.neighbours, cloud.rules.floor, rng)
    return cloud if points is cloud.points else replace(cloud, points=points)
