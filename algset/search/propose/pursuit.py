"""Parts of a component that satisfy a further equation, by dual principal component pursuit (Tsakiris and Vidal 2018).

Under a bound on the degree, the only equations of a union may define a larger set, which its points do not fill. In
many dimensions no patch lies on one part alone. But among the monomials each part lies in a hyperplane of its own, and
reweighted least squares finds one that holds a sixth of the points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...fitting.neighbours import nearest, subsample
from ...fitting.noise import median
from ...fitting.spectrum import complement, ideal_basis, principal_frame
from ...mixture.component import Component, build_component
from ...mixture.partition import best_fit
from ...polynomials.arrays import Floats, Integers
from ...polynomials.monomials import monomial_count, monomials
from ...polynomials.system import System
from ..irreducibility.criterion import is_simpler
from ..state import Move, State
from ..thresholds import MOST, NEAR, PIECE_NOISE, PURSUIT_SHARE, SCRAP, VANISHING

# Quadratic equations are sought only if they have at most this many monomials.
_MOST_MONOMIALS = 70
# An equation is sought on a sample of at most this many points.
_MOST_POINTS = 2000
# Each of the two phases of reweighted least squares makes this many steps.
_STEPS = 15
# Linear equations are cheap to pursue. One of so many balls lies on a part with a third of the points, 24 times in 25.
_BALLS = 8
# No Gaussian is this many times as far out as four points in five.
_FAR = 4.0


def further_equations(state: State) -> Iterator[Move]:
    """Propose to split a component into parts with more equations. Sets in few dimensions are left to the patches."""
    for whole in state.untried("pursuit"):
        if whole.system.frame.span < 4 or state.rules.frame:
            continue
        pieces = _divided(state, whole)
        if not pieces:
            continue
        yield Move([whole], pieces)
        # What a piece leaves may be a union too, whose own equations fit it less well than the whole's did.
        if whole in state.mixture.masses and pieces[-1].system.rank > 1:
            finer = _divided(state, pieces[-1])
            if finer:
                yield Move([whole], [*pieces[:-1], *finer])


def _divided(state: State, whole: Component) -> list[Component]:
    """Return pieces of a component, followed by the set of the members that they leave; or an empty list.

    Pieces are taken off one at a time, until the rest too has more equations than the whole, or no piece is found.
    """
    pieces, rest, last = list[Component](), whole.members, None
    while len(rest) > SCRAP * len(whole):
        piece = _piece(state, whole, rest, pieces[-1:])
        if not piece:
            break
        # The hyperplane of one part also cuts the others, and what it takes from them is left out again.
        purer = _piece(state, piece, piece.members)
        if purer and len(purer) > MOST * len(piece):
            piece = purer
        # The earlier pieces may have been mere patches of the set that this one leaves.
        other = _set_of(state, np.setdiff1d(whole.members, piece.members)) if pieces else None
        if other and _is_part(other, whole):
            return [piece, other]
        pieces.append(piece)
        rest = np.setdiff1d(rest, piece.members)
        last = _set_of(state, rest)
        if last and _is_part(last, whole):
            # A first piece that has kept some points of the last has fewer equations than it should.
            first = _set_of(state, whole.members[last.gates(whole.members) > NEAR]) if len(pieces) == 1 else None
            return [first, last] if first and _is_part(first, piece) else [*pieces, last]
    return [*pieces, last] if last else pieces


def _set_of(state: State, rows: Integers) -> Component | None:
    """Return the best component for some rows, or None.

    A few points of another part would widen the affine hull, so those far out along any axis are left out of the fit.
    """
    cloud, core = state.cloud, rows
    for _ in range(2 if len(rows) > cloud.points.shape[1] else 0):
        frame = principal_frame(cloud.points[core], np.full(len(core), 1 / len(core)))
        heights = np.abs(frame.coordinates(cloud.points[core]) * frame.scales)
        core = core[(heights < _FAR * np.quantile(heights, 0.8, axis=0) + state.rules.floor).all(axis=1)]
    fit = best_fit(cloud, core, state.rules)
    return build_component(cloud, fit.model, rows) if fit else None


def _is_part(piece: Component, whole: Component) -> bool:
    """Return whether a piece is simpler than the whole, and has not much more noise."""
    return piece.noise < PIECE_NOISE * whole.noise and is_simpler(piece.system, whole.system)


def _piece(state: State, whole: Component, among: Integers, earlier: Sequence[Component] = ()) -> Component | None:
    """Return a component ``among`` some members of the whole that satisfies a further equation, or None.

    That equation may be another level set of an ``earlier`` piece's equation, so those are tried first.
    """
    cloud = state.cloud
    rows = subsample(among, _MOST_POINTS)
    system = whole.system
    degree = 2 if state.rules.degree > 1 and monomial_count(system.frame.span, 2) <= _MOST_MONOMIALS else 1
    coordinates = system.frame.coordinates(cloud.points[rows])
    values = monomials(system.frame.span, degree)(coordinates)
    if system.rank and system.degrees[0] <= degree:
        values = values @ complement(ideal_basis(system, degree))
    if len(rows) < 6 * values.shape[1]:
        return None
    whitened = np.linalg.svd(values, full_matrices=False)[0]
    known = (np.linalg.svd(c.system.values(cloud.points[rows]), False)[0][:, 0] for c in earlier if c.system.rank)
    for weights in chain(map(_densest_level, known), _starts(whitened, coordinates * system.frame.scales, state.rng)):
        residuals = np.abs(whitened @ _normal(whitened, weights))
        level = _low_quantile(residuals)
        if level > VANISHING * residuals.std():
            continue
        rules = replace(state.rules, degree=max(system.degree, degree))
        fit = best_fit(cloud, rows[residuals <= 2 * level + 1e-9], rules)
        if (
            fit
            and fit.noise < PIECE_NOISE * whole.noise
            and _equation_counts(fit.system, degree) > _equation_counts(system, degree)
        ):
            piece = build_component(cloud, fit.model, rows[residuals <= 10 * level + 1e-9])
            piece = piece and _widened(state, piece, among, whole.noise)
            if piece:
                return piece
    return None


def _widened(state: State, piece: Component, among: Integers, noise: float) -> Component | None:
    """Return a piece refitted to all the rows ``among`` some that are within the whole's ``noise`` of it, or None.

    A first fit has only the points with the smallest residuals, so it underestimates the noise.
    """
    for _ in range(3):
        members = among[piece.gates(among) < NEAR * max(noise / piece.noise, 1)]
        if len(members) == len(piece):
            break
        wider = _set_of(state, members)
        if wider is None:
            return None
        piece = wider
    return piece


def _equation_counts(system: System, degree: int) -> tuple[int, ...]:
    """Return the number of equations of each degree up to ``degree``. Any small patch has more of a higher degree."""
    return tuple(system.kind[1].count(each) for each in range(1, degree + 1))


def _starts(whitened: Floats, points: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield weights on the points, from which to start the pursuit. ``whitened`` is their orthonormalised monomials.

    The weights pick out a ball of points, or one level set of a polynomial that most neighbours agree on.
    """
    count, size = whitened.shape
    for centre in points[rng.integers(count, size=2 if size > 2 * points.shape[1] else _BALLS)]:
        weights = np.full(count, 1e-3)
        weights[np.argsort(((points - centre) ** 2).sum(axis=1))[: 2 * size]] = 1
        yield weights
    yield from (_densest_level(whitened @ polynomial) for polynomial in _shared_by_neighbours(whitened, points))


