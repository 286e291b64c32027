"""One climb of the search: propose many sets, keep those that the mixture needs, and revise until nothing changes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import log

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.noise import EFFECT_SIZE
from ..fitting.selection import choose, may_be_irreducible
from ..polynomials.arrays import Integers, Mask
from ..polynomials.system import System
from .cloud import Cloud
from .component import Component
from .factors import can_factor
from .growth import grow
from .irreducible import split
from .merging import joint, mergeable
from .mixture import Mixture
from .partition import best_effort
from .patches import GLANCE, QUICK, THOROUGH, Effort, Patch, find_patches
from .polish import polished, reconsidered
from .regrouping import regroupings
from .simplify import is_close, rough_share, simplified, typical_noise

_log = logging.getLogger(__name__)
_ROUNDS = 6
# A cloud is rough if sets that fit only nearly hold this share of the points, or twice that before any revision.
ROUGH = 0.42
# A round ends after this many proposals in a row have failed; and so many for patches that are no finer.
_PATIENCE, _PATIENCE_PER_SCALE = 12, 5
# A change of several components at once must gain this many nats.
_CLEAR_GAIN = 3.0
# Where noise is not crisp, a merge may lose only this many nats on each residual.
_NOISY_LOSS = 0.1
_MOST_REJOINED = 6


@dataclass
class Climb:
    """A mixture, and the moves that improve it. ``tick`` is called for each candidate."""

    cloud: Cloud
    rng: np.random.Generator
    mixture: Mixture
    tick: Callable[[], object]
    seen: list[Mask] = field(default_factory=list)
    tried: dict[str, list[list[tuple[tuple, Mask]]]] = field(default_factory=dict)
    revised: bool = False
    # The outliers among which a thorough look last found nothing.
    combed: Mask | bool = False
    near_misses: int = 0
    # Whether to try the whole cloud as one set first. That is quick, but in heavy noise a loose fit can pass for true.
    whole_first: bool = True
    # Candidates that fell a little short. Together they may pass, since each thins the clutter around the others.
    reserve: list[Component] = field(default_factory=list)

    def run(self, rounds: int = _ROUNDS) -> Mixture:
        """Propose and revise in turn. A climb that meets rough sets stops early, to be made again under rough rules."""
        if self.cloud.rules.rough:
            return self.run_rough()
        for round_ in range(rounds):
            progress = self.propose()
            if not self.mixture.components or (round_ and not progress and not self.revised):
                break
            if not round_ and rough_share(self.mixture) > 2 * ROUGH:
                break
            self.revise()
            if rough_share(self.mixture) > ROUGH:
                break
        return self.mixture

    def run_rough(self) -> Mixture:
        """On rough sets some move would always gain. So they are found once, and then only made simpler."""
        # A product of rough sets is hard to factor, so the higher degrees must beat what quadrics have found.
        cloud = self.cloud
        self.cloud = cloud.under(replace(cloud.rules, degree=min(cloud.rules.degree, 2)))
        self.propose()
        self.cloud, self.mixture = cloud, polished(self.mixture, steps=2).pruned()
        for component in self.mixture.components if cloud.rules.degree > 2 else ():
            if component in self.mixture.components and component.system.rank:
                self.raise_degree(component)
        for component in self.mixture.components:
            if component in self.mixture.components and component.noise > 2 * typical_noise(self.mixture):
                self.look_inside(component)
        for _ in range(3):
            self.mixture = simplified(self.mixture)
            self.tried.pop("merge", None)
            if not self.mixture.components or not sum(iter(self.merge, False)):
                break
            self.mixture = polished(self.mixture, steps=3).pruned()
        return self.mixture

    def raise_degree(self, component: Component) -> None:
        """Grow a component over its neighbours too, and keep the result if that replaces several as well as they fit."""
        whole = grow(self.cloud, component.members, np.ones(len(self.cloud), bool), self.cloud.rules, component.system)
        if whole is not None and whole.system.degree > 2:
            parts = [c for c in self.mixture.components if np.isin(c.members, whole.members).mean() > 0.8]
            if sum(c.system.rank for c in parts) > 1 or whole.noise * EFFECT_SIZE < component.noise:
                self.offer(whole, tuple(parts), loss=0.05)

    def free(self, besides: Component | None = None) -> Mask:
        """The points that no component explains down to the noise, or as well as rough sets can be."""
        components = [c for c in self.mixture.components if c is not besides]
        rough = self.cloud.rules.rough
        return ~self.mixture.owned([c for c in components if c.fit.white or (rough and is_close(self.cloud, c))])

    def propose(self) -> bool:
        """Offer sets for the points that have none. Loose fits wait until the end, as they would hide better ones."""
        loose, self.near_misses = list[Component](), 0
        progress = bool(self.whole_first or self.mixture.components) and self.propose_regions(loose)
        for effort in (QUICK, THOROUGH):
            left = self.mixture.labels < 0
            if effort is THOROUGH and np.sum(left ^ self.combed) < 0.15 * left.sum():
                break
            progress |= self.propose_patches(effort, loose)
            if effort is THOROUGH and np.sum(left ^ (self.mixture.labels < 0)) < 0.02 * left.sum():
                # Candidates that nearly passed are the scent of a set that a luckier patch will grow into.
                if self.near_misses > 1 and self.propose_patches(effort, loose):
                    progress = True
                else:
                    self.combed = left
            # With nothing finer in sight, the noise is simply heavy.
            if not self.mixture.components:
                progress |= self._offer_all(loose)
        if len(self.reserve) > 1:
            progress |= self.offer_together(self.reserve)
        self.reserve = []
        if progress and self.cloud.is_crisp(typical_noise(self.mixture)):
            loose = [candidate for candidate in loose if self.cloud.is_crisp(candidate.noise)]
        return self._offer_all(loose) or progress

    def _offer_all(self, loose: list[Component]) -> bool:
        candidates, loose[:] = sorted(loose, key=lambda c: (not c.fit.white, c.noise)), []
        return any([self.offer(candidate) for candidate in candidates])

    def propose_patches(self, effort: Effort, loose: list[Component]) -> bool:
        """Grow from patches, best first. Wide ones are often mere density, so each scale has its own patience."""
        progress, left, failures = False, np.sum(self.mixture.labels < 0), list[float]()
        for patch in self._seeds(effort):
            wide = self.cloud.is_coarse(patch.width / 2) and (self.mixture.components or effort is THOROUGH)
            if sum(width < 1.5 * patch.width for width in failures) >= (1 if wide else _PATIENCE_PER_SCALE):
                continue
            waiting, candidate = len(self.reserve), grow(self.cloud, patch.rows, self.free(), self.cloud.rules)
            if candidate is not None and self._is_loose(candidate):
                loose.append(candidate)
                failures.append(patch.width)
            elif self.offer(candidate):
                progress, failures = True, [width for width in failures if width > 2 * patch.width]
            elif len(self.reserve) == waiting or len(self.reserve) % 3 == 0:
                failures.append(patch.width)
            if len(failures) >= _PATIENCE:
                break
            if (now := np.sum(self.mixture.labels < 0)) < 0.75 * left:
                left = now
                self.propose_regions(loose)
        return progress

    def _is_loose(self, candidate: Component) -> bool:
        """Whether a candidate is far less close than the components so far, or than the first should be."""
        if not self.mixture.components:
            return self.cloud.is_coarse(candidate.noise)
        return not self.cloud.is_crisp(candidate.noise) and candidate.noise > 4 * typical_noise(self.mixture)

    def propose_regions(self, loose: list[Component]) -> bool:
        """Try all the free points as one set, and then each island of them. That settles clean and sparse data."""
        progress, free = False, self.free()
        for rows in [np.flatnonzero(free), *self.cloud.islands(free)[:30]]:
            mask = np.bincount(rows, minlength=len(free)) > 0
            if len(rows) < 4 or self.free()[rows].mean() < 0.5:
                continue
            # A few points less can turn a small region into one set, but not a large one.
            if any((mask ^ other).sum() <= (len(rows) - 300) / 10 * (len(rows) > 300) for other in self.seen):
                continue
            self.seen.append(mask)
            fit = choose(self.cloud.points[rows[spread(len(rows), self._enough())]], self.cloud.rules)
            candidate = fit and grow(self.cloud, rows, self.free(), self.cloud.rules, fit.system)
            if candidate and candidate.fit.white and not self._is_loose(candidate):
                progress |= self.offer(candidate)
            elif candidate:
                loose.append(candidate)
        return progress

    def _enough(self) -> int:
        return 600 if self.cloud.points.shape[1] <= 3 else 2500

    def _seeds(self, effort: Effort) -> Iterator[Patch]:
        """Patches among the outliers, without those that are mostly inside one as fine that came before."""
        finest = np.full(len(self.cloud), np.inf)
        for _ in range(_ROUNDS):
            among = np.flatnonzero(self.mixture.labels < 0)
            if len(among) < (6 if effort is QUICK else 30):
                return
            for patch in find_patches(self.cloud, among, effort, self.rng):
                covered = (finest[patch.rows] < 1.5 * patch.width) | (self.mixture.labels[patch.rows] >= 0)
                if patch.surprise > effort.chance and covered.mean() < 0.5:
                    finest[patch.rows] = np.minimum(finest[patch.rows], patch.width)
                    yield patch
            if np.sum(self.mixture.labels < 0) > 0.98 * len(among):
                return

    def offer(
        self, candidate: Component | None, old: tuple[Component, ...] = (), loss: float = log(EFFECT_SIZE)
    ) -> bool:
        """Take a candidate, or its pieces if it is reducible, when that improves the mixture by much.

        In the place of ``old`` components, it may instead bring this ``loss`` in nats on each of their residuals.
        """
        self.tick()
        if candidate is None:
            _log.debug("none")
            return False
        joined = self.mixture.replaced(old, [candidate])
        trial = joined.pruned(spare=[candidate])
        gain, kept = trial.score - self.mixture.score, candidate in trial.components
        _log.debug(
            "%s for %d: gain %.0f, kept %s of %d",
            candidate,
            len(old),
            joined.score - self.mixture.score,
            kept,
            len(trial.components),
        )
        allowed = loss * sum(len(c.members) * c.system.codimension for c in old)
        if not kept or gain <= -allowed:
            self.near_misses += not old and joined.score > self.mixture.score
            if not old and candidate.fit.white and joined.score - self.mixture.score > -candidate.cost / 2:
                if np.mean(self.mixture.labels[candidate.members] < 0) > 0.5:
                    self.reserve.append(candidate)
            return False
        if pieces := split(self.cloud, candidate, self.mixture.components, self.rng):
            _log.debug("split into %s", pieces)
            pieces = [piece for piece in pieces if piece not in self.mixture.components]
            return any([self.offer(piece) for piece in pieces]) or (len(pieces) > 1 and self.offer_together(pieces))
        if not may_be_irreducible(candidate.system):
            return False
        self.mixture = trial
        return bool(old) or gain > 0.1 * len(candidate.members)

    def offer_together(self, candidates: Sequence[Component], old: Sequence[Component] = ()) -> bool:
        """Take several candidates, in the place of any ``old`` components, if the mixture is clearly better once it has settled with them."""
        trial = self.mixture.replaced([*old, *candidates], list(dict.fromkeys(candidates))).pruned(spare=candidates)
        if not any(candidate in trial.components for candidate in candidates):
            return False
        trial = polished(trial, steps=3).pruned()
        gain = trial.gain_across(self.mixture)
        _log.debug("together %s: gain %.0f", trial.components, gain)
        if gain < _CLEAR_GAIN:
            return False
        self.mixture = trial
        return True

    def revise(self) -> None:
        """Polish, then let each component look inside itself, grow, change its kind, merge and regroup."""
        self.revised = False
        self.mixture = polished(self.mixture, steps=2).pruned()
        for step in (self.look_inside, self.regrow, self.reconsider, self.divide):
            _log.debug("%s %s", step.__name__, self.mixture.components)
            for component in self.mixture.components:
                if component in self.mixture.components and self._is_new(step.__name__, [component]):
                    self.revised |= step(component)
        while self.merge():
            self.revised = True
        self.mixture = polished(self.mixture, steps=3).pruned()
        for _ in range(3):
            if not ((self._is_new("regroup", self.mixture.components) and self.regroup()) or self.rejoin()):
                break
            self.revised = True

    def _is_new(self, step: str, components: Sequence[Component]) -> bool:
        """Whether a step has yet to be tried on these components, or on much the same."""
        owned = [(c.system.kind, np.bincount(c.members, minlength=len(self.cloud)) > 0) for c in components]
        for earlier in self.tried.setdefault(step, []):
            if len(earlier) == len(owned) and all(
                any(kind == other and (mine ^ theirs).sum() < 0.12 * mine.sum() for other, theirs in earlier)
                for kind, mine in owned
            ):
                return False
        self.tried[step].append(owned)
        return True

    def look_inside(self, component: Component) -> bool:
        cloud, found = self.cloud, False
        patches = find_patches(cloud, component.members, GLANCE, self.rng, component if component.fit.white else None)
        for patch in [patch for patch in patches if patch.surprise > 2 * GLANCE.chance][:3]:
            if component in self.mixture.components:
                part = grow(cloud, patch.rows, self.free(component), cloud.rules, ceiling=1.4 * component.noise)
                if part and part.system.dimension == component.system.dimension and _again(part, component):
                    break
                found |= self.offer(part)
        return found

    def merge(self) -> bool:
        tolerated = EFFECT_SIZE * typical_noise(self.mixture) if self.cloud.rules.rough else 0.0
        for group in mergeable(self.mixture.components):
            whole = joint(self.cloud, group, tolerated) if self._is_new("merge", group) else None
            if whole is not None:
                loss = 2 * log(EFFECT_SIZE) if self.cloud.rules.rough else log(EFFECT_SIZE)
                if self.offer(
                    whole, group, loss if is_close(self.cloud, whole) or self.cloud.rules.rough else _NOISY_LOSS
                ):
                    return True
        return False

    def rejoin(self) -> bool:
        """In heavy noise, try one set of any degree for two components, or for all but one, and let EM judge it."""
        components = self.mixture.components
        if not 1 < len(components) <= _MOST_REJOINED or self.cloud.is_crisp(typical_noise(self.mixture)):
            return False
        for group in (*combinations(components, len(components) - 1), *combinations(components, 2)):
            if self._is_new("rejoin", group) and (len(group) > 1 or not group[0].fit.white):
                rows = np.flatnonzero(~self.mixture.owned([c for c in components if c not in group]))
                rows = rows if np.mean(self.mixture.labels < 0) < 0.05 else rows[self.mixture.labels[rows] >= 0]
                whole = best_effort(self.cloud, rows)
                if whole is None or whole.noise > 1.6 * max(c.noise for c in group):
                    continue
                if not may_be_irreducible(whole.system) or split(self.cloud, whole, group, self.rng):
                    continue
                if self.offer_together([whole], group):
                    return True
        return False

    def regrow(self, component: Component) -> bool:
        free = self.free(component)
        if free.sum() - len(component.members) <= 5:
            return False
        return self.offer(grow(self.cloud, component.members, free, self.cloud.rules, component.system))

    def reconsider(self, component: Component) -> bool:
        if other := reconsidered(self.mixture, self.mixture.components.index(component)):
            return self.offer(other, old=(component,))
        others = [c for c in self.mixture.components if c is not component]
        if pieces := split(self.cloud, component, others, self.rng) if can_factor(component.system) else []:
            self.mixture = self.mixture.replaced([component, *pieces], pieces)
        return bool(pieces)

    def divide(self, component: Component) -> bool:
        """A loose hypersurface may run between two true ones, which then lie on its two sides."""
        system, members = component.system, component.members
        if component.fit.white or system.codimension > 1 or self.cloud.is_crisp(component.noise):
            return False
        feet = component.projection.feet[members]
        above = np.einsum("pv,pv->p", self.cloud.points[members] - feet, system.normals(feet)) > 0
        same = self.cloud.under(replace(self.cloud.rules, degree=system.degree))
        halves = [half for side in (above, ~above) if (half := best_effort(same, members[side]))]
        return len(halves) == 2 and self.offer_together(halves, [component])

    def regroup(self) -> bool:
        joints = [self._irreducible(system, rows) for system, rows in regroupings(self.mixture)]
        _log.debug("regrouped %s", joints)
        together = [piece for pieces in joints for piece in pieces]
        if together and self.offer_together(together):
            return True
        return len(joints) > 1 and any([self.offer_together(pieces) for pieces in joints if pieces])

    def _irreducible(self, system: System, rows: Integers) -> list[Component]:
        whole = grow(self.cloud, rows, np.ones(len(self.cloud), bool), self.cloud.rules, system)
        return [] if whole is None else split(self.cloud, whole, self.mixture.components, self.rng) or [whole]


def _again(part: Component, whole: Component) -> bool:
    """Whether a region grown inside a component has only found that component once more."""
    shared = np.isin(whole.members, part.members).mean()
    return bool(part.noise > 0.8 * whole.noise and (shared > 0.8 or part.system.kind == whole.system.kind))
