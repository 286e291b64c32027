"""Find piles, which are many rows at one place: repeats, a tight cluster, or a trajectory that has come to rest.

The search sees one row of each pile, so that a pile cannot outvote the set that it lies on. One that lies on no set is
a component of dimension zero.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.quantisation import rounding_noise
from ..data.sampling import Draw, most_frequent, row_keys
from ..data.sources import Source
from ..data.spreads import are_magnitudes, column_spreads, standard_units
from ..fitting.neighbours import nearest
from ..fitting.noise import gate, median, noise_level
from ..polynomials.arrays import Floats, Integers, Mask

# A pile has at least this many rows. A repeated row must also be this many times as frequent as the typical row.
_FEWEST = 8
# Up to this many distinct rows are a finite set if most occur often, whatever curve may pass through them.
FINITE = 32
# For that, the typical row must occur this many times.
_OFTEN = 5
# Rows that agree to this share of the cloud's extent are repeats, as the roots that a solver finds again are.
_SAME = 1e-8
# At most this share of the distinct rows can be a solver's attempts at one multiple root.
_MOST_AT_ONE_ROOT = 0.75
# An isolated group within this share of the cloud's extent is one point, whatever its shape.
_ANY_ROOT = 1e-5
# An isolated group within this share of the extent is one point if it is straight.
_STRAIGHT_ROOT = 1e-3
# A cluster is tight if its noise is below this share of its distance from the other rows.
_TIGHT = 0.02
# A cluster is isolated if a ball this many times as wide holds few more rows.
_CLEARANCE = 4.0
# Noise may be this many times as large along one direction as along another.
_ANISOTROPY = 4.0
# The entropy of noise may be this many nats a point below that of a Gaussian.
_NEGENTROPY = 0.3
# The densest places are sought among this many rows.
_PROBED = 800
# The search for piles ends when this many dense places in succession have been none.
_PATIENCE = 4
# A sample counts the distinct rows to about 1%. Repeats are tallied if there are this many times as many rows.
_REPEATED = 1.05


class Pile(NamedTuple):
    """The sampled ``points`` within a ``radius`` of the ``centre``, which stand for this many ``rows`` of the source.

    The radius has an entry for each column. A pile is ``tight`` if its points differ by noise alone.
    """

    points: Floats
    centre: Floats
    radius: Floats
    rows: float
    tight: bool = True

    def is_noisy(self, others: Floats) -> bool:
        """Return whether the pile's rows differ by more than rounding, at the scale of its distance from ``others``."""
        return bool(np.ptp(self.points, axis=0).max() > 1e-9 * np.median(np.abs(others - self.centre).max(axis=1)))

    def scaled(self, factors: Floats) -> "Pile":
        """Return the pile with each column multiplied by its factor."""
        return self._replace(points=self.points * factors, centre=self.centre * factors, radius=self.radius * factors)


def in_piles(points: Floats, piles: Sequence[Pile]) -> Mask:
    """Return a mask of the points that lie in any of some piles."""
    inside = np.zeros(len(points), bool)
    for pile in piles:
        with np.errstate(over="ignore"):
            inside |= (((points - pile.centre) / pile.radius) ** 2).sum(axis=1) <= 1
    return inside


def thinned(points: Floats, piles: Sequence[Pile]) -> Floats:
    """Return the points with each pile replaced by one of its rows."""
    return np.vstack([points[~in_piles(points, piles)], *(pile.points[:1] for pile in piles)]) if piles else points


def find_piles(source: Source, drawn: Draw, units: Floats, seed: int, asked: bool) -> tuple[Pile, ...]:
    """Return the piles of a source, of which ``drawn`` is a sample. Their coordinates are divided by ``units``.

    If the user has ``asked`` for isolated points, a cluster need not be tight.
    """
    points = drawn.points / units
    counts = np.ones(len(drawn.points), np.intp)
    piles = [pile for pile in _clusters(points, drawn.rate, asked) if asked or not _spans_a_column(pile, points)]
    # Rows that are at rest in the widest column alone may still move in the others.
    standard = None if any(pile.tight for pile in piles) else standard_units(points)
    if standard is not None:
        piles = [pile.scaled(standard) for pile in _clusters(points / standard, drawn.rate, asked)]
    if drawn.eligible > drawn.population * (1 if drawn.rate == 1 else _REPEATED):
        frequent, counts = most_frequent(source, len(points), seed)
        points = frequent / units
    return (*piles, *_repeats(points, counts, piles))


