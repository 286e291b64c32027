"""Tell the factors of an approximate polynomial apart, by Ruppert's (1999) closed differential forms.

If f = g·h, then ω = dg/g is closed, and equals G/f for polynomials G of lower degree than f. On the points of g,
G = ∇f; on those of h, G = 0. An irreducible f has no such form but df/f. So the form that is most nearly closed
gives each point a number that says which factor it lies on (Gao, Kaltofen, May, Yang and Zhi 2004).
"""

from itertools import combinations

import numpy as np

from ...fitting.neighbours import spread
from ...fitting.spectrum import complement, normalised_null_space, triangular_factor
from ...polynomials.arrays import Floats
from ...polynomials.monomials import monomial_count, monomials
from ...polynomials.system import System

# A polynomial is not factored if the form G has more coefficients than this.
_MOST_UNKNOWNS = 200


def can_factor(system: System) -> bool:
    """Return whether a system is one equation, of degree two or more, that is small enough to be factored."""
    span = system.frame.span
    return len(system.degrees) == 1 < system.degree and span * monomial_count(span, system.degree - 1) <= _MOST_UNKNOWNS


def sides(system: System, feet: Floats, rng: np.random.Generator) -> Floats:
    """Return a score for each of some (points, columns) ``feet`` on a hypersurface.

    Its sign says which of two factors the point most likely lies on, and its size says how surely.
    """
    span, at = system.frame.span, system.frame.coordinates(feet)
    lower = monomials(span, system.degree - 1)
    gradient = system.monomials.derivatives(system.coefficients)[0]
    basis = lower(at)
    slopes = basis @ gradient.T
    squares = np.einsum("pv,pv->p", slopes, slopes) + 1e-300

    # The forms are compared on the points, and df/f is taken out.
    some = spread(len(at), 500)
    across = (slopes[some, :, None] * basis[some, None] / np.sqrt(squares[some, None, None])).reshape(len(some), -1)
    others = complement((across.T @ (across @ gradient.ravel()))[:, None])
    probes = at[rng.integers(len(at), size=2 * gradient.size)] + 0.3 * rng.normal(size=(2 * gradient.size, span))
    curls = triangular_factor(_curls(system, probes)) @ others
    norms = across @ others / np.sqrt(len(some))
    # Few forms are seen on the points at all, so the problem is solved for the reciprocal of the quotient.
    whitened = normalised_null_space(norms, curls.T @ curls)
    form = (others @ whitened.coefficients[:, -1]).reshape(gradient.shape)
    numbers = np.einsum("pv,pv->p", basis @ form.T, slopes) / squares
    weights = np.minimum(squares, np.median(squares))
    numbers -= _threshold(numbers, weights)
    return np.clip(numbers, *np.quantile(numbers, [0.02, 0.98])) * np.sqrt(weights)


def _curls(system: System, probes: Floats) -> Floats:
    """Return the matrix that maps the coefficients of G to the values of f²·d(G/f) at (points, span) ``probes``."""
    span = system.frame.span
    lower = monomials(span, system.degree - 1)
    basis = lower(probes)
    values = system.monomials(probes) @ system.coefficients
    slopes = basis @ system.monomials.derivatives(system.coefficients)[0].T
    derivatives = lower.derivatives(np.eye(len(lower))) @ basis[:, : len(lower.raised)].T
    terms = [values * derivatives[:, v].T - basis * slopes[:, [v]] for v in range(span)]
    blocks = []
    for i, j in combinations(range(span), 2):
        block = np.zeros((len(probes), span, len(lower)))
        block[:, i], block[:, j] = terms[j], -terms[i]
        blocks.append(block.reshape(len(probes), -1))
    return np.asfortranarray(np.vstack(blocks))


def _threshold(numbers: Floats, weights: Floats) -> float:
    """Return the value that cuts some numbers into the two groups of least weighted variance (Otsu 1979)."""
    order = np.argsort(numbers)
    ordered = np.clip(numbers[order], *numbers[order[[len(order) // 50, -1 - len(order) // 50]]])
    shares = weights[order] / weights.sum()
    below = np.cumsum(shares)[:-1]
    moments = np.cumsum(shares * (ordered - shares @ ordered))[:-1]
    return float(ordered[np.argmax(moments**2 / (below * (1 - below) + 1e-12))])
