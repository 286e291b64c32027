"""The mixture that a given partition of the points stands for."""

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.selection import choose, insist
from ..polynomials.arrays import Integers
from .cloud import Cloud
from .component import Component, describe
from .mixture import Mixture


def from_partition(cloud: Cloud, labels: Integers) -> Mixture:
    """One component for each label, however badly it fits. A part that is too small to test a set is left out."""
    parts = (best_effort(cloud, np.flatnonzero(labels == label)) for label in np.unique(labels[labels >= 0]))
    return Mixture(cloud, tuple(part for part in parts if part is not None))


def best_effort(cloud: Cloud, members: Integers) -> Component | None:
    """A component for these points, which may lie on no set."""
    points = cloud.points[members[spread(len(members), 2500)]]
    fit = (choose(points, cloud.rules) or insist(points, cloud.rules)) if len(members) > 3 else None
    return None if fit is None else describe(cloud, fit.system, members)
