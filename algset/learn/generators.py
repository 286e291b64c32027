"""The generators of fitted sets as features, and their exchange for exact ones."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import sympy as sp

from ..data.validation import open_points
from ..exact import floating
from ..exact.symbolic import to_flint
from ..fitting.spectrum import complement
from ..polynomials.arrays import Floats
from ..results import Decomposition, FittedSet


def squared_generators(fitted: FittedSet, points: Any) -> Floats:
    """The (points, equations) features of Equation 7.

    Each generator is scaled to an rms gradient of 1 on the data, so that near the set its square is a squared length,
    and those of different sets compare.
    """
    return open_points(points, fitted.columns).map(partial(_squares, fitted))


def _squares(fitted: FittedSet, block: Floats) -> Floats:
    system, points = fitted._system, block / fitted._units
    values = (points - system.frame.origin) @ complement(system.frame.axes)
    if system.degrees:
        slopes = np.sqrt((system.jacobians(fitted._density.landmarks) ** 2).sum(axis=2).mean(axis=0))
        values = np.hstack([values, system.values(points) / slopes])
    return values**2


def with_exact_equations(decomposition: Decomposition) -> Decomposition:
    """The same mixture around each component's exact form. It raises, with the reason, if one has none."""
    sets = tuple(map(_around_exact_form, decomposition))
    posterior = replace(decomposition._posterior, densities=tuple(fitted._density for fitted in sets))
    return replace(decomposition, _sets=sets, _posterior=posterior)


def _around_exact_form(fitted: FittedSet) -> FittedSet:
    in_units = {x: x * sp.Rational(unit) for x, unit in zip(fitted.variables, fitted._units, strict=True)}
    exact = fitted.exact(strict=True)
    generators = to_flint((f.xreplace(in_units) for f in exact.generators), fitted.variables)
    system = floating._system(sorted(generators, key=lambda f: f.total_degree()), len(in_units), fitted.dimension)
    landmarks = system.descend(fitted._density.landmarks, tolerance=1e-8).feet
    return replace(fitted, _density=replace(fitted._density, system=system, landmarks=landmarks))
