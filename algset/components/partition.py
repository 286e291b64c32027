"""The mixture that a given partition of the points stands for."""

import numpy as np

from ..fitting.neighbours import spread
from ..fitting.selection import choose, insist
from ..polynomials.arrays import Integers
from .cloud import Cloud
from .component import describe
from .mixture import Mixture


def from_partition(cloud: Cloud, labels: Integers) -> Mixture:
    """One component for each label, however badly it fits. A part that is too small to test a set is left out."""
    components = []
    for label in np.unique(labels[labels >= 0]):
        members = np.flatnonzero(labels == label)
        points = cloud.points[members[spread(len(members), 2500)]]
        fit = (choose(points, cloud.rules) or insist(points, cloud.rules)) if len(members) > 3 else None
        if fit is not None and (component := describe(cloud, fit.system, members)):
            components.append(component)
    return Mixture(cloud, tuple(components))
