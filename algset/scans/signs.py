"""The tests that choose a prior: each looks at a search in progress for a sign that the cloud is a scan or a part.

Costs under different priors cannot be compared, so the choice is made by these tests of the data alone. A test that
finds its sign returns the settings for another search.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..fitting.shapes.primitives import algebraic_sphere
from ..mixture.component import THIN, Component
from ..mixture.objective import Mixture
from ..search import GENERAL, Prior, State
from ..search.propose.refits import next_degree
from ..search.thresholds import FILLED
from .artefacts import SWEPT, close_surfaces, finest_noise, sheet_scatter
from .patterns import SamplingPattern, range_steps
from .prices import edge_share
from .priors import PART, SCAN, SMOOTH_SCAN

# A cloud is rough if this share of its explained points is on sets that fit closely but not to the noise. One wrong set
# among several right ones stays below it.
_ROUGH_SHARE = 0.42
# A surface is a face if this share of its points lie at its edges.
_EDGES = 0.01
# A cloud is a part if faces hold this share of its points.
_ON_FACES = 0.25


class Settings(NamedTuple):
    """How to search next: under which prior, hiding which pattern of a sensor, and starting from which components."""

    prior: Prior
    pattern: SamplingPattern
    start: tuple[Component, ...] = ()
    surfaces_only: bool = False


Sign = Callable[[State, SamplingPattern], Settings | None]


def sweeps(state: State, pattern: SamplingPattern) -> Settings | None:
    """Detect that many points lie on the cones or planes that a sensor's rays sweep.

    The next search then sees the points with as much noise added as the ranges have. The curves that a lidar draws on
    its cones are parts of surfaces, so only surfaces are sought. Curves in flat sheets may be drawings of their own.
    """
    if state.cloud.points.shape[1] != 3:
        return None
    finest = finest_noise(state.mixture.masses)
    scatters = {sheet: sheet_scatter(sheet, finest) for sheet in (*state.mixture.masses, *state.ruled_out)}
    sheets = [sheet for sheet, scatter in scatters.items() if scatter]
    if not sheets or len(np.unique(np.concatenate([sheet.members for sheet in sheets]))) <= SWEPT * len(state.cloud):
        return None
    pattern = replace(pattern, scatter=min(scatters[sheet] for sheet in sheets), is_of_a_sensor=True)
    return Settings(sensor_prior(state.prior), pattern, surfaces_only=any(sheet.system.rank for sheet in sheets))


def rounded_ranges(state: State, pattern: SamplingPattern) -> Settings | None:
    """Detect a sensor that rounds its ranges, at the centre of an exact sphere or circle that the search has found."""
    if pattern.steps:
        return None
    spheres = [c for c in state.mixture.masses if c.exact and c.system.codimension == 1]
    spheres = [sphere for sphere in spheres if "sphere" in sphere.model.family.kinds]
    untested = [sphere for sphere in sorted(spheres, key=len, reverse=True)[:3] if state.is_new("sensor", sphere)]
    steps = range_steps(state.cloud, (algebraic_sphere(sphere.member_points)[:-1] for sphere in untested))
    if steps is None:
        return None
    return Settings(sensor_prior(state.prior), replace(pattern, steps=(steps,), is_of_a_sensor=True))


def roughness(state: State, pattern: SamplingPattern) -> Settings | None:
    """Detect that the surfaces are rough. The search starts afresh, or it would cut them into smooth pieces."""
    if state.prior.prices.allows_misfit or not _is_rough(state.mixture):
        return None
    # A lone set has no others to show whether the cloud is rough, so its misfit may be that of too low a degree.
    return None if next_degree(state) else Settings(SCAN, pattern)


def smoothness(state: State, pattern: SamplingPattern) -> Settings | None:
    """Detect that a cloud which seemed rough is not. A wrong set misfits too, but another search replaces it."""
    if state.prior is not SCAN or not state.exhausted or _is_rough(state.mixture):
        return None
    prior = PART if _has_faces(state.mixture) else GENERAL
    return Settings(SMOOTH_SCAN if pattern.is_of_a_sensor else prior, pattern, state.mixture.components)


def faces(state: State, pattern: SamplingPattern) -> Settings | None:
    """Detect the faces of a part, or sets that only show how the points of a surface were sampled."""
    if state.prior is not GENERAL or state.cloud.points.shape[1] != 3 or state.rules.frame:
        return None
    if not _has_faces(state.mixture):
        return None
    return Settings(PART, pattern, tuple(PART.permitted(state, state.mixture.components)))


def sensor_prior(present: Prior) -> Prior:
    """Return the prior for a cloud that has shown the pattern of a sensor. It is rough if it was so already."""
    return SCAN if present is SCAN else SMOOTH_SCAN


def _has_faces(mixture: Mixture) -> bool:
    """Return whether many points fill several close surfaces that end where other points go on."""
    surfaces = [surface for surface in close_surfaces(mixture) if surface.filling > FILLED]
    found = [surface for surface in surfaces if edge_share(surface) > _EDGES]
    return len(found) > 1 and sum(map(len, found)) >= _ON_FACES * len(mixture.cloud)


def _is_rough(mixture: Mixture) -> bool:
    """Return whether many points are on sets that fit closely but not to the noise.

    In a room the walls take in what hangs on them and are not close, so several named surfaces that misfit count too.
    Equations of the user's own terms are taken to be true.
    """
    if mixture.cloud.rules.frame:
        return False
    misfits = [component for component in mixture.masses if not component.white]
    thin = THIN if mixture.cloud.prices.allows_misfit else THIN / 10
    walls = [c for c in misfits if c.system.dimension > 1 and c.model.family.is_named and c.thickness < thin]
    count = sum(len(c) for c in misfits if c.close or (len(walls) > 2 and c in walls))
    explained = max(sum(map(len, mixture.masses)), len(mixture.cloud) / 2)
    return count > _ROUGH_SHARE * explained


def signs_for(prior: str) -> tuple[Sign, ...]:
    """Return the tests to make when the user has asked for this prior. A scan may still show its sensor's pattern."""
    if prior == "auto":
        return sweeps, rounded_ranges, faces, roughness, smoothness
    return (sweeps, rounded_ranges) if prior == SCAN.name else ()
