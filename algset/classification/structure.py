"""Which components can stand for a class. On real tables many cannot: they are rough, or the levels of a category."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from ..results import Decomposition, FittedSet
from .fallback import Sample
from .votes import Votes

# A component is thin when its noise in a normal direction is below this share of its spread in a tangent one, and
# exact below the second.
_THIN, _EXACT = 0.05, 1e-6
_FEWEST_MEMBERS, _MOST_MEMBERS = 10, 200
# A column with no more values than this holds categories, among which exact equations are common.
_CATEGORIES = 4


@dataclass(frozen=True, eq=False)
class Structure:
    """A decomposition as the training rows and their labels see it.

    ``memberships`` is the (training rows, components + 1) posterior, and ``thickness`` each component's noise over its
    spread. The ``reliable`` components are the thin ones, and the rough ones too if every class wins a component.
    """

    decomposition: Decomposition
    memberships: Floats
    votes: Votes
    thickness: Floats
    reliable: Mask

    @classmethod
    def of(cls, found: Decomposition, points: Floats, codes: Integers, sample: Sample) -> Self:
        """Judge the components by the training points and their classes' numbers, which are −1 for no label."""
        memberships = found.memberships(points)
        votes = Votes.cast(memberships, np.array([each.count for each in found]), codes)
        drawn, homes = points[sample.rows], memberships[sample.rows].argmax(axis=1)
        thickness, genuine, varying = np.zeros(len(found)), np.ones(len(found), bool), np.ptp(drawn, axis=0) > 0
        for index, fitted in enumerate(found):
            # Any flat passes through a few rows.
            genuine[index] = fitted.count > 3 * fitted.dimension
            members = drawn[homes == index][-_MOST_MEMBERS:]
            if len(members) >= _FEWEST_MEMBERS:
                thickness[index] = _thickness(fitted, members, fitted.project(members), sample.units)
                genuine[index] &= not _is_level(fitted, members, varying, thickness[index] < _EXACT)
        return cls(found, memberships, votes, thickness, genuine & ((thickness < _THIN) | votes.winners(genuine).all()))

    @property
    def thin(self) -> Mask:
        """The components whose noise is small beside their spread."""
        return self.thickness < _THIN

    @property
    def may_be_too_coarse(self) -> bool:
        """Whether the labels ask for a split: there are thin components, but fewer than classes."""
        splittable = self.reliable & self.thin & (self.thickness > _EXACT)
        return bool(splittable.any()) and len(self.decomposition) < self.votes.counts.shape[1]

    def refines(self, coarse: Self) -> bool:
        """Test whether each class now has a component, and the components are thinner for it."""
        return bool(self.votes.winners(self.reliable).all() and self.thickness.mean() < coarse.thickness.max())


def _thickness(fitted: FittedSet, members: Floats, feet: Floats, units: Floats) -> float:
    """Return a set's noise over its spread, in the fallback's units, in which no one column makes every set thin."""
    across = (((members - feet) / units) ** 2).mean(axis=0).sum() / max(len(units) - fitted.dimension, 1)
    # A point has no spread of its own, and the sample's is one.
    along = (feet / units).var(axis=0).sum() / fitted.dimension if fitted.dimension else 1 / len(units)
    return float(np.sqrt(across / along)) if along else np.inf


def _is_level(fitted: FittedSet, members: Floats, varying: Mask, exact: bool) -> bool:
    """Test whether a set only says that its rows share a value, such as 0 for "not measured", or relates categories.

    Its rows then stay on it when the other columns are shuffled. ``varying`` marks the columns that are not constant
    in the table. In the plane and in space, and on curved sets of low dimension, a constant coordinate is geometry.
    """
    if varying.sum() <= 3 or (fitted.dimension <= 2 and max(fitted.degrees, default=1) > 1):
        return False
    values = np.array([len(np.unique(column)) for column in members.T])
    levels = varying & (values <= (_CATEGORIES if exact else 1))
    if not levels.any():
        return False
    shuffled = np.where(levels, members, np.random.default_rng(0).permuted(members, axis=0))
    before, after = (np.median(fitted.distances(rows)) for rows in (members, shuffled))
    return bool(after <= before / _THIN + _EXACT * np.ptp(members, axis=0).max())
