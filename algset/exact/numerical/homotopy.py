"""Approximate roots of a square system by total-degree homotopy (Sommese and Wampler 2005, chapters 2 and 8).

The roots of xᵢ^dᵢ = 1 are followed as that system is deformed into the given one. All paths advance together, each
with its own step size, so that NumPy does the work. Nothing here is proved.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arithmetic import Monomial
from ..budget import checkpoint

Complexes = NDArray[np.complex128]

# A step is accepted if the prediction missed the path by less than the first of these, on the unit sphere. Paths that
# arrive at the same root are followed again with the later ones, since one of them has jumped.
_TOLERANCES = (1e-2, 1e-4, 1e-7)
# A second step of Newton's method must be this much shorter than the first, unless it is as small as rounding errors.
_CONTRACTION, _ROUNDING = 0.1, 1e-10
# A path that needs shorter steps than this, or more of them, leads to a singular root or to infinity.
_SHORTEST_STEP, _MOST_STEPS = 1e-12, 1000
# End points that differ by less than this share of their size are taken for one root.
_SAME_ROOT = 1e-9
# So many paths are followed at once, which bounds the memory and the time between checkpoints.
_BATCH = 256
# If a batch loses more paths than this, the system does not suit the method, and the other batches are not followed.
_MOST_LOST = _BATCH // 2


class _Homotopy:
    """The system (1 − t)·γ·start + t·target, homogenised by a last variable. A random γ keeps the paths apart."""

    def __init__(self, target: Sequence[Mapping[Monomial, float]]) -> None:
        size = len(target)
        self.degrees = np.array([max(map(sum, f)) for f in target])
        gamma = np.exp(2j * np.pi * np.random.default_rng(0).random())
        # For each monomial, its coefficient in each derivative of each polynomial of the start and the target.
        slopes: dict[Monomial, Complexes] = defaultdict(lambda: np.zeros((2, size, size + 1), complex))
        for row, degree in enumerate(self.degrees.tolist()):
            start = {tuple(degree if v == row else 0 for v in range(size)): gamma, (0,) * size: -gamma}
            for system, f in enumerate((start, target[row])):
                for monomial, coefficient in f.items():
                    powers = (*monomial, degree - sum(monomial))
                    for v, power in enumerate(powers):
                        if power:
                            slopes[(*powers[:v], power - 1, *powers[v + 1 :])][system, row, v] = power * coefficient
        table = np.array(list(slopes.values())).reshape(len(slopes), 2, -1)
        self._start, self._change = table[:, 0].copy(), table[:, 1] - table[:, 0]
        exponents = np.array(list(slopes))
        width = max(np.count_nonzero(exponents, axis=1).max(), 1)
        self._variables = np.argsort(-exponents, axis=1)[:, :width]
        self._powers = np.take_along_axis(exponents, self._variables, axis=1)

    def start_points(self) -> Complexes:
        """Return the (paths, variables + 1) roots of the start system, on the unit sphere."""
        turns = np.indices(self.degrees.tolist()).reshape(len(self.degrees), -1).T / self.degrees
        return _normalised(np.exp(2j * np.pi * np.column_stack([turns, np.zeros(len(turns))])))

    def directions(self, points: Complexes, times: np.ndarray, chart: Complexes) -> tuple[Complexes, Complexes]:
        """Return Newton's correction and the path's tangent at each point. Both are in the kernel of its chart."""
        count, size = points.shape
        monomials = self._monomials(points)
        change = (monomials @ self._change).reshape(count, size - 1, size)
        jacobian = np.empty((count, size, size), complex)
        jacobian[:, :-1] = (monomials @ self._start).reshape(change.shape) + times[:, None, None] * change
        jacobian[:, -1] = chart
        # By Euler's identity, a form is its gradient times the point, over its degree.
        right = np.zeros((count, size, 2), complex)
        right[:, :-1, 0] = np.einsum("pij,pj->pi", jacobian[:, :-1], points)
        right[:, :-1, 1] = np.einsum("pij,pj->pi", change, points)
        right[:, :-1] /= -self.degrees[:, None]
        solution = np.linalg.solve(jacobian, right).astype(complex, copy=False)
        return solution[..., 0], solution[..., 1]

    def _monomials(self, points: Complexes) -> Complexes:
        powers = np.ones((*points.shape, self.degrees.max()), complex)
        for power in range(1, powers.shape[2]):
            powers[..., power] = powers[..., power - 1] * points
        return powers[:, self._variables, self._powers].prod(axis=2)


class _Step(NamedTuple):
    """Where a step led, the tangents there, and its error as a share of what is tolerated."""

    points: Complexes
    tangents: Complexes
    errors: np.ndarray


def approximate_roots(system: Sequence[Mapping[Monomial, float]]) -> Complexes:
    """Return (roots, variables) approximations of the simple roots, of which some may be missing.

    Each polynomial of the square ``system`` maps exponents to coefficients, and should be scaled well.
    """
    homotopy = _Homotopy(system)
    starts = homotopy.start_points()
    ends = np.empty_like(starts)
    paths = np.arange(len(starts))
    with np.errstate(all="ignore"):
        for tolerance in _TOLERANCES:
            for first in range(0, len(paths), _BATCH):
                batch = paths[first : first + _BATCH]
                ends[batch] = _followed(homotopy, starts[batch], tolerance)
                if np.isnan(ends[batch, 0]).sum() > _MOST_LOST:
                    return ends[:0, :-1]
            roots = ends[:, :-1] / ends[:, -1:]
            paths = _repeated(roots)
            if not len(paths):
                break
    return roots[np.isfinite(roots).all(axis=1)]


def _followed(homotopy: _Homotopy, starts: Complexes, tolerance: float) -> Complexes:
    """Return the end of each path, or NaN for one that was given up."""
    ends = np.full_like(starts, np.nan)
    paths, points, times = np.arange(len(starts)), starts, np.zeros(len(starts))
    lengths = np.full(len(starts), 0.1)
    tangents = homotopy.directions(points, times, points.conj())[1]
    for _ in range(_MOST_STEPS):
        checkpoint(10 + len(paths))
        later = np.minimum(times + lengths, 1)
        step = _stepped(homotopy, points, tangents, times, later, tolerance)
        accepted = step.errors < 1
        # The error of a Runge–Kutta step grows as the fifth power of its length.
        lengths = (later - times) * np.clip(0.7 * step.errors**-0.2, 0.2, 3)
        points = np.where(accepted[:, None], step.points, points)
        tangents = np.where(accepted[:, None], step.tangents, tangents)
        times = np.where(accepted, later, times)
        arrived = times == 1
        ends[paths[arrived]] = points[arrived]
        going = ~arrived & (lengths > _SHORTEST_STEP)
        paths, points, tangents, times, lengths = (each[going] for each in (paths, points, tangents, times, lengths))
        if not len(paths):
            break
    arrived = np.isfinite(ends).all(axis=1)
    if arrived.any():
        points = ends[arrived]
        for _ in range(2):
            points = points + homotopy.directions(points, np.ones(len(points)), points.conj())[0]
        ends[arrived] = points
    return ends


def _stepped(
    homotopy: _Homotopy, points: Complexes, tangents: Complexes, times: np.ndarray, later: np.ndarray, tolerance: float
) -> _Step:
    """Predict each point at a later time by the classical Runge–Kutta rule, and correct it by Newton's method."""
    chart, middle, length = points.conj(), (times + later) / 2, (later - times)[:, None]
    second = homotopy.directions(points + length / 2 * tangents, middle, chart)[1]
    third = homotopy.directions(points + length / 2 * second, middle, chart)[1]
    fourth = homotopy.directions(points + length * third, later, chart)[1]
    predicted = _normalised(points + length / 6 * (tangents + 2 * second + 2 * third + fourth))
    correction = homotopy.directions(predicted, later, predicted.conj())[0]
    corrected = _normalised(predicted + correction)
    remainder, tangents = homotopy.directions(corrected, later, corrected.conj())
    miss, rest = np.linalg.norm(correction, axis=1), np.linalg.norm(remainder, axis=1)
    errors = np.maximum(miss / tolerance, rest / (_CONTRACTION * miss + _ROUNDING))
    return _Step(corrected + remainder, tangents, np.where(np.isfinite(errors), errors, np.inf))


def _normalised(points: Complexes) -> Complexes:
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def _repeated(roots: Complexes) -> NDArray[np.intp]:
    """Return the indices of the rows that nearly equal another. Sorting by a random projection puts them together."""
    real, imaginary = np.random.default_rng(0).normal(size=(2, roots.shape[1]))
    order = np.argsort(roots.real @ real + roots.imag @ imaginary)
    gaps = np.linalg.norm(np.diff(roots[order], axis=0), axis=1)
    close = gaps <= _SAME_ROOT * (1 + np.linalg.norm(roots[order[1:]], axis=1))
    return np.union1d(order[:-1][close], order[1:][close])
