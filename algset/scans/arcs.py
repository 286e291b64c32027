"""Find lines and arcs among points that are seen in sections, by random samples of three and a greedy cover.

The *closeness* of a point to a curve is one on the curve, and falls to zero at the edge of its noise.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..fitting.neighbours import spread, subsample
from ..fitting.noise import gate
from ..polynomials.arrays import Floats, Integers, Mask
from .sections import Section

# A profile has at least this many points.
FEWEST = 12
# At most this many points are tried as seeds.
_MOST_SEEDS = 300
# The ball of a seed is this many of the nearest points.
_BALL = 24
# This many triples are drawn from each ball, and tried in each section.
_TRIPLES = 6
# A growing profile is refitted at most this many times.
_STEPS = 8
# Closeness is zero beyond this many noise levels, which hold 99% of Gaussian noise.
_GATE = gate(1, 0.99)


class Profile(NamedTuple):
    """A line (if ``straight``) or an arc in a section, with the closeness of each of the points to it."""

    section: Section
    straight: bool
    closeness: Floats


def find_profiles(
    points: Floats, sections: list[Section], noise: float, rng: np.random.Generator
) -> Iterator[tuple[Profile, Mask]]:
    """Yield the profiles that cover most of some (points, 3) coordinates, each with a mask of its own points."""
    return _cover(_candidates(points, sections, noise, rng))


def _candidates(points: Floats, sections: list[Section], noise: float, rng: np.random.Generator) -> Iterator[Profile]:
    """Yield the best arc through three points of each ball, grown as a line and as an arc. The fullest go first."""
    if not sections:
        return
    neighbours = KDTree(points).query(points, min(_BALL, len(points)))[1]
    balls = neighbours[spread(len(points), min(len(points) // 5, _MOST_SEEDS))]
    views = [section.project(points) for section in sections]
    picks = rng.integers(1, balls.shape[1], (2, _TRIPLES))
    closeness = np.array([_through_triples(view[balls], picks, noise) for view in views])
    best = closeness.sum(axis=2).argmax(axis=0)
    closeness = closeness[best, np.arange(len(balls))]
    covered = np.zeros(len(points), bool)
    for index in np.argsort(-closeness.sum(axis=1)):
        seed, view = balls[index, closeness[index] > 0], views[best[index]]
        if len(seed) < FEWEST * 2 / 3 or covered[seed].mean() > 0.7:
            continue
        covered[seed] = True
        for straight in (True, False):
            grown = _grown(view, seed, neighbours[:, 1:13], straight, noise)
            if grown is not None:
                covered |= grown > 0
                yield Profile(sections[best[index]], straight, grown)


def _through_triples(balls: Floats, picks: Integers, noise: float) -> Floats:
    """Return the closeness, as (balls, points), to the best circle through each ball's first point and two others.

    ``balls`` is (balls, points, 2) coordinates in a section, and ``picks`` is (2, triples) indices of the two others.
    """
    offsets = balls - balls[:, :1]
    lifted = np.concatenate([(offsets**2).sum(axis=2, keepdims=True), offsets], axis=2)
    circles = np.cross(lifted[:, picks[0]], lifted[:, picks[1]])
    circles /= np.linalg.norm(circles[..., 1:], axis=2, keepdims=True) + 1e-300
    closeness = _closeness(circles @ lifted.transpose(0, 2, 1), noise) * circles.any(axis=2, keepdims=True)
    return closeness[np.arange(len(balls)), closeness.sum(axis=2).argmax(axis=1)]


def _closeness(distances: Floats, noise: float) -> Floats:
    return np.maximum(1 - (distances / (_GATE * noise)) ** 2, 0)


def _grown(view: Floats, seed: Integers, neighbours: Integers, straight: bool, noise: float) -> Floats | None:
    """Grow a line or an arc from a seed, and return each point's closeness to it; None if it is no true profile.

    ``view`` is the (points, 2) coordinates in a section. The curve is fitted and its points are chosen in turn. A point
    counts only if some neighbours do too, which is rare where another surface crosses.
    """
    members, best = seed, np.zeros(len(view))
    for _ in range(_STEPS):
        distances = np.abs(_distances(view, members, straight))
        closeness = _closeness(distances, noise)
        near = np.flatnonzero(closeness)
        closeness[near[np.count_nonzero(closeness[neighbours[near]], axis=1) < 3]] = 0
        members = np.flatnonzero(closeness)
        if closeness.sum() < best.sum() + 0.5 or len(members) < 5:
            break
        best = closeness
    # A slice of a thicker surface has as many points just beyond its gate as within it.
    beside = distances[np.unique(neighbours[best > 0])] / (_GATE * noise)
    if np.count_nonzero((beside > 1) & (beside < 2)) > 0.4 * np.count_nonzero(best):
        return None
    # Any two places lie on a line, and any three on a circle, so there must be more. A row of points that the
    # section sees end on is only one place.
    places = view[best > 0]
    for _ in range(2 if straight else 3):
        places = places[np.linalg.norm(places - places[:1], axis=1) > 2 * _GATE * noise]
    return best if len(places) > 2 and np.count_nonzero(best) >= FEWEST else None


def _distances(view: Floats, members: Integers, straight: bool) -> Floats:
    """Return each point's signed distance, to first order, from the members' least-squares line or Taubin circle."""
    offsets = view - view[members].mean(axis=0)
    if not straight:
        squares = np.einsum("pv,pv->p", offsets, offsets)
        mean = squares[members].mean() + 1e-300
        offsets = np.column_stack([offsets, (squares - mean) / (2 * np.sqrt(mean))])
    return offsets @ np.linalg.svd(offsets[subsample(members, 300)], full_matrices=False)[2][-1]


def _cover(found: Iterator[Profile]) -> Iterator[tuple[Profile, Mask]]:
    """Choose profiles greedily until none adds enough, and yield each with a mask of the points closest to it."""
    listed = list(found)
    if not listed:
        return
    table = np.array([profile.closeness for profile in listed])
    # An arc can bend to take a little of the next face, so it must be clearly better than a line.
    worth = np.array([1.0 if profile.straight else 0.9 for profile in listed])
    reached = np.zeros(table.shape[1])
    taken: list[int] = []
    while True:
        gains = worth * np.maximum(table - reached, 0).sum(axis=1)
        if not gains.max() > FEWEST / 2:
            break
        index = int(gains.argmax())
        if gains[index] > 0.3 * table[index].sum():
            taken.append(index)
            reached = np.maximum(reached, table[index])
        worth[index] = 0
    if not taken:
        return
    closest = table[taken].argmax(axis=0)
    for place, index in enumerate(taken):
        own = (closest == place) & (reached > 0)
        if own.sum() >= FEWEST:
            yield listed[index], own
