"""Which components speak for a class. On real tables many do not: they are rough, or hold several classes."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from ..results import Decomposition, FittedSet
from .fallback import Fallback, Sample
from .votes import LEAD, Votes

# A component is thin when its noise in a normal direction is below this share of its spread in a tangent one, and
# exact below the second.
_THIN, _EXACT = 0.05, 1e-6
_FEWEST_MEMBERS, _MOST_MEMBERS = 10, 200
_SURE = 0.9
# A column with no more values than this holds categories, among which exact equations are common.
_CATEGORIES = 4


class Roles(NamedTuple):
    """For each component and, last, the background: its votes decide its rows, or it lacks the labels to.

    The fallback decides the rows of all others.
    """

    voting: Mask
    guessed: Mask


@dataclass(frozen=True, eq=False)
class Structure:
    """A decomposition as the training rows and their labels see it.

    The ``reliable`` components are the thin ones, and the rough ones too if every class wins a component.
    """

    decomposition: Decomposition
    memberships: Floats
    votes: Votes
    thickness: Floats
    reliable: Mask

    @classmethod
    def of(cls, found: Decomposition, points: Floats, codes: Integers, sample: Sample) -> Self:
        memberships = found.memberships(points)
        votes = Votes.cast(memberships, np.array([each.count for each in found]), codes)
        drawn, homes = points[sample.rows], memberships[sample.rows].argmax(axis=1)
        thickness, genuine, varying = np.zeros(len(found)), np.ones(len(found), bool), np.ptp(drawn, axis=0) > 0
        for index, fitted in enumerate(found):
            # Any flat passes through a few rows.
            genuine[index] = fitted.count > 3 * fitted.dimension
            if len(members := drawn[homes == index][-_MOST_MEMBERS:]) >= _FEWEST_MEMBERS:
                thickness[index] = _thickness(fitted, members, sample.units)
                genuine[index] &= not _is_level(fitted, members[:, varying], thickness[index] < _EXACT)
        return cls(found, memberships, votes, thickness, genuine & ((thickness < _THIN) | votes.winners(genuine).all()))

    @property
    def may_be_too_coarse(self) -> bool:
        """Whether the labels ask for a split: there are thin components, but fewer than classes."""
        splittable = self.reliable & (self.thickness > _EXACT) & (self.thickness < _THIN)
        return bool(splittable.any()) and len(self.decomposition) < self.votes.counts.shape[1]

    def refines(self, coarse: Self) -> bool:
        """Whether each class now has a component, and the components are thinner for it."""
        return bool(self.votes.winners(self.reliable).all() and self.thickness.mean() < coarse.thickness.max())

    def roles(self, fallback: Fallback) -> Roles:
        """A component is left to the fallback if it holds a class that wins none, or errs more on its own labels.

        The outliers are a class of their own if that class wins no component, and they err no more than the fallback
        on two or more labels.
        """
        sample, counts, lost = fallback.sample, self.votes.counts, ~self.votes.winners(self.reliable)
        truth, posterior = sample.codes[sample.tested], self.memberships[sample.rows[sample.tested]]
        homes, leaders, decided = posterior.argmax(axis=1), counts.argmax(axis=1), self.votes.leads >= LEAD
        # Labels that may belong to a crossing set say nothing against a thin component, or one without labels.
        rough = np.r_[self.thickness >= _THIN, False] & decided
        own = rough[homes] | ((posterior.max(axis=1) > _SURE) & (counts[homes, truth] >= LEAD))
        # The errors that the fallback saves on held-out labels, against each place's leading class.
        saved = np.bincount(homes, own * ((fallback.held_out == truth) - 1.0 * (leaders[homes] == truth)), len(counts))
        # While a component has no label, one outvoted label may be a slip, with its class on that component.
        slips = decided & (counts[:-1][self.reliable].sum(axis=1) < LEAD).any()
        whole = np.r_[self.reliable, False] & (saved <= 0) & (counts[:, lost].sum(axis=1) < LEAD + slips)
        voting = whole & decided
        if voting.any() and np.sum(homes == len(counts) - 1) > 1:
            voting[-1] = decided[-1] and lost[leaders[-1]] and saved[-1] <= 0
        return Roles(voting, whole & ~decided)


def _thickness(fitted: FittedSet, members: Floats, units: Floats) -> float:
    """In the fallback's units, in which no one column's spread makes every set look thin."""
    feet = fitted.project(members)
    across = (((members - feet) / units) ** 2).mean(axis=0).sum() / max(len(units) - fitted.dimension, 1)
    # A point has no spread of its own, and the sample's is one.
    along = (feet / units).var(axis=0).sum() / fitted.dimension if fitted.dimension else 1 / len(units)
    return float(np.sqrt(across / along)) if along else np.inf


def _is_level(fitted: FittedSet, members: Floats, exact: bool) -> bool:
    """Whether the set only says that its rows share a value, such as a zero for "not measured", or relates categories.

    In the plane and in space, and on curved sets of low dimension, a constant coordinate is geometry.
    """
    geometric = members.shape[1] <= 3 or (fitted.dimension <= 2 and max(fitted.degrees, default=1) > 1)
    fewest_values = min((len(np.unique(column)) for column in members.T), default=1)
    return not geometric and fewest_values <= (_CATEGORIES if exact else 1)
