"""A mixture of sets that were fitted apart from each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fitting.neighbours import LANDMARKS
from ..fitting.noise import noise_level
from ..mixture.background import Background
from ..mixture.density import Density
from ..mixture.posterior import Posterior
from ..polynomials.arrays import Floats
from ..polynomials.rescaling import rescaled
from .fitted_set import FittedSet
from .landmarks import stand_ins
from .sparse_density import SparsePosterior, independent_columns

_OUTLIERS = 1e-3


def mixture_of(sets: Sequence[FittedSet]) -> Posterior | SparsePosterior:
    """Return the mixture of some sets in the same columns, weighted by their counts, with a few outliers."""
    if any(len(fitted.columns) != len(sets[0].columns) for fitted in sets):
        raise ValueError("The sets must have the same columns.")
    counts = np.array([fitted.count for fitted in sets])
    anchors = np.vstack([fitted._representation.anchors * fitted._units for fitted in sets])
    if not all(isinstance(fitted._density, Density) for fitted in sets):
        log_densities = tuple(fitted._representation.log_density for fitted in sets)
        return SparsePosterior(log_densities, independent_columns(anchors), np.r_[counts / counts.sum(), _OUTLIERS])

    units = sets[0]._units
    if not all(np.array_equal(each._units, units) or each._standardised or sets[0]._standardised for each in sets):
        raise ValueError("The sets must have the same columns and, if noise was given per column, the same noise.")
    densities = tuple(_in_units(fitted, units) for fitted in sets)
    background = Background.around(anchors / units, max(density.scale for density in densities))
    clutter = np.full(len(background), _OUTLIERS / len(background))
    return Posterior(densities, background, np.r_[counts / counts.sum(), clutter], units)


def _in_units(fitted: FittedSet, units: Floats) -> Density:
    """Return the density of a set whose columns may have been standardised otherwise."""
    density, factors = fitted._density, fitted._units / units
    if (factors == 1).all():
        return density
    system = rescaled(density.system, factors)
    points = stand_ins(fitted._representation.anchors, density.scale, LANDMARKS) * factors
    scale = noise_level(system.descend(points).distances, max(system.codimension, 1))
    return replace(density, system=system, scale=scale, landmarks=density.landmarks * factors)
