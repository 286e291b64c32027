"""A lone set whose misfit the search has taken for roughness."""

import numpy as np

from ..fitting.fit import Fit
from ..fitting.neighbours import subsample
from ..fitting.whitening import whitened
from ..mixture.component import build_component
from ..mixture.objective import Mixture

# Patches on a set hold less than this share of its points, and keep within so many of its gates.
_PATCHES, _NEAR = 0.3, 5.0
# One set is as close as several if its noise is within this factor.
_AS_CLOSE = 1.1
_FITTED = 1500


def as_one_set(mixture: Mixture) -> Mixture:
    """A lone set that misfits, with any small ones that patch it, as the set of the next degree if that leaves noise.

    The search takes such misfit for roughness, as there are no other sets to show that the cloud has none.
    """
    if not mixture.components:
        return mixture
    cloud, (main, *others) = mixture.cloud, sorted(mixture.components, key=len, reverse=True)
    if main.model.family.irreducible or main.exact or (main.white and not others):
        return mixture
    if sum(map(len, others)) > _PATCHES * len(main) or any(np.median(main.gates(c.members)) > _NEAR for c in others):
        return mixture
    members = np.unique(np.concatenate([component.members for component in mixture.components]))
    points = cloud.points[subsample(members, _FITTED)]
    higher = whitened(Fit(main.model, points, main.system.descend(points), cloud.rules))
    new = higher and higher.noise < _AS_CLOSE * main.noise and build_component(cloud, higher.model, members)
    return Mixture(cloud, [new]) if new else mixture
