"""A real irreducible set in floating point, for distances, projection and sampling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul
from typing import Any

import numpy as np
from flint import fmpq
from scipy.linalg import null_space

from ..data.columns import match_columns
from ..polynomials import nearest
from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomial_count, monomials
from ..polynomials.system import Frame, System
from .arithmetic import Monomial, Polynomial, moved, ring, substituted, terms
from .budget import checkpoint
from .names import distinct_names
from .real.equations import Equations
from .symbolic import Variables

# Algebraic coefficients keep this many bits until the origin has moved, which cancels the leading ones.
BITS = 400
MOST_MONOMIALS = 200_000
# Anchors are the projections of this many points at each of these distances from the centre, in the set's own unit.
STARTS, SPREADS = 300, (0.3, 1.0, 3.0)
# A set that is still followed by ever farther points after this many widenings, each about sixfold, is unbounded.
_WIDENINGS = 8
# An unbounded set is sampled as far as this share of its anchors reach. Beyond that they thin out.
_SAMPLED_SHARE = 0.75
# Relative sizes below this are rounding errors.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class FloatingSet:
    """A system in a frame that suits it, and ``anchors``: some of its zeros, spread around the frame's origin."""

    system: System
    anchors: Floats
    bounded: bool

    @classmethod
    def of(cls, component: Equations, dimension: int) -> "FloatingSet":
        system = _system(_approximated(component), len(component.variables), dimension)
        reach = _reach(system)
        anchors = _zeros_around(system, reach or 1.0, STARTS)
        # An isolated point attracts whole regions, and would crowd out the smooth points.
        if system.rank and (smooth := _are_smooth(system, anchors)).any():
            anchors = anchors[smooth]
        if not len(anchors):
            raise ArithmeticError("A component has real points, but double precision is too coarse to find one.")
        return cls(system, anchors, reach is not None)

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """The (points, variables) feet and the (points,) distances."""
        feet, distances, _ = nearest.project(self.system, points, self.anchors)
        return feet, distances

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return nearest.sample(self.system, self._even_anchors, count, rng)

    @cached_property
    def _even_anchors(self) -> Floats:
        """A third of the anchors, each the farthest from those before. Projections crowd at the tips of a set."""
        anchors = self.anchors
        if not self.bounded:
            distances = np.linalg.norm(anchors - self.system.frame.origin, axis=1)
            anchors = anchors[distances <= np.quantile(distances, _SAMPLED_SHARE)]
        chosen, gaps = [0], np.full(len(anchors), np.inf)
        while 3 * len(chosen) < len(gaps):
            gaps = np.minimum(gaps, np.linalg.norm(anchors - anchors[chosen[-1]], axis=1))
            chosen.append(int(gaps.argmax()))
        return anchors[chosen]


def project(pieces: Sequence[FloatingSet], points: Floats) -> tuple[Floats, Floats]:
    """The nearest foot on any piece, and its distance. Rows that are not finite give NaN."""
    finite = np.flatnonzero(np.isfinite(points).all(axis=1))
    feet, distances = np.full(points.shape, np.nan), np.full(len(points), np.nan)
    distances[finite] = np.inf
    for piece in pieces:
        its_feet, its_distances = piece.project(points[finite])
        nearer = its_distances < distances[finite]
        feet[finite[nearer]], distances[finite[nearer]] = its_feet[nearer], its_distances[nearer]
    return feet, distances


def sample(pieces: Sequence[FloatingSet], count: int, random_state: Any) -> Floats:
    """An equal share of points from each piece, shuffled."""
    rng = np.random.default_rng(random_state)
    shares = np.bincount((np.arange(count) + rng.integers(len(pieces))) % len(pieces), minlength=len(pieces))
    return rng.permutation(np.vstack([piece.sample(share, rng) for piece, share in zip(pieces, shares, strict=True)]))


def as_points(points: Any, variables: Variables) -> Floats:
    """A (points, variables) array. A table's columns are matched to the variables by name."""
    names = distinct_names(variables)
    points = match_columns(points, names)
    if np.iscomplexobj(points):
        raise ValueError("The points must be real, but they are complex.")
    array = np.asarray(points, dtype=float)
    if array.ndim != 2 or array.shape[1] != len(names):
        raise ValueError(
            f"Expected points of shape (n, {len(names)}), one column for each variable, not {array.shape}."
        )
    return array


def _zeros_around(system: System, reach: float, count: int) -> Floats:
    """The projections of ``count`` random points at each of the spreads, times this ``reach``."""
    frame, rng = system.frame, np.random.default_rng(0)
    spreads = reach * np.repeat(SPREADS, count)[:, None] * frame.scales
    starts = frame.origin + (rng.normal(size=spreads.shape) * spreads) @ frame.axes.T
    feet, distances, _ = system.descend(starts, tolerance=1e-8)
    feet = feet[np.isfinite(distances)]
    return feet[_are_zeros(system, feet)]


