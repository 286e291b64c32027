"""Faces that share an axis or a direction with their neighbours, as fillets, chamfers and holes do.

Such a face may be too narrow for any patch to lie on it, and one general surface can follow several. But in the right
section each is a dense line or arc, which three of its points fix.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ...fitting.neighbours import spread, subsample
from ...fitting.noise import gate, median
from ...fitting.sections import Section, sections_of
from ...fitting.shapes.kinds import FACES
from ...mixture.component import Component
from ...mixture.partition import best_component
from ...polynomials.arrays import Floats, Integers, Mask
from ..sampling import is_part
from ..state import Move, State
from ..thresholds import ANGLE, CONTRAST, FINER, NEW_REGION, POINTS_EACH, STRAINED, UNSURE, VISITS

_MOST_SECTIONS, _MOST_SEEDS = 16, 300
# A seed has so many points in its ball, and draws so many triples from it in each section.
_BALL, _TRIPLES = 24, 6
_FEWEST, _STEPS = 12, 8
_GATE = gate(1, 0.99)


class _Profile(NamedTuple):
    """A line or an arc in a section, and how well it fits each of the points: one on it, and zero beyond its gate."""

    section: Section
    straight: bool
    closeness: Floats


def profiles(state: State) -> Iterator[Move]:
    """Named surfaces for the points of a part that have none, before a general set takes several of them."""
    return _faces(state, (), "profiles") if is_part(state.mixture) else iter(())


def profiles_inside(state: State) -> Iterator[Move]:
    """The same in the place of any components that are not plainly right."""
    for attempt in range(VISITS):
        yield from _faces(state, state.mixture.components, f"profiles {attempt}")
        # All the faces of a general surface must be found at once, which takes some luck.
        if not any(component.border_price for component in state.mixture.masses):
            return


def _faces(state: State, replaceable: Sequence[Component], name: str) -> Iterator[Move]:
    cloud, mixture, rules = state.cloud, state.mixture, state.rules
    surfaces = [c for c in mixture.components if c.system.dimension == 2 and c.close]
    if cloud.points.shape[1] != 3 or sum(map(len, surfaces)) < len(cloud) / 4 or rules.frame or rules.degree < 2:
        return
    noise = median(np.repeat([c.noise for c in surfaces], list(map(len, surfaces))))
    doubtful = [c for c in replaceable if not _is_named(state, c, noise)]
    free = mixture.unexplained | cloud.mask(np.concatenate([np.arange(0), *(c.members for c in doubtful)]))
    for waiting in state.pool:
        free[waiting.members] &= not (_is_noisier(waiting, noise) or (waiting.close and len(waiting) > POINTS_EACH))
    rows = np.flatnonzero(free & (ANGLE * cloud.radii > noise))
    if len(rows) < _FEWEST or not state.is_new_region(name, cloud.mask(rows), 2 * NEW_REGION):
        return
    points, faces = cloud.points[rows], []
    shapes = rules.shapes or FACES - ({"torus"} if rules.degree < 4 else set())
    for profile, own in _cover(_profiles(points, _sections(surfaces, noise), noise, state.rng)):
        members, start = rows[own], profile.section.swept(points[own], profile.straight)
        if any(c.model.family.irreducible and _is_same(c, members) for c in doubtful):
            continue
        face = best_component(cloud, members, replace(rules, shapes=shapes, dimension=2), start)
        # A patch of a general surface fills its gate, and misfits.
        if face and face.noise < STRAINED * noise and (replaceable or face.white):
            faces.append(face)
    yield from _moves(state, doubtful, faces)


def _is_named(state: State, component: Component, noise: float) -> bool:
    """Whether it is a named set that is as close as the others, or just has more noise, and needs no second look."""
    close = _is_noisier(component, noise) or (component.noise < STRAINED * noise and component.is_pinned_down)
    close = close and len(component) > UNSURE * component.model.parameters
    return component.model.family.irreducible and (close or (state.rules.roughness > 0 and component.close))


def _is_noisier(component: Component, noise: float) -> bool:
    """Whether it is a large flat or sphere with nothing but more noise, as the far wall of a depth frame has."""
    named = component.model.family.irreducible and len(component) > POINTS_EACH
    return named and component.noise > FINER * noise and component.white


def _is_same(component: Component, members: Integers) -> bool:
    return len(np.setxor1d(component.members, members, True)) < 0.2 * len(members)


def _sections(surfaces: list[Component], noise: float) -> list[Section]:
    """The different ones that the surfaces suggest, and that pairs of planes do by their edge."""
    surfaces = sorted(surfaces, key=lambda c: (not c.model.family.irreducible, -len(c)))[: 3 * _MOST_SECTIONS]
    found = [each for c in surfaces for each in sections_of(c.model, c.projection.feet[subsample(c.own, 200)])]
    normals = [next(sections_of(c.model, c.projection.feet)).direction for c in surfaces if not c.system.rank]
    edges = [np.cross(*pair) for pair in combinations(normals[:6], 2)]
    found += [Section(edge / length) for edge in edges if (length := np.linalg.norm(edge)) > ANGLE]
    kept: list[Section] = []
    for section in found:
        if len(kept) < _MOST_SECTIONS and not any(section.is_like(other, 4 * noise + 1e-6) for other in kept):
            kept.append(section)
    return kept


def _profiles(points: Floats, sections: list[Section], noise: float, rng: np.random.Generator) -> Iterator[_Profile]:
    """The best arc through three points of each ball, grown as a line and as an arc. The fullest balls go first."""
    if not sections:
        return
    neighbours = KDTree(points).query(points, min(_BALL, len(points)))[1]
    balls, views = (
        neighbours[spread(len(points), min(len(points) // 5, _MOST_SEEDS))],
        [s.project(points) for s in sections],
    )
    picks = rng.integers(1, balls.shape[1], (2, _TRIPLES))
    closeness = np.array([_through_triples(view[balls], picks, noise) for view in views])
    best = closeness.sum(axis=2).argmax(axis=0)
    closeness, covered = closeness[best, np.arange(len(balls))], np.zeros(len(points), bool)
    for index in np.argsort(-closeness.sum(axis=1)):
        seed, view = balls[index, closeness[index] > 0], views[best[index]]
        if len(seed) < _FEWEST * 2 / 3 or covered[seed].mean() > 0.7:
            continue
        covered[seed] = True
        for straight in (True, False):
            if (grown := _grown(view, seed, neighbours[:, 1:13], straight, noise)) is not None:
                covered |= grown > 0
                yield _Profile(sections[best[index]], straight, grown)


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
    if CONTRAST * np.count_nonzero((beside > 1) & (beside < 2)) > 0.6 * np.count_nonzero(best):
        return None
    # Any two places lie on a line, and any three on a circle. One lane of points along a true curve is one place.
    places = view[best > 0]
    for _ in range(2 if straight else 3):
        places = places[np.linalg.norm(places - places[:1], axis=1) > 2 * _GATE * noise]
    return best if len(places) > 2 and np.count_nonzero(best) >= _FEWEST else None


def _distances(view: Floats, members: Integers, straight: bool) -> Floats:
    """Signed, to first order, from the line of least squares or from Taubin's circle."""
    offsets = view - view[members].mean(axis=0)
    if not straight:
        squares = np.einsum("pv,pv->p", offsets, offsets)
        mean = squares[members].mean() + 1e-300
        offsets = np.column_stack([offsets, (squares - mean) / (2 * np.sqrt(mean))])
    return offsets @ np.linalg.svd(offsets[subsample(members, 300)], full_matrices=False)[2][-1]


