"""What a search assumes about its cloud. It stays the same from the first move to the last."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..mixture.component import Component
from ..mixture.prices import GENERAL_PRICES, MixturePrices
from ..polynomials.arrays import Integers

if TYPE_CHECKING:
    from .state import Move, Proposer, State


@dataclass(frozen=True, eq=False)
class Prior:
    """The prices of a search's objective, the proposers that it asks, and the sets that it rules out.

    The methods are vetoes. In this class they rule out nothing; a prior that knows more of the data overrides them.
    """

    name: str
    proposers: tuple["Proposer", ...]
    prices: MixturePrices = GENERAL_PRICES

    def permitted(self, state: "State", added: Sequence[Component]) -> Sequence[Component]:
        """Return those of a move's new components that may enter the mixture."""
        return added

    def permits(self, state: "State", move: "Move") -> bool:
        """Return whether a move may be tried at all."""
        return True

    def permits_seed(self, state: "State", rows: Integers, dimension: int) -> bool:
        """Return whether a set of this dimension may be grown from these rows."""
        return True

    def postpones(self, candidate: Component) -> bool:
        """Return whether a new component must wait until all other candidates have had their turn."""
        return False

    def trusts(self, component: Component) -> bool:
        """Return whether a component is so plainly right that its points are not sought on other sets."""
        return False

    def kinds_of_merger(self, parts: Sequence[Component]) -> frozenset[str]:
        """Return the only named shapes that some components may merge into; an empty set allows any set."""
        return frozenset()