def _spans_a_column(pile: Pile, points: Floats) -> bool:
    """Return whether a pile only shares a value of a column with vast numbers, and varies freely in another."""
    varied = column_spreads(pile.points) > column_spreads(points) / 2
    return pile.tight and bool((varied & are_magnitudes(points)).any())


def _clusters(points: Floats, rate: float, asked: bool) -> list[Pile]:
    """Return the piles among distinct points in random order, which are a share ``rate`` of all the rows.

    The densest place that is left is tested in turn, until several in succession have been no pile.
    """
    if len(points) < 2 * _FEWEST:
        return []
    most = _PROBED if points.shape[1] < 30 else _PROBED // 4
    points = np.clip(points, -1e150, 1e150)
    probes = points[:most]
    piles: list[Pile] = []
    failures = 0
    widest = np.inf if asked else _TIGHT
    radii = nearest(probes, probes, _FEWEST // 2).squares[:, -1]
    while failures < _PATIENCE and np.isfinite(radii).any():
        densest = radii.argmin()
        offsets = points - probes[densest]
        distances = np.sqrt(np.einsum("pv,pv->p", offsets, offsets))
        pile = _at_rest(points, distances) or _cluster(points, distances, widest) or _multiple_root(points, distances)
        # An infinite radius marks a probe as dealt with.
        if pile is None or in_piles(pile.points, piles).any():
            radii[distances[:most] <= np.quantile(distances, 0.04)] = np.inf
            failures += 1
        else:
            radii[densest] = np.inf
            radii[in_piles(probes, [pile])] = np.inf
            piles.append(pile._replace(rows=pile.rows / rate))
            failures = 0
    if asked and not piles and _is_noise(points):
        radius = np.full(points.shape[1], np.linalg.norm(np.ptp(points, axis=0)))
        return [Pile(points, points.mean(axis=0), radius, len(points) / rate)]
    return piles


def _repeats(points: Floats, counts: Integers, known: Sequence[Pile]) -> list[Pile]:
    """Return the piles of repeated rows outside the ``known`` piles. Each distinct point occurs ``counts`` times."""
    free = ~in_piles(points, known)
    if not free.any():
        return []
    low, high = np.quantile(points, [0.02, 0.98], axis=0, method="nearest")
    cell = np.maximum(_SAME * np.minimum(high - low, 1e150), 1e-100)
    points, counts = points[free], counts[free]
    keys = row_keys(np.rint(np.clip(points, -1e150, 1e150) / cell), 0)
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    places = points[first]
    totals = np.bincount(groups, counts).astype(float)
    if len(places) <= FINITE and median(totals) >= _OFTEN:
        heavy = np.flatnonzero(totals >= _OFTEN / 2)
    else:
        heavy = np.flatnonzero(totals >= _FEWEST * median(totals))
        if len(heavy) and rounding_noise(places):
            # Rounding repeats rows wherever they are dense, but then it repeats their neighbours too.
            around = totals[nearest(places[heavy], places, _FEWEST + 1).indices]
            heavy = heavy[totals[heavy] >= _FEWEST * np.median(around, axis=1)]
    radius = cell * np.sqrt(points.shape[1])
    return [Pile(points[groups == index], places[index], radius, totals[index]) for index in heavy]


def _at_rest(points: Floats, distances: Floats) -> Pile | None:
    """Return the pile where a trajectory comes to rest, or None. ``distances`` are measured from a dense place.

    A trajectory that converges leaves rows at every scale, whereas a small object has one scale of its own.
    """
    extent = np.quantile(distances, 0.98)
    shares = np.array([np.mean(distances < extent / 10**power) for power in range(1, 5)])
    if shares[1] < 0.25 or shares[3] < 0.05 or (-np.diff(shares) < 0.015).any():
        return None
    centre, radius = points[distances.argmin()], extent / 100
    members = points[distances <= radius]
    return Pile(members, centre, np.full(len(centre), radius), len(members), tight=False)


def _cluster(points: Floats, distances: Floats, widest: float) -> Pile | None:
    """Return the isolated cluster of noise at a dense place, or None. ``distances`` are measured from that place.

    Its noise may be at most ``widest`` times its distance from the other points.
    """
    count, ordered = len(points), np.sort(distances)
    sizes = np.arange(_FEWEST, count - _FEWEST + 1)
    beyond = sizes + np.minimum(sizes // 7 + 1, (count - sizes) // 3)
    isolated = sizes[ordered[beyond] > _CLEARANCE * ordered[sizes - 1]]
    if not len(isolated):
        return None
    near = points[distances <= 2 * ordered[isolated[0] - 1]]
    centre, columns = np.median(near, axis=0), points.shape[1]
    noise = noise_level(np.linalg.norm(near - centre, axis=1), columns)
    radius = np.full(columns, max(1.5 * gate(columns, 1 - 1e-6) * noise, _SAME * median(distances), 1e-100))
    inside = in_piles(points, [Pile(near, centre, radius, 0)])
    if not _FEWEST <= inside.sum() < count or noise > widest * median(distances[~inside]):
        return None
    members = points[inside]
    are_repeats = np.ptp(members, axis=0).max() < _SAME * median(distances)
    is_point = are_repeats or _is_noise(members[:, np.ptp(points, axis=0) > 0])
    return Pile(members, centre, radius, len(members)) if is_point else None


def _multiple_root(points: Floats, distances: Floats) -> Pile | None:
    """Find a tiny and isolated group that is no Gaussian noise, as a solver leaves at a root that is not simple.

    The solver loses half of its digits at a double root and more at a triple one, which it nears along a straight line.
    """
    extent = np.quantile(distances, 0.98)
    members = points[distances <= _STRAIGHT_ROOT * extent]
    if len(members) < _FEWEST or np.count_nonzero(distances < 10 * _STRAIGHT_ROOT * extent) > len(members):
        return None
    # Beside a few wild rows, the whole cloud is tiny and isolated too.
    if len(members) > _MOST_AT_ONE_ROOT * len(points):
        return None
    centre = members.mean(axis=0)
    extents = np.linalg.svd(members - centre, compute_uv=False) / np.sqrt(len(members))
    is_straight = extents[1:].max(initial=0) < extents[0] / 100
    if extents[0] > _ANY_ROOT * extent and not is_straight:
        return None
    radius = max(2 * np.linalg.norm(members - centre, axis=1).max(), _SAME * extent)
    return Pile(members, centre, np.full(len(centre), radius), len(members))


def _is_noise(points: Floats) -> bool:
    """Return whether some points are as round, and as far from their neighbours, as a Gaussian sample of their size."""
    points = points[: _PROBED // 2]
    aspect, spacing = _aspect_and_spacing(points)
    round_aspect, even_spacing = _aspect_and_spacing(np.random.default_rng(0).normal(size=points.shape))
    count, columns = points.shape
    negentropy = min(columns, count) * (even_spacing - spacing)
    return aspect * _ANISOTROPY > round_aspect and negentropy < _NEGENTROPY + 1.5 * np.sqrt(columns / count)


def _aspect_and_spacing(points: Floats) -> tuple[float, float]:
    """Return the least extent over the greatest, and the mean log distance to a neighbour once all extents are one."""
    whitened, extents, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    whitened = whitened[:, : len(points) - 2]
    extents = extents[: len(points) - 2]
    squares = nearest(whitened, whitened, 3, np.arange(len(whitened))).squares
    return extents[-1] / (extents[0] or 1), float(np.log(squares + 1e-300).mean()) / 2
