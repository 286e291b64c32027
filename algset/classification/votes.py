"""The union ERM for many classes on fitted sets: each label votes for its class on the sets that it may come from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ..polynomials.arrays import Floats, Integers, Mask

# A class wins a component when it leads by this many labels. A closer vote is a tie.
LEAD = 0.5
# The labels that each class is presumed to have on a set of average size.
_PRIOR_LABELS = 0.1
# However many labels of other classes a set has, a label that is surely on it stays there.
_LEAST_PURITY = 0.05
_MOST_STEPS = 50


def count_votes(memberships: Floats, sizes: Integers, codes: Integers) -> Floats:
    """Return the (sets + 1, classes) counts of some labels, from their rows' posterior and the sets' counts of points.

    The posterior alone would give a set without labels a share of every label near its crossings, and many such shares
    make a vote. So a label's prior favours the sets that hold other labels of its class, and few of other classes
    (collapsed variational Bayes). The background is last, and its size is taken to be that of an average set.
    """
    # A set that was the likeliest for no row counts as one of a single row.
    sizes = np.maximum(sizes, 1)
    relative = np.r_[sizes / np.mean(sizes), 1] if len(sizes) else np.ones(1)
    classes, shares = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))), memberships
    for _ in range(_MOST_STEPS):
        alike, everyone = np.maximum((classes @ shares)[codes] - shares, 0), shares.sum(axis=0) - shares
        purity = np.maximum((_PRIOR_LABELS + alike) / (2 * _PRIOR_LABELS + everyone), _LEAST_PURITY)
        before, shares = shares, memberships * (_PRIOR_LABELS + alike / relative) * purity
        # Half steps, since two labels would otherwise swap sets for ever.
        shares = (before + shares / shares.sum(axis=1, keepdims=True)) / 2
        if np.abs(shares - before).sum() < 1e-2:
            break
    return (classes @ shares).T


@dataclass(frozen=True, eq=False)
class Votes:
    """The (components + 1, classes) ``counts``, the background's last, and each component's unlabelled rows."""

    counts: Floats
    candidates: tuple[Integers, ...]

    @classmethod
    def cast(cls, memberships: Floats, sizes: Integers, codes: Integers) -> Self:
        """Count the labels, given the rows' posterior, the components' sizes and the rows' classes, −1 for none."""
        homes = memberships.argmax(axis=1)
        surest = np.argsort(-memberships.max(axis=1), kind="stable")
        surest = surest[codes[surest] < 0]
        counts = count_votes(memberships[codes >= 0], sizes, codes[codes >= 0])
        return cls(counts, tuple(surest[homes[surest] == i] for i in range(len(sizes))))

    @property
    def leads(self) -> Floats:
        """By how many labels the first class leads the second, on each component and on the background."""
        ranked = np.sort(np.pad(self.counts, ((0, 0), (1, 0))), axis=1)
        return ranked[:, -1] - ranked[:, -2]

    @property
    def undecided(self) -> Integers:
        """The components that have no label, or labels that tie."""
        return np.flatnonzero(self.leads[:-1] < LEAD)

    @property
    def shares(self) -> Floats:
        """The (components + 1, classes) shares of the labels. What is less than half a label is rounded away."""
        kept = (
            np.where(self.counts >= np.minimum(LEAD, self.counts.max(axis=1, keepdims=True)), self.counts, 0) + 1e-300
        )
        return kept / kept.sum(axis=1, keepdims=True)

    def winners(self, among: Mask) -> Mask:
        """Return which classes win one of these components."""
        won = self.counts[:-1].argmax(axis=1)[among & (self.leads[:-1] >= LEAD)]
        return np.isin(np.arange(self.counts.shape[1]), won)

    def next_rows(self, count: int, first: Integers, among: Mask) -> Integers:
        """Return rows to label on the components ``among``: one on each of ``first``, then where the lead is least."""
        offers = [
            (-1 if component in first and not rank else lead + rank, component, row)
            for component, (lead, rows) in enumerate(zip(self.leads, self.candidates, strict=False))
            if among[component]
            for rank, row in enumerate(rows[:count])
        ]
        return np.array([row for *_, row in sorted(offers)[:count]], dtype=np.intp)
