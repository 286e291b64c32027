"""The rule that gives a row its class: the vote of its component where that can be trusted, and else the fallback."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from ..results import Decomposition
from .fallback import Fallback, Sample
from .structure import Structure
from .votes import LEAD

# A guess leans by this much from even odds: enough to name a class, and too little to pass for knowledge.
_LEAN = 0.005
# A row is surely on a component if its membership is above this.
_SURE = 0.9


class Roles(NamedTuple):
    """For each component and, last, the outliers: whether votes decide its rows, and whether it lacks the labels to.

    The fallback decides the rows of all others.
    """

    voting: Mask
    guessed: Mask


@dataclass(frozen=True, eq=False)
class UnionRule:
    """A classifier on the components of a ``structure``. Classes are numbered from zero.

    The fallback is fitted to the ``sample`` when a row first needs it. ``dimension`` is that of the classes, if known.
    With ``ties_vote``, every component that has a label votes, since the caller separates its classes by other means.
    """

    structure: Structure
    sample: Sample
    dimension: int | None = None
    ties_vote: bool = False

    @classmethod
    def fit(cls, found: Decomposition, points: Floats, codes: Integers, rng: np.random.Generator) -> Self:
        """Learn the rule from finite points and their classes' numbers, which are −1 for rows without a label."""
        sample = Sample.draw(points, codes, rng)
        return cls(Structure.of(found, points, codes, sample), sample)

    @cached_property
    def fallback(self) -> Fallback:
        """The classifier of the rows that no vote decides."""
        memberships = self.structure.memberships[self.sample.rows, :-1]
        return Fallback.fit(self.sample, memberships[:, self.structure.reliable], self.dimension)

    @cached_property
    def roles(self) -> Roles:
        """Which components vote.

        A reliable component is left to the fallback if it holds a class that wins no component, or if the fallback
        errs less on its labels. The outliers vote if their class wins no component, and they have two labels on
        which the fallback does no better.
        """
        votes, reliable = self.structure.votes, self.structure.reliable
        lost, decided = ~votes.winners(reliable), votes.leads >= LEAD
        homes = self.structure.memberships[self.sample.rows[self.sample.tested]].argmax(axis=1)
        outdone = self._errors_saved_by_fallback() > 0
        # While a component has no label, one outvoted label may be a slip, with its class on that component.
        some_unlabelled = (votes.counts[:-1][reliable].sum(axis=1) < LEAD).any()
        tolerated = np.where(decided & some_unlabelled, LEAD + 1, LEAD)
        pure = np.r_[reliable, False] & ~outdone & (votes.counts[:, lost].sum(axis=1) < tolerated)
        voting = pure & decided
        if voting.any() and np.sum(homes == len(reliable)) > 1:
            voting[-1] = decided[-1] and lost[votes.counts[-1].argmax()] and not outdone[-1]
        if self.ties_vote:
            voting[:-1] = votes.counts[:-1].sum(axis=1) >= LEAD
        return Roles(voting, pure & ~decided)

    def predict(self, points: Floats, memberships: Floats | None = None, voted: Floats | None = None) -> Integers:
        """Return the likeliest class of each row. The arguments are those of :meth:`probabilities`."""
        if memberships is None:
            memberships = self.structure.decomposition.memberships(points)
        preferences = self._preferences_by_votes(memberships, voted)
        ranked = np.sort(np.pad(preferences, ((0, 0), (1, 0)), constant_values=-1), axis=1)
        # The rest of a row's membership can change its class only if it exceeds the lead that the votes give.
        undecided = self._unvoted(memberships) > np.maximum(ranked[:, -1] - ranked[:, -2], _LEAN)
        preferences[undecided] += self._preferences_by_fallback(points[undecided], memberships[undecided])
        return preferences.argmax(axis=1)

    def probabilities(self, points: Floats, memberships: Floats, voted: Floats | None = None) -> Floats:
        """Return the (rows, classes) probabilities: those of each component, weighted by the row's membership in it.

        ``voted``, if given, has the probabilities of each row that replace the shares of its component's labels.
        """
        preferences = self._preferences_by_votes(memberships, voted)
        rest = self._unvoted(memberships) > _LEAN
        preferences[rest] += self._preferences_by_fallback(points[rest], memberships[rest])
        return np.clip(preferences + self._even, 0, 1)

    def rows_to_label(self, count: int) -> Integers:
        """Return up to ``count`` unlabelled training rows, with the most useful first.

        Each component that lacks labels gets one. The others are shared, in proportion to the rows that each decides,
        between the components with the narrowest votes and the rows of which the fallback is least sure.
        """
        voting, guessed = self.roles
        homes = self.structure.memberships[self.sample.rows].argmax(axis=1)
        of_fallback = ~(voting | guessed)[homes]
        on_components = self.structure.votes.next_rows(count, np.flatnonzero(guessed), voting | guessed)
        share = round(max(count - int(guessed.sum()), 0) * float(of_fallback.mean()))
        wanted = max(share, count - len(on_components))
        candidates = of_fallback & (self.sample.codes < 0)
        if not wanted or not candidates.any():
            return on_components
        doubtful = self.fallback.doubtful_rows(wanted, candidates)
        return np.r_[on_components[: count - len(doubtful)], doubtful]

    @property
    def _even(self) -> float:
        return 1 / self.structure.votes.counts.shape[1]

    def _unvoted(self, memberships: Floats) -> Floats:
        """Return each row's membership in the outliers and in the components that do not vote."""
        return memberships[:, :-1] @ ~self.roles.voting[:-1] + memberships[:, -1]

    def _preferences_by_votes(self, memberships: Floats, voted: Floats | None) -> Floats:
        """Return what the voting components add to even odds, as (rows, classes)."""
        weights = (memberships * self.roles.voting)[:, :-1]
        if voted is None:
            return weights @ (self.structure.votes.shares[:-1] - self._even)
        return weights.sum(axis=1, keepdims=True) * (voted - self._even)

    def _preferences_by_fallback(self, points: Floats, memberships: Floats) -> Floats:
        """Return what the fallback and the outliers' labels add to even odds. Both fade away from the training rows."""
        shares = self.structure.votes.shares
        if not len(points):
            return np.empty((0, shares.shape[1]))
        voting, guessed = self.roles
        probabilities, support = self.fallback.predict(points)
        trust = np.maximum(support, _LEAN)
        weights = trust * (memberships @ ~(voting | guessed)) + _LEAN * (memberships @ (guessed & ~voting))
        preferences = weights[:, None] * (probabilities - self._even)
        if voting[-1]:
            preferences += np.outer(trust * memberships[:, -1], shares[-1] - self._even)
        return preferences

    def _errors_saved_by_fallback(self) -> Integers:
        """Return by how many held-out labels the fallback beats the leading class of each component, and outliers."""
        sample, votes = self.sample, self.structure.votes
        truth, posterior = sample.codes[sample.tested], self.structure.memberships[sample.rows[sample.tested]]
        homes = posterior.argmax(axis=1)
        # Labels that may belong to a crossing set say nothing against a thin component, or one without labels.
        rough = np.r_[~self.structure.thin, False] & (votes.leads >= LEAD)
        own = rough[homes] | ((posterior.max(axis=1) > _SURE) & (votes.counts[homes, truth] >= LEAD))
        leader_wrong = own & (votes.counts.argmax(axis=1)[homes] != truth)
        if not leader_wrong.any():
            return np.zeros(len(votes.counts), np.intp)
        fallback_wrong = own & (self.fallback.held_out != truth)
        size = len(votes.counts)
        return np.bincount(homes[leader_wrong], minlength=size) - np.bincount(homes[fallback_wrong], minlength=size)
