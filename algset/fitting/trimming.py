"""Least trimmed squares (Rousseeuw 1984): which points lie on the set that most of them are on."""

from collections.abc import Sequence

import numpy as np

from ..polynomials.arrays import Floats, Mask
from .noise import gate, median
from .rules import Rules
from .selection import choose

_KEPT, _STEPS = 0.7, 4


def inliers(groups: Sequence[Floats], rules: Rules) -> list[Mask] | None:
    """For each group, its points near one set that fits most of every group. None if they are too few for any."""
    points, ends = np.vstack(groups), np.cumsum([len(group) for group in groups])[:-1]
    kept = np.ones(len(points), bool)
    for _ in range(_STEPS):
        if (fit := choose(points[kept], rules, rules.degree)) is None:
            return None
        distances, codimension = fit.system.descend(points).distances, fit.system.codimension
        kept = np.concatenate([own <= np.quantile(own, _KEPT, method="lower") for own in np.split(distances, ends)])
    level = max(median(distances) / gate(codimension, 0.5), rules.floor)
    return np.split(distances < gate(codimension, 0.99) * level, ends)
