"""The state of one climb of the search: its mixture, and the terms on which that takes a candidate."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..fitting.selection import may_be_irreducible
from ..polynomials.arrays import Mask
from .cloud import Cloud
from .component import Component
from .irreducible import split
from .mixture import Mixture
from .polish import polished
from .seams import SEAM_LOSS, touching

_log = logging.getLogger(__name__)
# A change of several components at once must gain this many nats.
_CLEAR_GAIN = 3.0
# A component is much the same as an earlier one of its kind if they differ in less than this share of their points.
_SAME = 0.12


@dataclass
class State:
    """``tick`` is called for each candidate. Rules are those of ``cloud``, which may be stricter than the mixture's."""

    cloud: Cloud
    rng: np.random.Generator
    mixture: Mixture
    tick: Callable[[], object]
    # Candidates that fell a little short. Together they may pass, since each thins the clutter around the others.
    reserve: list[Component] = field(default_factory=list)
    # The regions that were tried as one set, and the outliers among which a thorough look found nothing.
    regions: list[Mask] = field(default_factory=list)
    combed: Mask | bool = False
    _originals: dict[Component, Component] = field(default_factory=dict)
    _tried: set[tuple[str, frozenset[Component]]] = field(default_factory=set)

    def free(self, besides: Component | None = None) -> Mask:
        """The points that no component explains down to the noise, or as well as rough sets can be."""
        rough = self.cloud.rules.rough
        settled = [c for c in self.mixture.components if c.fit.white or (rough and self.cloud.is_close(c.fit))]
        return ~self.mixture.owned([c for c in settled if c is not besides])

    def survivors(self) -> Iterator[Component]:
        """The components, less those that are dropped before their turn."""
        return (component for component in self.mixture.components if component in self.mixture.components)

    def polish(self, steps: int) -> None:
        self.mixture = polished(self.mixture, steps).pruned()

    def offer(self, candidate: Component | None, old: Sequence[Component] = (), loss: float = 0.0) -> bool:
        """Take a candidate, or its pieces if it is reducible, when that improves the mixture; say if it did by much.

        In the place of ``old`` components, it may instead bring this ``loss`` in nats on each of their residuals.
        """
        self.tick()
        if candidate is None:
            return False
        joined = self.mixture.replaced(old, [candidate])
        trial = joined.pruned(new=[candidate])
        gain, kept = trial.score - self.mixture.score, candidate in trial.components
        _log.debug("%s for %d: gain %.0f, kept %s of %d", candidate, len(old), gain, kept, len(trial.components))
        if not kept or gain <= -loss * sum(len(c.members) * c.system.codimension for c in old):
            near_miss = joined.score - self.mixture.score > -candidate.cost / 2
            if (
                near_miss
                and not old
                and candidate.fit.white
                and np.mean(self.mixture.labels[candidate.members] < 0) > 0.5
            ):
                self.reserve.append(candidate)
            return False
        if pieces := split(self.cloud, candidate, self.mixture.components, self.rng):
            _log.debug("split into %s", pieces)
            pieces = [piece for piece in pieces if piece not in self.mixture.components]
            return sum(map(self.offer, pieces)) > 0 or (len(pieces) > 1 and self.offer_together(pieces))
        absorbs = not old and len(trial.components) < len(self.mixture.components) and candidate.is_crossed
        if not may_be_irreducible(candidate.system) or (absorbs and trial.gain_across(self.mixture) < 0):
            return False
        self.is_new("split", [candidate])
        self.mixture = trial
        return bool(old) or gain > 0.1 * len(candidate.members)

    def offer_together(self, candidates: Sequence[Component], old: Sequence[Component] = ()) -> bool:
        """Take candidates in the place of any ``old`` components, if the mixture is clearly better once polished."""
        trial = self.mixture.replaced([*old, *candidates], list(dict.fromkeys(candidates))).pruned(new=candidates)
        if not any(candidate in trial.components for candidate in candidates):
            return False
        trial = polished(trial, steps=3).pruned()
        gain = trial.gain_across(self.mixture)
        if len(trial.components) > len(self.mixture.components) and self._cuts_one(candidates):
            gain -= SEAM_LOSS * sum(len(candidate.members) for candidate in candidates)
        _log.debug("together %s: gain %.0f", trial.components, gain)
        if gain >= _CLEAR_GAIN:
            self.mixture = trial
        return gain >= _CLEAR_GAIN

    def _cuts_one(self, pieces: Sequence[Component]) -> bool:
        """Whether the pieces are a component that the mixture has, cut along a seam."""
        owners = self.mixture.labels[np.concatenate([piece.members for piece in pieces])]
        owner = np.bincount(owners + 1).argmax() - 1
        return bool(owner >= 0 and np.mean(owners == owner) > 0.8 and touching(pieces, self.mixture.components[owner]))

    def is_new(self, move: str, components: Sequence[Component]) -> bool:
        """Whether a move has yet to be tried on these components, or on much the same. It then counts as tried."""
        key = (move, frozenset(map(self._original, components)))
        new = key not in self._tried
        self._tried.add(key)
        return new

    def _original(self, component: Component) -> Component:
        if component not in self._originals:
            size, mine = len(component.members), self.cloud.mask(component.members)
            alike = (
                other
                for other in dict.fromkeys(self._originals.values())
                if other.system.kind == component.system.kind
                and size + len(other.members) - 2 * mine[other.members].sum() < _SAME * size
            )
            self._originals[component] = next(alike, component)
        return self._originals[component]
