"""The default method: propose many sets, keep those that the mixture needs, and polish until nothing changes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.selection import choose
from ..polynomials.arrays import Integers, Mask
from .cloud import Cloud
from .component import Component
from .growth import grow
from .irreducible import merges, split
from .mixture import Mixture
from .patches import flat_patches
from .polish import polished, reconsidered

_ROUNDS = 6
# A round ends after this many proposals in a row have failed.
_PATIENCE = 8
# The nats against chance that make a patch worth growing. Among hundreds of random flats, the best reach about this.
_LEAST_SURPRISE = 7.0


def search(cloud: Cloud, rng: np.random.Generator, start: Mixture | None = None) -> Mixture:
    """The irreducible components of a cloud."""
    state = _Search(cloud, rng, start or Mixture(cloud))
    for _ in range(_ROUNDS):
        progress = state.propose_regions()
        progress |= state.propose_patches()
        if not state.mixture.components:
            break
        progress |= state.revise()
        if not progress or state.finished():
            break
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

    def finished(self) -> bool:
        return not self.revised and self.free().sum() < 6

    def propose_regions(self) -> bool:
        """Try all the free points as one set, and then each island of them. That settles clean and sparse data."""
        progress, free = False, self.free()
        for rows in [np.flatnonzero(free), *self.cloud.islands(free)[:30]]:
            if len(rows) < 4 or rows.tobytes() in self.seen or self.free()[rows].mean() < 0.5:
                continue
            self.seen.add(rows.tobytes())
            fit = choose(self.cloud.points[rows[spread(len(rows), self._enough())]], self.cloud.rules)
            if fit is not None:
                progress |= self.offer(grow(self.cloud, rows, self.free(), self.cloud.rules, fit.system))
        return progress

    def _enough(self) -> int:
        return 600 if self.cloud.points.shape[1] <= 3 else 2500

    def propose_patches(self) -> bool:
        progress, failures = False, 0
        for rows, free in self._seeds():
            if self.offer(grow(self.cloud, rows, free, self.cloud.rules)):
                progress, failures = True, 0
            elif (failures := failures + 1) >= _PATIENCE:
                break
        return progress

    def _seeds(self) -> Iterator[tuple[Integers, Mask]]:
        tried = np.zeros(len(self.cloud), bool)
        while (free := self.free()).sum() >= 6:
            count = 0
            for patch in flat_patches(self.cloud, np.flatnonzero(free), 40, self.rng):
                if patch.surprise > _LEAST_SURPRISE and (tried | ~self.free())[patch.rows].mean() < 0.4:
                    tried[patch.rows], count = True, count + 1
                    yield patch.rows, self.free()
            if not count:
                return

    def offer(self, candidate: Component | None, old: tuple[Component, ...] = ()) -> bool:
        """Take a candidate, or its pieces if it is reducible, when that improves the mixture by much."""
        if candidate is None:
            return False
        trial = self.mixture.replaced(old, [candidate]).pruned(spare=[candidate])
        gain = trial.score - self.mixture.score
        if candidate not in trial.components or (gain <= 0 and not old):
            return False
        if pieces := split(self.cloud, candidate, self.mixture.components, self.rng):
            return any([self.offer(piece) for piece in pieces if piece not in self.mixture.components])
        self.mixture = trial
        return bool(old) or gain > 0.1 * len(candidate.members)

    def revise(self) -> bool:
        """Polish, then let each component grow, look inside itself, change its kind, and merge."""
        cloud, self.revised = self.cloud, False
        self.mixture = polished(self.mixture, steps=2).pruned()
        for component in self.mixture.components:
            if component in self.mixture.components and component.fit.white and component.system.dimension:
                patches = flat_patches(cloud, component.members, 12, self.rng, inside=component)
                for patch in [patch for patch in patches if patch.surprise > 2 * _LEAST_SURPRISE][:2]:
                    self.revised |= self.offer(grow(cloud, patch.rows, self.free(component), cloud.rules))
            free = self.free(component)
            if component in self.mixture.components and (free.sum() - len(component.members) > 5):
                self.revised |= self.offer(grow(cloud, component.members, free, cloud.rules, component.system))
        for component in self.mixture.components:
            if component in self.mixture.components:
                if other := reconsidered(self.mixture, self.mixture.components.index(component)):
                    self.revised |= self.offer(other, old=(component,))
                elif pieces := split(cloud, component, [], self.rng) if not component.fit.white else []:
                    self.mixture, self.revised = self.mixture.replaced([component], pieces), True
        while any(self.offer(joint, tuple(group)) for group, joint in merges(cloud, self.mixture.components)):
            self.revised = True
        self.mixture = polished(self.mixture, steps=3).pruned()
        return self.revised
