"""The part of the objective that a prior chooses: surcharges for one component, and for a pair that join smoothly."""

from typing import TYPE_CHECKING

from ..fitting.prices import Prices

if TYPE_CHECKING:
    from .component import Component

# The nats for each point of the smaller of two surfaces with a seam. That is nearly the one bit which says on which
# side of the seam the point lies.
_SEAM = 0.6
# The nats for each such point if the larger surface is a named shape.
_NAMED_SEAM = 0.2
# The nats that say where a general surface stops, which are those of three parameters.
_PLACE = 15.0


class MixturePrices(Prices):
    """The general prior's prices in a mixture.

    Each depends on one component or one pair alone, so a change in one place leaves the cost of all others as it was.
    """

    def of_component(self, component: "Component") -> float:
        """Return the nats that the prior adds to a component's description length."""
        return 0.0

    def of_seam(self, small: "Component", large: "Component") -> float:
        """Return the nats that two surfaces pay if they join smoothly.

        Two general surfaces can follow any one, and their densities would describe the border between them for nothing.
        """
        if large.model.family.is_named:
            return _NAMED_SEAM * len(small)
        return _SEAM * len(small) + _PLACE


GENERAL_PRICES = MixturePrices()
