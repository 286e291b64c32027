"""Find the few terms of equations that were fitted over many monomials.

Testing each of a thousand monomials in turn takes minutes. With little noise there is no need to: the coefficients
that are really zero lie orders of magnitude below the others, and a refit of those others confirms the choice.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np

from ..fitting.neighbours import spread
from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count
from .covariance import CLEAN, EPSILON
from .echelon import Basis, Equation, extent
from .fitted_system import FittedSystem
from .short_basis import Measured, MeasuredTerms, shortened
from .term_estimate import TermEstimate
from .terms import Powers, as_sparse

# With fewer monomials than this, each is tested in turn.
_MANY_MONOMIALS = 100
# The terms that stay must be this many times the size of the others, and at most this share of all.
_GAP, _MOST_SHARE = 1e3, 1 / 3
# A refit may have residuals of this many times the noise of the set.
_NOTICEABLE = 1.3
_PROBES, _REFITTED = 100, 2000


def few_terms(fitted: FittedSystem) -> list[TermEstimate] | None:
    """Return the equations of a large system with just their clear terms, or None if those are not few or not clear."""
    system = fitted.system
    constrained = system.frame.terms is not None or fitted.shape is not None
    if constrained or not system.rank or monomial_count(system.frame.span, system.degree) < _MANY_MONOMIALS:
        return None
    equations, sizes = [], dict[Basis, Floats]()
    for equation in fitted.echelon:
        if equation.basis not in sizes:
            sizes[equation.basis] = _monomial_sizes(equation.basis, fitted.points)
        terms = _clear_terms(equation, sizes[equation.basis])
        if terms is None:
            return None
        equations.append(terms)
    shorter = shortened(equations)
    estimates = []
    for index, terms in enumerate(equations):
        estimate = refitted(fitted, {powers: each.value for powers, each in shorter.get(index, terms).items()})
        if estimate is None:
            return None
        estimates.append(estimate)
    return estimates


def refitted(fitted: FittedSystem, terms: Mapping[Powers, float]) -> TermEstimate | None:
    """Return an equation with these terms, fitted to a set's points; None if it fits them worse than the set does."""
    points = fitted.points[spread(len(fitted.points), _REFITTED)] * fitted.units
    size = extent(fitted.system.frame)
    noise = max(fitted.noise, EPSILON * size)
    allowed = max(_NOTICEABLE, CLEAN * size / noise)

    def deviations(rows: Floats) -> Floats:
        return np.broadcast_to(noise * fitted.units, rows.shape)

    estimate = TermEstimate.of(as_sparse(terms, len(fitted.columns)), points, deviations)
    if len(terms) == 1:
        return estimate
    enough = 2 * len(estimate.residuals) > len(points)
    return estimate.at_least_squares() if enough and sqrt(np.mean(estimate.residuals**2)) <= allowed else None


def _monomial_sizes(basis: Basis, points: Floats) -> Floats:
    """Return the root mean square of each monomial about the user's origin, in the basis's units."""
    scaled = points[spread(len(points), _PROBES)][:, basis.columns] * basis.stretch
    return np.sqrt(np.mean(basis.monomials(scaled) ** 2, axis=0))


def _clear_terms(equation: Equation, monomial_sizes: Floats) -> MeasuredTerms | None:
    """Return the terms above the widest gap in size, in the user's coordinates. A linear equation needs no gap."""
    basis = equation.basis
    coefficients = basis.shift @ equation.coefficients
    sizes = np.abs(coefficients) * monomial_sizes
    order = np.argsort(-sizes)
    ranked = np.maximum(np.r_[sizes[order], 0], 100 * EPSILON * sizes.max())
    candidates = len(sizes) if basis.degree == 1 else int(_MOST_SHARE * len(sizes))
    gaps = ranked[:candidates] / ranked[1 : candidates + 1]
    count = int(np.argmax(gaps)) + 1
    if gaps[count - 1] < _GAP:
        return None
    values = np.ldexp(coefficients, -(basis.monomials.exponents @ basis.powers))
    return {basis.powers_of(j): Measured(values[j], 10 * ranked[count] / sizes[j]) for j in order[:count].tolist()}
