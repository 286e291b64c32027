"""What equations are derived from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..fitting.shapes import Shape
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .covariance import Estimate, Observations, motions
from .echelon import Equation, echelon
from .sparsity import Sparse, thin_out

if TYPE_CHECKING:
    import sympy as sp

_ROUND_SHAPES = ("circle", "sphere", "cylinder", "cone", "torus")


@dataclass(frozen=True, eq=False)
class FittedSystem:
    """A system with a sample of the ``points`` that it was fitted to, and their ``noise``.

    All three are in the user's ``columns`` divided by the ``units``. ``fractions`` is all the rows in the user's
    own coordinates, if they are exact.
    """

    columns: tuple[str, ...]
    units: Floats
    system: System
    shape: Shape | None
    noise: float
    points: Floats
    fractions: np.ndarray | None

    @property
    def dimension(self) -> int:
        return self.system.dimension

    @cached_property
    def variables(self) -> "tuple[sp.Symbol, ...]":
        import sympy as sp

        return tuple(sp.Symbol(name) for name in self.columns)

    @cached_property
    def echelon(self) -> list[Equation]:
        """The equations in reduced echelon form, by ascending degree."""
        return list(echelon(self.system, self.units)) if self.system.codimension else []

    @cached_property
    def sparse(self) -> list[Sparse]:
        """The equations in echelon form, without the terms that the points cannot tell from zero."""
        system, shape = self.system, self.shape
        if not system.codimension:
            return []
        bound = len(system.degrees) == 1 and system.frame.terms is None
        directions = motions(system, rigid=shape.kind in _ROUND_SHAPES) if shape and bound else None
        observations = Observations.of(system, self.points, self.noise)
        equations = self.echelon if directions is None else echelon(system, self.units, directions)
        estimates = [Estimate.of(equation, observations) for equation in equations]
        return thin_out(estimates, observations, system.codimension)
