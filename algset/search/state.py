"""What the loop and the proposers share."""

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
    """Birth, death, merger, split and change of family all remove some components and add others."""

    removed: Sequence[Component]
    added: Sequence[Component]


@dataclass
class Budget:
    """The clock at which work must end, and whether it had to."""

    deadline: float = np.inf
    spent: bool = False

    @classmethod
    def of(cls, seconds: float) -> "Budget":
        return cls(time.monotonic() + seconds)

    def is_left(self) -> bool:
        self.spent = self.spent or time.monotonic() > self.deadline
        return not self.spent


@dataclass
class State:
    """The ``pool`` holds candidates that wait until finer ones have had their turn."""

    mixture: Mixture
    prior: Prior
    rng: np.random.Generator
    budget: Budget
    wanted: int | None = None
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
        """The earliest components that these are much the same as."""
        return frozenset(self._earlier.get(component.origin, component.origin) for component in components)

    def succeed(self, removed: Sequence[Component], added: Sequence[Component]) -> None:
        """Note which new components are only old ones that were built again, so that nothing is tried twice."""
        for new, old in product(added, removed):
            (first,) = self.origins(old)
            if new.model.kind == first.model.kind and first.is_much_like(new.members, new.noise):
                self._earlier[new.origin] = first

    def is_new(self, *key: Hashable) -> bool:
        """Whether something has yet to be tried on these components, or on much the same. It then counts as tried."""
        key = tuple(self.origins(part) if isinstance(part, Component) else part for part in key)
        new = key not in self._tried
        self._tried.add(key)
        return new

    def untried(self, name: str) -> Iterator[Component]:
        """The components that are new to a proposer, less those that are removed before their turn."""
        for component in self.mixture.components:
            if component in self.mixture.masses and self.is_new(name, component):
                yield component

    def is_new_region(self, name: str, region: Mask, share: float) -> bool:
        """The same for some rows, which must differ from each earlier region by a share of their number."""
        earlier = self._searched.setdefault(name, [])
        if new := all(np.count_nonzero(region ^ old) > share * np.count_nonzero(region) for old in earlier[-40:]):
            earlier.append(region)
        return new

    def free(self) -> Mask:
        """The rows that no component explains as well as the data allows."""
        free = self.mixture.unexplained
        for component in self.mixture.masses:
            if not self.is_settled(component):
                free[component.members] = True
        return free

    def is_settled(self, component: Component) -> bool:
        """Whether a component is thin, and leaves only noise or the roughness that the others leave too."""
        return (
            component.thickness < THIN
            and component.noise < COARSE
            and component.filling > FILLED
            and (component.white or (component.close and self.prior.prices.allows_misfit))
        )


Proposer = Callable[[State], Iterator[Move]]
"""Yields the moves that it has not tried yet, and never accepts one. The mixture may change after each."""
