"""What the views and the estimators may read of a result beyond its public names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .decomposition import Decomposition
from .fitted_set import FittedSet


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted set in the user's coordinates divided by its ``units``: one, unless noise was given per column."""

    _set: FittedSet

    @property
    def units(self) -> Floats:
        return self._set._units

    @property
    def system(self) -> System:
        return self._set._system

    @property
    def density(self) -> Density:
        return self._set._density

    @property
    def noise(self) -> float:
        return self._set._noise

    @property
    def points(self) -> Floats:
        """A sample of its rows; none if it was saved without them."""
        return self._set._points

    @property
    def anchors(self) -> Floats:
        """Points of the set where the data is: the foot of each of ``points`` or, if there are none, its landmarks."""
        return self._set._feet

    def require_points(self, purpose: str) -> None:
        if not len(self.points):
            raise ValueError(f"{purpose} needs the points, and this result was saved without them.")


def has_rows(result: Decomposition | FittedSet) -> bool:
    """Whether it holds a sample of its rows, as it does unless it was saved without them."""
    return result._derived is None if isinstance(result, FittedSet) else result._labels is not None


def outlier_sample(result: Decomposition) -> Floats:
    """A sample of the outliers, in the user's coordinates; none if it was saved without its rows."""
    return result._strays * result._posterior.units


def with_systems(result: Decomposition, systems: Sequence[System]) -> Decomposition:
    """The same mixture around other systems, which lie within the noise of its own."""
    sets = []
    for fitted, system in zip(result, systems, strict=True):
        landmarks = system.descend(fitted._density.landmarks, tolerance=1e-8).feet
        sets.append(replace(fitted, _density=replace(fitted._density, system=system, landmarks=landmarks)))
    posterior = replace(result._posterior, densities=tuple(fitted._density for fitted in sets))
    return replace(result, _sets=tuple(sets), _posterior=posterior)
