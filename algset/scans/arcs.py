"""Lines and arcs among points that are seen in sections, by random samples of three and a greedy cover."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..fitting.neighbours import spread, subsample
from ..fitting.noise import gate
from ..polynomials.arrays import Floats, Integers, Mask
from .sections import Section

FEWEST = 12
# A seed has so many points in its ball, and draws so many triples from it in each section.
_MOST_SEEDS, _BALL, _TRIPLES = 300, 24, 6
_STEPS, _GATE = 8, gate(1, 0.99)


class Profile(NamedTuple):
    """A line or an arc in a section, and how well it fits each of the points: one on it, and zero beyond its gate."""

    section: Section
    straight: bool
    closeness: Floats


def find_profiles(
    points: Floats, sections: list[Section], noise: float, rng: np.random.Generator
) -> Iterator[tuple[Profile, Mask]]:
    """The profiles that cover most of some points in space, each with those that it has."""
    return _cover(_candidates(points, sections, noise, rng))


def _candidates(points: Floats, sections: list[Section], noise: float, rng: np.random.Generator) -> Iterator[Profile]:
    """The best arc through three points of each ball, grown as a line and as an arc. The fullest balls go first."""
    if not sections:
        return
    neighbours = KDTree(points).query(points, min(_BALL, len(points)))[1]
    balls = neighbours[spread(len(points), min(len(points) // 5, _MOST_SEEDS))]
    views = [section.project(points) for section in sections]
    picks = rng.integers(1, balls.shape[1], (2, _TRIPLES))
    closeness = np.array([_through_triples(view[balls], picks, noise) for view in views])
    best = closeness.sum(axis=2).argmax(axis=0)
    closeness, covered = closeness[best, np.arange(len(balls))], np.zeros(len(points), bool)
    for index in np.argsort(-closeness.sum(axis=1)):
        seed, view = balls[index, closeness[index] > 0], views[best[index]]
        if len(seed) < FEWEST * 2 / 3 or covered[seed].mean() > 0.7:
            continue
        covered[seed] = True
        for straight in (True, False):
            if (grown := _grown(view, seed, neighbours[:, 1:13], straight, noise)) is not None:
                covered |= grown > 0
                yield Profile(sections[best[index]], straight, grown)


def _through_triples(balls: Floats, picks: Integers, noise: float) -> Floats:
    """For (balls, points, 2) coordinates, the closeness of each to the best circle through the first and two picks."""
    offsets = balls - balls[:, :1]
    lifted = np.concatenate([(offsets**2).sum(axis=2, keepdims=True), offsets], axis=2)
    circles = np.cross(lifted[:, picks[0]], lifted[:, picks[1]])
    circles /= np.linalg.norm(circles[..., 1:], axis=2, keepdims=True) + 1e-300
    closeness = _closeness(circles @ lifted.transpose(0, 2, 1), noise) * circles.any(axis=2, keepdims=True)
    return closeness[np.arange(len(balls)), closeness.sum(axis=2).argmax(axis=1)]


def _closeness(distances: Floats, noise: float) -> Floats:
    return np.maximum(1 - (distances / (_GATE * noise)) ** 2, 0)


def _grown(view: Floats, seed: Integers, neighbours: Integers, straight: bool, noise: float) -> Floats | None:
    """Fit and gate in turn. A point counts if some neighbours do too, which is rare where another surface crosses."""
    members, best = seed, np.zeros(len(view))
    for _ in range(_STEPS):
        distances = np.abs(_distances(view, members, straight))
        closeness = _closeness(distances, noise)
        near = np.flatnonzero(closeness)
        closeness[near[np.count_nonzero(closeness[neighbours[near]], axis=1) < 3]] = 0
        if closeness.sum() < best.sum() + 0.5 or len(members := np.flatnonzero(closeness)) < 5:
            break
        best = closeness
    # A slice of a thicker surface has as many points just beyond its gate as within it.
    beside = distances[np.unique(neighbours[best > 0])] / (_GATE * noise)
    if np.count_nonzero((beside > 1) & (beside < 2)) > 0.4 * np.count_nonzero(best):
        return None
    # Any two places lie on a line, and any three on a circle. One lane of points along a true curve is one place.
    places = view[best > 0]
    for _ in range(2 if straight else 3):
        places = places[np.linalg.norm(places - places[:1], axis=1) > 2 * _GATE * noise]
    return best if len(places) > 2 and np.count_nonzero(best) >= FEWEST else None


def _distances(view: Floats, members: Integers, straight: bool) -> Floats:
    """Signed, to first order, from the line of least squares or from Taubin's circle."""
    offsets = view - view[members].mean(axis=0)
    if not straight:
        squares = np.einsum("pv,pv->p", offsets, offsets)
        mean = squares[members].mean() + 1e-300
        offsets = np.column_stack([offsets, (squares - mean) / (2 * np.sqrt(mean))])
    return offsets @ np.linalg.svd(offsets[subsample(members, 300)], full_matrices=False)[2][-1]


def _cover(found: Iterator[Profile]) -> Iterator[tuple[Profile, Mask]]:
    """Take the profile that adds most, until none adds enough. Each then has the points that it is closest to."""
    listed = list(found)
    if not listed:
        return
    table, taken = np.array([profile.closeness for profile in listed]), list[int]()
    # An arc can bend to take a little of the next face, so it must be clearly better than a line.
    worth, reached = np.array([1.0 if profile.straight else 0.9 for profile in listed]), np.zeros(table.shape[1])
    while (gains := worth * np.maximum(table - reached, 0).sum(axis=1)).max() > FEWEST / 2:
        if gains.max() > 0.3 * table[index := int(gains.argmax())].sum():
            taken.append(index)
            reached = np.maximum(reached, table[index])
        worth[index] = 0
    if not taken:
        return
    closest = table[taken].argmax(axis=0)
    for place, index in enumerate(taken):
        if (own := (closest == place) & (reached > 0)).sum() >= FEWEST:
            yield listed[index], own
