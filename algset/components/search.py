"""The default method: propose many sets, keep those that the mixture needs, and polish until nothing changes."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.selection import choose
from ..polynomials.arrays import Integers, Mask
from .cloud import Cloud
from .component import Component
from .factors import can_factor
from .growth import grow
from .irreducible import merges, split
from .mixture import Mixture
from .patches import flat_patches
from .polish import polished, reconsidered

_log = logging.getLogger(__name__)
_ROUNDS = 6
# A round ends after this many proposals in a row have failed.
_PATIENCE = 8
# The nats against chance that make a patch worth growing. Among hundreds of random flats, the best reach about this.
_LEAST_SURPRISE = 7.0


def search(
    cloud: Cloud,
    rng: np.random.Generator,
    count: int | None = None,
    tick: Callable[[], object] = lambda: None,
    start: Mixture | None = None,
) -> Mixture:
    """The irreducible components of a cloud."""
    state = _Search(cloud, rng, start or Mixture(cloud))
    for round_ in range(_ROUNDS):
        progress = state.propose()
        if not state.mixture.components or (round_ and not progress and not state.revised):
            break
        state.revise()
    return state.mixture


@dataclass
class _Search:
    cloud: Cloud
    rng: np.random.Generator
    mixture: Mixture
    seen: set[bytes] = field(default_factory=set)
    revised: bool = False

    def free(self, besides: Component | None = None) -> Mask:
        """The points that no component explains down to the noise."""
        return ~self.mixture.owned([c for c in self.mixture.components if c.fit.white and c is not besides])

    def propose(self) -> bool:
        """Offer sets for the points that have none. Large loose fits wait until the end, as they would hide better ones."""
        loose: list[Component] = []
        progress, failures = self.propose_regions(loose), 0
        left = np.sum(self.mixture.labels < 0)
        for rows in self._seeds():
            if self.offer(grow(self.cloud, rows, self.free(), self.cloud.rules)):
                progress, failures = True, 0
            elif (failures := failures + 1) >= _PATIENCE:
                break
            if (now := np.sum(self.mixture.labels < 0)) < 0.75 * left:
                left = now
                self.propose_regions(loose)
        return any([self.offer(candidate) for candidate in reversed(loose)]) or progress

    def propose_regions(self, loose: list[Component]) -> bool:
        """Try all the free points as one set, and then each island of them. That settles clean and sparse data."""
        progress, free = False, self.free()
        for rows in [np.flatnonzero(free), *self.cloud.islands(free)[:30]]:
            if len(rows) < 4 or rows.tobytes() in self.seen or self.free()[rows].mean() < 0.5:
                continue
            self.seen.add(rows.tobytes())
            fit = choose(self.cloud.points[rows[spread(len(rows), self._enough())]], self.cloud.rules)
            candidate = fit and grow(self.cloud, rows, self.free(), self.cloud.rules, fit.system)
            if candidate and candidate.fit.white:
                progress |= self.offer(candidate)
            elif candidate:
                loose.append(candidate)
        return progress

    def _enough(self) -> int:
        return 600 if self.cloud.points.shape[1] <= 3 else 2500

    def _seeds(self) -> Iterator[Integers]:
        tried = np.zeros(len(self.cloud), bool)
        while len(among := np.flatnonzero(self.mixture.labels < 0)) >= 6:
            count = 0
            for patch in flat_patches(self.cloud, among, 40, self.rng):
                if patch.surprise > _LEAST_SURPRISE and (tried | (self.mixture.labels >= 0))[patch.rows].mean() < 0.4:
                    tried[patch.rows], count = True, count + 1
                    yield patch.rows
            if not count:
                return

    def offer(self, candidate: Component | None, old: tuple[Component, ...] = ()) -> bool:
        """Take a candidate, or its pieces if it is reducible, when that improves the mixture by much."""
        if candidate is None:
            return False
        trial = self.mixture.replaced(old, [candidate]).pruned(spare=[candidate])
        gain = trial.score - self.mixture.score
        _log.debug(
            "%s replacing %d: gain %.0f, kept %s of %d",
            candidate,
            len(old),
            gain,
            candidate in trial.components,
            len(trial.components),
        )
        if candidate not in trial.components or (gain <= 0 and not old):
            return False
        if pieces := split(self.cloud, candidate, self.mixture.components, self.rng):
            _log.debug("split into %s", pieces)
            return any([self.offer(piece) for piece in pieces if piece not in self.mixture.components])
        self.mixture = trial
        return bool(old) or gain > 0.1 * len(candidate.members)

    def revise(self) -> None:
        """Polish, then let each component look inside itself, grow, change its kind, and merge."""
        cloud, self.revised = self.cloud, False
        _log.debug("revising %s", self.mixture.components)
        self.mixture = polished(self.mixture, steps=2).pruned()
        for component in self._survivors():
            patches = flat_patches(cloud, component.members, 12, self.rng, component if component.fit.white else None)
            for patch in [patch for patch in patches if patch.surprise > 2 * _LEAST_SURPRISE][:3]:
                if component in self.mixture.components:
                    self.revised |= self.offer(
                        grow(cloud, patch.rows, self.free(component), cloud.rules, ceiling=component.noise)
                    )
        _log.debug("regrow")
        for component in self._survivors():
            if (free := self.free(component)).sum() - len(component.members) > 5:
                self.revised |= self.offer(grow(cloud, component.members, free, cloud.rules, component.system))
        _log.debug("reconsider")
        for component in self._survivors():
            if other := reconsidered(self.mixture, self.mixture.components.index(component)):
                self.revised |= self.offer(other, old=(component,))
            elif pieces := split(cloud, component, [], self.rng) if can_factor(component.system) else []:
                self.mixture, self.revised = self.mixture.replaced([component], pieces), True
        _log.debug("merge")
        while any(self.offer(joint, tuple(group)) for group, joint in merges(cloud, self.mixture.components)):
            self.revised = True
        self.mixture = polished(self.mixture, steps=3).pruned()

    def _survivors(self) -> Iterator[Component]:
        """The components, less those that are dropped before their turn."""
        return (component for component in self.mixture.components if component in self.mixture.components)
