"""The generators of fitted sets as features, and their exchange for exact ones."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from ..data.validation import open_points
from ..exact import floating
from ..exact.symbolic import to_flint
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..polynomials.system import System
from ..results import Decomposition, FittedSet
from ..results.interface import Model, with_systems


def squared_generators(fitted: FittedSet, points: Any) -> Floats:
    """The (points, equations) features of Equation 7.

    Each generator is scaled to an rms gradient of 1 on the data, so that near the set its square is a squared length,
    and those of different sets compare.
    """
    return open_points(points, fitted.columns).map(partial(_squares, fitted))


def _squares(fitted: FittedSet, block: Floats) -> Floats:
    model = Model(fitted)
    system, points = model.system, block / model.units
    values = (points - system.frame.origin) @ complement(system.frame.axes)
    if system.degrees:
        slopes = np.sqrt((system.jacobians(model.density.landmarks) ** 2).sum(axis=2).mean(axis=0))
        values = np.hstack([values, system.values(points) / slopes])
    return values**2


def with_exact_equations(decomposition: Decomposition) -> Decomposition:
    """The same mixture around each component's exact form. It raises, with the reason, if one has none."""
    return with_systems(decomposition, [_exact_system(fitted) for fitted in decomposition])


def _exact_system(fitted: FittedSet) -> System:
    in_units = {x: x * sp.Rational(unit) for x, unit in zip(fitted.variables, Model(fitted).units, strict=True)}
    exact = fitted.exact(strict=True)
    generators = to_flint((f.xreplace(in_units) for f in exact.generators), fitted.variables)
    return floating._system(sorted(generators, key=lambda f: f.total_degree()), len(in_units), fitted.dimension)
