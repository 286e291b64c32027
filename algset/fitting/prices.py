"""The surcharges by which a prior makes some sets less likely than their description length alone says."""

from typing import TYPE_CHECKING

from ..polynomials.arrays import Floats
from ..polynomials.system import System

if TYPE_CHECKING:
    from .families import Model


class Prices:
    """The nats that a prior adds for each point of a set. This class is the general prior's, and adds nothing.

    A prior that ``allows_misfit`` takes every set to be an approximation. Residuals that neighbours share are then no
    sign that a better set exists.
    """

    allows_misfit = False

    def of_freedom(self, model: "Model") -> float:
        """Return the surcharge for the degree and the number of parameters of a set."""
        return 0.0

    def of_curvature(self, system: System, feet: Floats) -> float:
        """Return the surcharge for the way in which a set bends at some of its points."""
        return 0.0

    def halved(self) -> "Prices":
        """Return the prices for a region that is still growing, and so does not yet show all of its misfit."""
        return self


NO_SURCHARGE = Prices()
