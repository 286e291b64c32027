"""Search the points of doubtful components afresh (large neighbourhood search, after Shaw 1998)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...fitting.rules import Rules
from ...mixture.component import Component, build_component
from ...mixture.objective import Mixture
from ...mixture.partition import best_component
from ..loop import descend
from ..state import Move, State
from ..thresholds import FILLED
from .births import grown_patches, pooled, traced_patches
from .merges import merges
from .refits import changes_of_family, refits, regrowths

# The mean residual over the rms is 0.80 for Gaussian noise, 0.87 for uniform noise and 1 for two sharp layers.
_TWO_LAYERS = 0.89


def layers(state: State) -> Iterator[Move]:
    """The two sides of a hypersurface whose residuals keep away from zero, as those of two close sets do."""
    for old in state.untried("layers"):
        distances = old.projection.distances[old.own]
        if (
            old.system.codimension == 1
            and not old.exact
            and distances.mean() > _TWO_LAYERS * np.sqrt(np.mean(distances**2))
        ):
            feet = old.projection.feet[old.own]
            above = np.einsum("pv,pv->p", state.cloud.points[old.members] - feet, old.system.normals(feet)) > 0
            sides = (best_component(state.cloud, old.members[side], state.rules) for side in (above, ~above))
            yield Move([old], list(filter(None, sides)))


def searches_inside(state: State) -> Iterator[Move]:
    for old in state.untried("inside"):
        sparse = (
            not old.model.family.irreducible
            and not old.exact
            and len(old) * old.system.codimension < 15 * old.model.parameters
        )
        if state.rules.roughness > 0.5 and old.system.degree > 2:
            yield Move([old], _found_among(state, [old], replace(state.rules, degree=2)))
        elif sparse or not state.is_settled(old):
            lower = old.system.dimension - (old.filling <= FILLED)
            yield Move([old], _found_among(state, [old], replace(state.rules, highest_dimension=lower)))


def _found_among(state: State, group: Sequence[Component], rules: Rules) -> list[Component]:
    rows = np.unique(np.concatenate([component.members for component in group]))
    inner = State(Mixture(state.cloud.part(rows).under(rules)), state.rng, state.budget)
    descend(inner, (traced_patches, grown_patches, pooled, refits, changes_of_family, regrowths, merges))
    found = (build_component(state.cloud, c.model, rows[c.members]) for c in inner.mixture.components)
    return list(filter(None, found))
