"""Proposers of faces that share an axis or a direction with their neighbours, as fillets, chamfers and holes do.

Such a face may be too narrow for any patch to lie on it, and one general surface can follow several. But in the right
section (see ``sections``) each is a dense line or arc, its *profile*, which three of its points fix.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..fitting.neighbours import subsample
from ..fitting.noise import median
from ..fitting.shapes.kinds import FACES
from ..mixture.component import Component
from ..mixture.partition import best_component
from ..polynomials.arrays import Integers
from ..search.state import Move, State
from ..search.thresholds import ANGLE, FINER, NEW_REGION, POINTS_EACH, UNSURE, VISITS
from .arcs import FEWEST, find_profiles
from .artefacts import close_surfaces, is_part
from .prices import edge_share
from .sections import Section, sections_of

# At most this many sections are searched.
_MOST_SECTIONS = 16
# A face whose noise is this many times that of the others has taken in a part of its neighbours.
NOISE_RISE = 1.25


def profiles(state: State) -> Iterator[Move]:
    """Propose named faces for the outliers of a part, before a general set takes several faces at once."""
    return _faces(state, (), "profiles") if is_part(state.mixture) else iter(())


def profiles_inside(state: State) -> Iterator[Move]:
    """Propose named faces for the outliers, and in the place of any components that are not plainly right."""
    for attempt in range(VISITS):
        yield from _faces(state, state.mixture.components, f"profiles {attempt}")
        # All the faces of a general surface must be found at once, which takes some luck.
        if not any(edge_share(c) for c in state.mixture.masses if not c.model.family.is_named):
            return


def _faces(state: State, replaceable: Sequence[Component], name: str) -> Iterator[Move]:
    """Propose the faces whose profiles show among the outliers and the doubtful ones of the ``replaceable`` components.

    ``name`` is the key under which those rows are recorded as searched.
    """
    cloud, mixture, rules = state.cloud, state.mixture, state.rules
    surfaces = close_surfaces(mixture)
    if cloud.points.shape[1] != 3 or sum(map(len, surfaces)) < len(cloud) / 4 or rules.frame or rules.degree < 2:
        return
    noise = median(np.repeat([c.noise for c in surfaces], list(map(len, surfaces))))
    doubtful = [c for c in replaceable if not _is_plainly_right(state, c, noise)]
    free = mixture.unexplained | cloud.mask(np.concatenate([np.arange(0), *(c.members for c in doubtful)]))
    for waiting in state.pool:
        free[waiting.members] &= not (_is_noisier(waiting, noise) or (waiting.close and len(waiting) > POINTS_EACH))
    rows = np.flatnonzero(free & (ANGLE * cloud.radii > noise))
    if len(rows) < FEWEST or not state.is_new_region(name, cloud.mask(rows), 2 * NEW_REGION):
        return
    points, faces = cloud.points[rows], []
    shapes = rules.shapes or FACES - ({"torus"} if rules.degree < 4 else set())
    for profile, own in find_profiles(points, _sections(surfaces, noise), noise, state.rng):
        members = rows[own]
        start = profile.section.swept(points[own], profile.straight)
        if any(c.model.family.is_named and _is_same(c, members) for c in doubtful):
            continue
        face = best_component(cloud, members, replace(rules, shapes=shapes, dimension=2), start)
        # A patch of a general surface also has a profile, but its residuals are large or not white.
        if face and face.noise < NOISE_RISE * noise and (replaceable or face.white):
            faces.append(face)
    yield from _moves(state, doubtful, faces)


def _is_plainly_right(state: State, component: Component, noise: float) -> bool:
    """Return whether a component is a well-determined named set that needs no second look.

    It must fit as closely as the typical face, whose ``noise`` is given, or differ only by having more noise.
    """
    close = _is_noisier(component, noise) or (component.noise < NOISE_RISE * noise and component.is_pinned_down)
    close = close and len(component) > UNSURE * component.model.parameters
    return component.model.family.is_named and (close or (state.prior.prices.allows_misfit and component.close))


def _is_noisier(component: Component, noise: float) -> bool:
    """Return whether a component is a large named set with much more noise but no misfit, as a distant wall is."""
    named = component.model.family.is_named and len(component) > POINTS_EACH
    return named and component.noise > FINER * noise and component.white


def _is_same(component: Component, members: Integers) -> bool:
    """Return whether some rows are nearly the same as a component's members."""
    return len(np.setxor1d(component.members, members, True)) < 0.2 * len(members)


def _sections(surfaces: list[Component], noise: float) -> list[Section]:
    """Return the distinct sections that the surfaces suggest, and those across the edges between pairs of planes."""
    surfaces = sorted(surfaces, key=lambda c: (not c.model.family.is_named, -len(c)))[: 3 * _MOST_SECTIONS]
    found = [each for c in surfaces for each in sections_of(c.model, c.projection.feet[subsample(c.own, 200)])]
    normals = [next(sections_of(c.model, c.projection.feet)).direction for c in surfaces if not c.system.rank]
    edges = [np.cross(*pair) for pair in combinations(normals[:6], 2)]
    for edge in edges:
        length = np.linalg.norm(edge)
        if length > ANGLE:
            found.append(Section(edge / length))
    kept: list[Section] = []
    for section in found:
        if len(kept) < _MOST_SECTIONS and not any(section.is_like(other, 4 * noise + 1e-6) for other in kept):
            kept.append(section)
    return kept


def _moves(state: State, doubtful: list[Component], faces: list[Component]) -> Iterator[Move]:
    """Yield moves that add the faces, and remove the doubtful components that lose most of their points to them.

    All the faces that take points from one such component go into the same move.
    """
    from scipy.sparse.csgraph import connected_components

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