def _densest_level(values: Floats) -> Floats:
    """Return weights that pick out the narrowest range that holds ``PURSUIT_SHARE`` of some values."""
    ordered = np.sort(values)
    width = int(PURSUIT_SHARE * len(values))
    first = np.argmin(ordered[width:] - ordered[:-width])
    inside = (ordered[first] <= values) & (values <= ordered[first + width])
    return np.where(inside, 1.0, 0.0) + 1e-6


def _shared_by_neighbours(whitened: Floats, points: Floats) -> Iterator[Floats]:
    """Yield polynomials, as coefficients of the columns of ``whitened``, that differ little between neighbours.

    In many dimensions a point's neighbour is often on another level set, but the closest pairs of all are not.
    """
    (count, size), rows = whitened.shape, np.arange(len(whitened))
    neighbours = nearest(points, points, 1, rows)
    others, squares = neighbours.indices[:, 0], neighbours.squares[:, 0]
    distinct = rows[(others[others] != rows) | (others > rows)]
    firsts = distinct[np.argsort(squares[distinct])]
    for pairs, steps in ((count, 0), (3 * size // 2, 0), (4 * size, 2 * _STEPS)):
        differences = whitened[firsts[:pairs]] - whitened[others[firsts[:pairs]]]
        if pairs < count:
            differences /= np.linalg.norm(differences, axis=1, keepdims=True) + 1e-300
        # The last direction is the constant, which has no differences.
        table, strengths, turn = np.linalg.svd(differences, full_matrices=False)
        table, strengths, turn = table[:, :-1], strengths[:-1], turn[:-1].T
        normal = np.eye(size - 1)[-1]
        for _ in range(steps):
            residuals = np.abs(table @ normal)
            normal = np.linalg.eigh((table.T / np.hypot(residuals, median(residuals) + 1e-12)) @ table)[1][:, 0]
        yield turn @ (normal / (strengths + 1e-300))


def _normal(table: Floats, weights: Floats) -> Floats:
    """Return the unit normal of a hyperplane that holds many rows of a table, by reweighted least squares."""
    for step in range(2 * _STEPS):
        normal = np.linalg.eigh((table.T * weights) @ table)[1][:, 0]
        residuals = table @ normal
        level = _low_quantile(np.abs(residuals))
        if step >= _STEPS and level > VANISHING * residuals.std():
            break
        # Weights that fall faster would catch on any few points at first, but later they converge sooner.
        weights = (1 + residuals**2 / (level**2 + 1e-24)) ** (-1 if step < _STEPS else -2)
    return normal


def _low_quantile(residuals: Floats) -> float:
    """Return the quantile of some residuals at ``PURSUIT_SHARE``."""
    place = int(PURSUIT_SHARE * len(residuals))
    return float(np.partition(residuals, place)[place])