def _cover(found: Iterator[_Profile]) -> Iterator[tuple[_Profile, Mask]]:
    """Take the profile that adds most, until none adds enough. Each then has the points that it is closest to."""
    listed = list(found)
    if not listed:
        return
    table, taken = np.array([profile.closeness for profile in listed]), list[int]()
    # An arc can bend to take a little of the next face, so it must be clearly better than a line.
    worth, reached = np.array([1.0 if profile.straight else 0.9 for profile in listed]), np.zeros(table.shape[1])
    while (gains := worth * np.maximum(table - reached, 0).sum(axis=1)).max() > _FEWEST / 2:
        if gains.max() > 0.3 * table[index := int(gains.argmax())].sum():
            taken.append(index)
            reached = np.maximum(reached, table[index])
        worth[index] = 0
    for place, index in enumerate(taken):
        if (own := (table[taken].argmax(axis=0) == place) & (reached > 0)).sum() >= _FEWEST:
            yield listed[index], own


def _moves(state: State, doubtful: list[Component], faces: list[Component]) -> Iterator[Move]:
    """Faces go together with the components whose points they take, and with the other faces that take from those."""
    if not faces:
        return
    masks = [state.cloud.mask(face.members) for face in faces]
    shares = np.array([[mask[old.members].mean() for mask in masks] for old in doubtful]).reshape(-1, len(faces))
    links = (shares > 0.05) & (shares.sum(axis=1, keepdims=True) > 0.5)
    count, groups = connected_components(links.T @ links, directed=False)
    for group in range(count):
        own = groups == group
        added = [face for face, inside in zip(faces, own, strict=True) if inside]
        yield Move([old for old, row in zip(doubtful, links, strict=True) if row[own].any()], added)
