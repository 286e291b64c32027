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
    """A set as a member of a family.

    ``parameters`` counts its degrees of freedom, and ``state`` holds any parameters of the family's own, such as a
    cylinder's axis and radius.
    """

    system: System
    family: "Family"
    parameters: int
    state: Floats | None = None

    @property
    def kind(self) -> tuple:
        """The dimension, the degrees and the number of parameters, which stay the same when the set is refitted."""
        return self.system.kind, self.parameters

    def is_allowed(self, rules: Rules) -> bool:
        """Return whether the set may be an answer. If the user named ``shapes``, other sets serve only as starts."""
        return not rules.shapes or self.family.name(self.system) in rules.shapes

    def design_matrix(self, projection: Projection, typical_slope: float) -> Floats:
        """Return a matrix with a row for each foot, which says how far each parameter moves the set there."""
        return self.family.design_matrix(self, projection, typical_slope)


class Lead(NamedTuple):
    """The closest set so far in a hull, from which other families may start.

    ``noise`` is its noise level, and ``projection`` is that of the sample onto it. ``provisional`` says whether the
    choice is a quick one for a region that is still growing.
    """

    model: Model
    noise: float
    projection: Projection
    provisional: bool


Step = Callable[[float], Model]
"""The model at some share of a Gauss–Newton step."""


class Family(ABC):
    """A kind of set that can be fitted to points, such as the flats, the spheres or the general cubics.

    ``degree`` is that of its equations, and ``kinds`` are the names by which ``shapes=`` asks for it. A family
    ``is_named`` if its members are named shapes, none of which is a union. It is ``linear`` if it can be fitted with no
    start.
    """

    degree: int
    kinds: frozenset[str] = frozenset()
    is_named = True
    linear = True

    @abstractmethod
    def size(self, frame: Frame) -> int | None:
        """Return how many terms its equations have in a hull, or None if none of its sets spans that hull."""

    @abstractmethod
    def candidates(self, sample: Sample, rules: Rules, lead: Lead | None) -> Iterator[tuple[Model, float]]:
        """Yield first fits to a sample, each with an estimate of the noise that it leaves inside the hull."""

    @abstractmethod
    def step(self, model: Model, points: Floats, weights: Floats, projection: Projection) -> Step:
        """Return one Gauss–Newton step on the weighted squared distances, which also refits the affine hull.

        It is linearised at the feet, which carry no noise across the set. That removes the bias that pulls an algebraic
        fit of a short arc towards high curvature.
        """

    def name(self, system: System) -> str | None:
        """Return the one of the family's ``kinds`` that has this system's dimension and span, or None."""
        hull = system.dimension, system.frame.span
        return next((kind for kind in self.kinds if KINDS[kind][:2] == hull), None)

    def terms(self, frame: Frame) -> Floats | None:
        """Return orthonormal (monomials, count) columns that span its equations, or None if any polynomial may."""
        return frame.terms_up_to(self.degree)

    def design_matrix(self, model: Model, projection: Projection, typical_slope: float) -> Floats:
        """Return how far each term's coefficient moves the set at each foot, relative to a ``typical_slope``."""
        system = model.system
        values = system.monomials(system.frame.coordinates(projection.feet))
        terms = self.terms(system.frame)
        if terms is not None and len(terms) == values.shape[1]:
            values = values @ terms
        return values / np.maximum(projection.slopes / (typical_slope + 1e-300), 0.3)[:, None]


def inverse_slopes(system: System, projection: Projection) -> Floats:
    """Return the factor at each foot that turns an equation's value into a distance.

    It is bounded where a singular point is within the noise.
    """
    bend = 3 * median(projection.distances) / system.frame.scales.min() + 1e-4
    return 1 / np.hypot(projection.slopes, min(bend, 1) * median(projection.slopes) + 1e-300)