def _reach(system: System) -> float | None:
    """How many of the frame's units a bounded set is long, as that unit may be its width. None for another set."""
    reach = 1.0
    for _ in range(_WIDENINGS if system.rank else 0):
        zeros = _zeros_around(system, reach, STARTS // 6)
        if 2 * len(zeros) < len(SPREADS) * STARTS // 6:
            break
        extent = np.linalg.norm(system.frame.coordinates(zeros), axis=1).max()
        if extent < 2 * reach:
            return max(extent / 2, 1.0)
        reach = extent
    return None


def _are_zeros(system: System, points: Floats) -> Mask:
    """Whether the values are as small as rounding the points allows."""
    frame = system.frame
    sizes = (1 + np.abs(frame.coordinates(points)).max(axis=1, initial=0)) ** system.degree
    coarseness = 1 + np.abs(frame.origin).max() / frame.scales.min(initial=np.inf)
    return np.abs(system.values(points)).max(axis=1, initial=0) <= sizes * (1e-7 + ROUNDING * coarseness)


def _are_smooth(system: System, points: Floats) -> Mask:
    strengths = np.linalg.svd(system.jacobians(points) * system.frame.scales, compute_uv=False)
    return strengths[:, system.rank - 1] > np.sqrt(ROUNDING)


def _approximated(equations: Equations) -> list[Polynomial]:
    """The generators with rationals for the constants, by rising degree."""
    values = [(v, c.interval(BITS)[0]) for v, c in zip(equations.positions, equations.constants, strict=True)]
    generators = (moved(substituted(f, values), len(equations.variables)) for f in equations.ideal.generators)
    return sorted((f for f in generators if not f.is_constant()), key=lambda f: f.total_degree())


def _system(generators: Sequence[Polynomial], size: int, dimension: int) -> System:
    """The linear generators become the frame. The others move into it exactly, and only then are they rounded."""
    curved = [f for f in generators if f.total_degree() > 1]
    origin, axes = _centred([f for f in generators if f.total_degree() == 1], np.zeros(size), np.eye(size))
    span, degrees = axes.shape[1], tuple(int(f.total_degree()) for f in curved)
    if not curved:
        return System.flat(Frame(origin, axes, np.ones(span)))
    if (needed := monomial_count(span, degrees[-1])) > MOST_MONOMIALS:
        raise ValueError(
            f"Degree {degrees[-1]} in {span} variables has {needed:,} monomials, above the limit of "
            f"{MOST_MONOMIALS:,} for distances and sampling."
        )
    origin, _ = _centred(curved, origin, axes)
    scale = max(_length(_composed(f, origin, np.eye(size))) for f in curved)
    if scale <= 100 * np.spacing(np.abs(origin).max()):
        # A cone has no length of its own, and this one is only the rounding of its vertex.
        scale = 1.0
    exponents = [tuple(row) for row in monomials(span, degrees[-1]).exponents.tolist()]
    columns = [_rounded(_composed(f, origin, axes * scale)) for f in curved]
    coefficients = np.array([[column.get(monomial, 0.0) for column in columns] for monomial in exponents])
    return System(Frame(origin, axes, np.full(span, scale)), coefficients, degrees, span - dimension)


def _centred(polynomials: Sequence[Polynomial], origin: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """Move the origin along the axes so as to cancel the terms one degree below the top, then two below, and so on.

    That finds the centre of a torus and the vertex of a parabola, wherever they are. Each depth is a linear
    least-squares problem in the directions that the depths before left open; those that remain are returned too.
    """
    for depth in range(1, max((int(f.total_degree()) for f in polynomials), default=0) + 1):
        if not axes.size:
            break
        # The second pass corrects the rounding of the first.
        for _ in range(2):
            rows = np.array([row for f in polynomials for row in _shift_conditions(f, origin, depth)])
            slopes = rows[:, :-1] @ axes
            slopes[np.abs(slopes) < ROUNDING * np.abs(rows[:, :-1]).max()] = 0
            origin = origin - axes @ np.linalg.lstsq(slopes, rows[:, -1], rcond=ROUNDING)[0]
        axes = axes @ null_space(np.linalg.qr(slopes, mode="r"), rcond=ROUNDING)
    return origin, axes


def _shift_conditions(f: Polynomial, origin: Floats, depth: int) -> list[Floats]:
    """For each term ``depth`` degrees below the top: its slopes under a shift of the origin, and then its value."""
    degree, size = int(f.total_degree()) - depth, len(origin)
    shifted = _composed(f, origin, np.eye(size))
    shifted /= max(abs(c) for m, c in terms(shifted) if sum(m) == degree + depth)
    rows: dict[Monomial, Floats] = defaultdict(lambda: np.zeros(size + 1))
    for column, g in enumerate([*map(shifted.derivative, range(size)), shifted]):
        for monomial, coefficient in terms(g):
            if sum(monomial) == degree:
                rows[monomial][column] = float(coefficient)
    return [np.zeros(size + 1), *rows.values()]


def _length(f: Polynomial) -> float:
    """The distance from the origin at which the top terms overtake all others, and 0 when there are no others."""
    degree, parts = int(f.total_degree()), terms(f)
    top = max(abs(c) for m, c in parts if sum(m) == degree)
    return max((float(abs(c) / top) ** (1 / (degree - sum(m))) for m, c in parts if sum(m) < degree), default=0.0)


def _composed(f: Polynomial, origin: Floats, axes: Floats) -> Polynomial:
    """f(origin + axes·s), exactly."""
    checkpoint()
    context = ring(axes.shape[1])
    rows = ([fmpq(*entry.as_integer_ratio()) for entry in row] for row in np.c_[origin, axes].tolist())
    return f.compose(*(sum(map(mul, slopes, context.gens()), context.constant(start)) for start, *slopes in rows))


def _rounded(f: Polynomial) -> dict[Monomial, float]:
    return {monomial: float(c) for monomial, c in terms(f / max(map(abs, f.coeffs())))}
