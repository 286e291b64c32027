"""What the rest of the code may ask of a family of sets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...polynomials.arrays import Floats
from ...polynomials.system import Frame, Projection, System
from ..noise import median
from ..rules import Rules
from ..shapes.kinds import KINDS
from ..spectrum import Sample


class Model(NamedTuple):
    """A set, as a member of a family. ``parameters`` counts its freedom, and ``state`` is the family's own."""

    system: System
    family: "Family"
    parameters: int
    state: Floats | None = None

    @property
    def kind(self) -> tuple:
        """What stays the same when the set is refitted."""
        return self.system.kind, self.parameters

    def is_allowed(self, rules: Rules) -> bool:
        """Whether it may be an answer. With ``shapes``, other sets are only steps towards one."""
        return not rules.shapes or self.family.name(self.system) in rules.shapes

    def design_matrix(self, projection: Projection, typical_slope: float) -> Floats:
        """How far each parameter moves the set at some feet."""
        return self.family.design_matrix(self, projection, typical_slope)


class Lead(NamedTuple):
    """The closest set so far in a hull, its noise, the sample's projection, and whether the choice is provisional."""

    model: Model
    noise: float
    projection: Projection
    provisional: bool


Step = Callable[[float], Model]
"""The model at some share of a Gauss–Newton step."""


class Family(ABC):
    """``degree`` is that of its equations, and ``kinds`` are the names by which ``shapes=`` asks for it.

    A family ``is_named`` if its members are named shapes, none of which is a union. It is ``linear`` if it can be
    fitted with no start.
    """

    degree: int
    kinds: frozenset[str] = frozenset()
    is_named = True
    linear = True

    @abstractmethod
    def size(self, frame: Frame) -> int | None:
        """How many terms its equations have in a hull; None if it has no members that span the hull."""

    @abstractmethod
    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        """First fits to a sample, each with about the noise that it leaves inside the hull."""

    @abstractmethod
    def step(self, model: Model, points: Floats, weights: Floats, projection: Projection) -> Step:
        """Gauss–Newton on the weighted squared distances, which also follows the points' affine hull.

        It is linearised at the feet, which carry no noise across the set. That removes the bias that pulls an
        algebraic fit of a short arc towards high curvature.
        """

    def name(self, system: System) -> str | None:
        """The one of its ``kinds`` that a member can be."""
        hull = system.dimension, system.frame.span
        return next((kind for kind in self.kinds if KINDS[kind][:2] == hull), None)

    def terms(self, frame: Frame) -> Floats | None:
        """Orthonormal (monomials, count) columns that span its equations; None if those are any of their degree."""
        return frame.terms_up_to(self.degree)

    def design_matrix(self, model: Model, projection: Projection, typical_slope: float) -> Floats:
        system = model.system
        values = system.monomials(system.frame.coordinates(projection.feet))
        if (terms := self.terms(system.frame)) is not None and len(terms) == values.shape[1]:
            values = values @ terms
        return values / np.maximum(projection.slopes / (typical_slope + 1e-300), 0.3)[:, None]


def inverse_slopes(system: System, projection: Projection) -> Floats:
    """What turns an equation's value into a distance, bounded where a singular point is within the noise."""
    bend = 3 * median(projection.distances) / system.frame.scales.min() + 1e-4
    return 1 / np.hypot(projection.slopes, min(bend, 1) * median(projection.slopes) + 1e-300)
