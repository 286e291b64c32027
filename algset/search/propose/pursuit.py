"""Parts of a component that satisfy a further equation, by dual principal component pursuit (Tsakiris and Vidal 2018).

Under a bound on the degree, the only equations of a union may define a larger set, which its points do not fill. In
many dimensions no patch lies on one part alone. But among the monomials each part lies in a hyperplane of its own, and
reweighted least squares finds one that holds a sixth of the points.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...fitting.neighbours import nearest, subsample
from ...fitting.spectrum import complement, ideal_basis
from ...mixture.component import Component, build_component
from ...mixture.partition import best_component, best_fit
from ...polynomials.arrays import Floats, Integers
from ...polynomials.monomials import monomial_count, monomials
from ...polynomials.system import System
from ..irreducibility.criterion import is_simpler
from ..state import Move, State
from ..thresholds import MOST, NEAR, PIECE_NOISE, PURSUIT_SHARE, SCRAP, VANISHING

_MOST_MONOMIALS, _MOST_POINTS, _STEPS = 70, 1200, 15


def further_equations(state: State) -> Iterator[Move]:
    """Sets that span few dimensions are left to the patches."""
    for whole in state.untried("pursuit"):
        if whole.system.frame.span < 4 or state.rules.frame:
            continue
        pieces, rest, last = [], whole.members, None
        while len(rest) > SCRAP * len(whole) and (piece := _piece(state, whole, rest)):
            # The hyperplane of one part also cuts the others, and what it takes from them is left out again.
            if (purer := _piece(state, piece, piece.members)) and len(purer) > MOST * len(piece):
                piece = purer
            pieces.append(piece)
            rest = np.setdiff1d(rest, piece.members)
            last = best_component(state.cloud, rest, state.rules)
            if last and last.noise < PIECE_NOISE * whole.noise and is_simpler(last.system, whole.system):
                break
        if pieces:
            yield Move([whole], [*pieces, last] if last else pieces)


def _piece(state: State, whole: Component, among: Integers) -> Component | None:
    cloud, rows, system = state.cloud, subsample(among, _MOST_POINTS), whole.system
    degree = 2 if state.rules.degree > 1 and monomial_count(system.frame.span, 2) <= _MOST_MONOMIALS else 1
    coordinates = system.frame.coordinates(cloud.points[rows])
    values = monomials(system.frame.span, degree)(coordinates)
    if system.rank and system.degrees[0] <= degree:
        values = values @ complement(ideal_basis(system, degree))
    if len(rows) < 6 * values.shape[1]:
        return None
    whitened = np.linalg.svd(values, full_matrices=False)[0]
    for weights in _starts(whitened, coordinates * system.frame.scales, state.rng):
        residuals = np.abs(whitened @ _normal(whitened, weights))
        if (level := _low(residuals)) > VANISHING * residuals.std():
            continue
        fit = best_fit(
            cloud, rows[residuals <= 2 * level + 1e-9], replace(state.rules, degree=max(system.degree, degree))
        )
        if fit and fit.noise < PIECE_NOISE * whole.noise and _count(fit.system, degree) > _count(system, degree):
            piece = build_component(cloud, fit.model, rows[residuals <= 10 * level + 1e-9])
            # The first fit has the smallest residuals alone, so it takes the noise for less than it is.
            for _ in range(3):
                piece = piece and best_component(cloud, among[piece.gates(among) < NEAR], state.rules)
            if piece:
                return piece
    return None


def _count(system: System, degree: int) -> tuple[int, ...]:
    """How many equations it has of each degree up to one. Any small patch has more of a higher degree."""
    return tuple(system.kind[1].count(each) for each in range(1, degree + 1))


def _starts(whitened: Floats, points: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Weights on a ball of points; or on one level of a polynomial that most neighbours agree on."""
    count, size = whitened.shape
    for centre in points[rng.integers(count, size=2)]:
        weights = np.full(count, 1e-3)
        weights[np.argsort(((points - centre) ** 2).sum(axis=1))[: 2 * size]] = 1
        yield weights
    neighbours = nearest(points, points, 2, np.arange(count)).indices
    differences, strengths, turn = np.linalg.svd(np.vstack([whitened - whitened[each] for each in neighbours.T]), False)
    # The last direction is the constant, which has no differences.
    differences, closeness = differences[:, :-1], 1 / (((differences * strengths) ** 2).sum(axis=1) + 1e-300)
    # If all neighbours agree, least squares has the polynomial already.
    for polynomial in (turn[:-1].T @ (_normal(differences, closeness) / (strengths[:-1] + 1e-300)), turn[-2]):
        levels = whitened @ polynomial
        ordered, width = np.sort(levels), int(PURSUIT_SHARE * count)
        first = np.argmin(ordered[width:] - ordered[:-width])
        yield ((ordered[first] <= levels) & (levels <= ordered[first + width])) + 1e-6


def _normal(table: Floats, weights: Floats) -> Floats:
    for step in range(2 * _STEPS):
        normal = np.linalg.eigh((table.T * weights) @ table)[1][:, 0]
        residuals = table @ normal
        level = _low(np.abs(residuals))
        if step >= _STEPS and level > VANISHING * residuals.std():
            break
        # Weights that fall faster would catch on any few points at first, but later they converge sooner.
        weights = (1 + residuals**2 / (level**2 + 1e-24)) ** (-1 if step < _STEPS else -2)
    return normal


def _low(residuals: Floats) -> float:
    place = int(PURSUIT_SHARE * len(residuals))
    return float(np.partition(residuals, place)[place])
