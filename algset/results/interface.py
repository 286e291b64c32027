"""What the views and the estimators may read of a result beyond its public names."""

from dataclasses import dataclass, replace

from ..equations.terms import from_flint
from ..mixture.density import Density
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from .decomposition import Decomposition
from .fitted_set import FittedSet


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted set in the user's coordinates divided by its ``units``, whether it is dense or sparse."""

    _set: FittedSet

    @property
    def units(self) -> Floats:
        """One for each column, unless noise was given per column or the columns were standardised."""
        return self._set._units

    @property
    def expandable(self) -> bool:
        """Whether it has a ``system`` and a ``density``. A sparse set of high degree in many columns has not."""
        return self._set._representation.expandable

    @property
    def system(self) -> System:
        """The equations over all monomials. It raises ``ValueError`` unless the set is ``expandable``."""
        return self.density.system

    @property
    def density(self) -> Density:
        """The density around ``system``."""
        return self._set._representation.expanded

    @property
    def codimension(self) -> int:
        """The number of directions that its noise takes."""
        return self.density.codimension if self.expandable else len(self.units) - self._set.dimension

    @property
    def noise(self) -> float:
        """The standard deviation of the ``offsets`` in each of those directions."""
        return self._set._noise

    @property
    def points(self) -> Floats:
        """A sample of its rows; none if it was saved without them."""
        return self._set._points

    @property
    def anchors(self) -> Floats:
        """Points of the set where the data is: the foot of each of ``points`` or, if there are none, its landmarks."""
        return self._set._representation.feet

    @property
    def offsets(self) -> Floats:
        """Each of ``points`` less its foot. Where cells differ in their noise, they are scaled to have ``noise``."""
        return self._set._representation.offsets

    def generator_values(self, block: Floats) -> Floats:
        """Return the (points, equations) values at rows in the user's coordinates.

        Each equation is scaled to a root mean square gradient of one on the data, so that its value is a length.
        """
        return self._set._representation.generator_values(block)

    def require_points(self, purpose: str) -> None:
        """Raise ``ValueError`` if the set was saved without its rows. ``purpose`` is the subject of the message."""
        if not len(self.points):
            raise ValueError(f"{purpose} needs the points, and this result was saved without them.")


def has_rows(result: Decomposition | FittedSet) -> bool:
    """Return whether a result holds a sample of its rows, as it does unless it was saved without them."""
    return result._derived is None if isinstance(result, FittedSet) else result._labels is not None


def outlier_sample(result: Decomposition) -> Floats:
    """Return a sample of the outliers, in the user's coordinates; none if it was saved without its rows."""
    return result._strays * result._posterior.units


def with_exact_equations(result: Decomposition) -> Decomposition:
    """Return the same mixture around each component's exact form. It raises, with the reason, if one has none."""
    from ..exact.symbolic import to_flint

    sets = []
    for fitted in result:
        generators = to_flint(fitted.exact(strict=True).generators, fitted.variables)
        sets.append(replace(fitted, _density=fitted._representation.density_around(list(map(from_flint, generators)))))
    posterior = replace(result._posterior, densities=tuple(fitted._density for fitted in sets))
    return replace(result, _sets=tuple(sets), _posterior=posterior)
