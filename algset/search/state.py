"""The state of one search, which the loop and the proposers share."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from ..fitting.rules import Rules
from ..mixture.cloud import Cloud
from ..mixture.component import THIN, Component
from ..mixture.objective import Mixture
from ..polynomials.arrays import Mask
from .patches import Patch
from .prior import Prior
from .thresholds import COARSE, FILLED


class Move(NamedTuple):
    """A proposed change of a mixture. A birth, death, merger, split or refit removes and adds some components."""

    removed: Sequence[Component]
    added: Sequence[Component]


@dataclass
class Budget:
    """A limit on time: the ``deadline`` by ``time.monotonic``, and whether it has cut work short (``spent``)."""

    deadline: float = np.inf
    spent: bool = False

    @classmethod
    def of(cls, seconds: float) -> "Budget":
        """Return a budget that ends this many seconds from now."""
        return cls(time.monotonic() + seconds)

    def is_left(self) -> bool:
        """Return whether there is time left. Once there is none, the budget is marked as spent."""
        self.spent = self.spent or time.monotonic() > self.deadline
        return not self.spent


@dataclass
class State:
    """The mixture that a search is improving, and its memory of what has been tried."""

    mixture: Mixture
    prior: Prior
    rng: np.random.Generator
    budget: Budget
    # The number of components that the user asked for, if any.
    wanted: int | None = None
    # The candidates that wait until those with less noise have had their turn.
    pool: list[Component] = field(default_factory=list)
    # The last patches that were found, with the rows that they were sought among.
    patches: tuple[Mask | None, list[Patch]] = (None, [])
    # The components that would have lowered the cost, but that the prior did not permit.
    ruled_out: list[Component] = field(default_factory=list)
    # Whether no proposer has a move left.
    exhausted: bool = False
    # The last set of the next degree that was found for a lone component.
    higher: Component | None = None
    # The components on which another step of EM would gain next to nothing.
    converged: set[Component] = field(default_factory=set)
    _earlier: dict[Component, Component] = field(default_factory=dict)
    _tried: set[Hashable] = field(default_factory=set)
    _searched: dict[str, list[Mask]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        cloud: Cloud,
        prior: Prior,
        rng: np.random.Generator,
        budget: Budget,
        wanted: int | None = None,
        start: Sequence[Component] = (),
    ) -> "State":
        """Return the state in which a search of a cloud under a prior begins, with some components or with none."""
        return cls(Mixture(cloud.priced(prior.prices), start), prior, rng, budget, wanted)

    @property
    def cloud(self) -> Cloud:
        return self.mixture.cloud

    @property
    def rules(self) -> Rules:
        return self.mixture.cloud.rules

    def origins(self, *components: Component) -> frozenset[Component]:
        """Return, for each of some components, the earliest component that it is much the same as."""
        return frozenset(self._earlier.get(component.origin, component.origin) for component in components)

    def succeed(self, removed: Sequence[Component], added: Sequence[Component]) -> None:
        """Note which new components are only old ones that were built again, so that nothing is tried twice."""
        for new, old in product(added, removed):
            (first,) = self.origins(old)
            if new.model.kind == first.model.kind and first.is_much_like(new.members, new.noise):
                self._earlier[new.origin] = first

    def is_new(self, *key: Hashable) -> bool:
        """Return whether something has yet to be tried, and record it as tried.

        The key is a name and any further values. Components in it that are much the same count as equal.
        """
        key = tuple(self.origins(part) if isinstance(part, Component) else part for part in key)
        new = key not in self._tried
        self._tried.add(key)
        return new

    def untried(self, name: str) -> Iterator[Component]:
        """Yield the components that the proposer of this name has not seen, skipping any removed before their turn."""
        for component in self.mixture.components:
            if component in self.mixture.masses and self.is_new(name, component):
                yield component

    def is_new_region(self, name: str, region: Mask, share: float) -> bool:
        """Return whether a mask of rows has yet to be searched under this name, and if so record it.

        It is new if it differs from each of the last 40 such masks in more than this ``share`` of its number of rows.
        """
        earlier = self._searched.setdefault(name, [])
        new = all(np.count_nonzero(region ^ old) > share * np.count_nonzero(region) for old in earlier[-40:])
        if new:
            earlier.append(region)
        return new

    def free(self) -> Mask:
        """Return a mask of the rows that a new set may take: outliers, and members of unsettled components."""
        free = self.mixture.unexplained
        for component in self.mixture.masses:
            if not self.is_settled(component):
                free[component.members] = True
        return free

    def is_settled(self, component: Component) -> bool:
        """Return whether a component fits so well that no other set need be sought for its members.

        It must be thin, have little noise, and be filled by its members. Its residuals must be white, or else small
        under a prior that allows misfit.
        """
        return (
            component.thickness < THIN
            and component.noise < COARSE
            and component.filling > FILLED
            and (component.white or (component.close and self.prior.prices.allows_misfit))
        )


Proposer = Callable[[State], Iterator[Move]]
"""A function that yields the moves it has not tried yet, and accepts none. The mixture may change after each move."""
