"""The union ERM for many classes on fitted sets: each label votes for its class on every set, by its posterior."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask

# A class wins a component when it leads by this many labels. A closer vote is a tie.
_LEAD = 0.5


@dataclass(frozen=True, eq=False)
class Votes:
    """The (components + 1, classes) ``counts``, the background's last, and each component's unlabelled rows."""

    counts: Floats
    candidates: tuple[Integers, ...]

    @classmethod
    def cast(cls, memberships: Floats, codes: Integers, classes: int) -> Self:
        """From the training rows' posterior, and their classes' indices, −1 for none."""
        homes = memberships.argmax(axis=1)
        *components, background = range(memberships.shape[1])
        weights = memberships[codes >= 0]
        # Every row has some chance of being an outlier; only those that probably are speak for outliers.
        weights[homes[codes >= 0] != background, background] = 0
        surest = np.argsort(-memberships.max(axis=1), kind="stable")
        surest = surest[codes[surest] < 0]
        return cls(
            weights.T @ np.eye(classes)[codes[codes >= 0]], tuple(surest[homes[surest] == i] for i in components)
        )

    @property
    def leads(self) -> Floats:
        """By how many labels the first class of each component leads the second."""
        ranked = np.sort(np.pad(self.counts[:-1], ((0, 0), (1, 0))), axis=1)
        return ranked[:, -1] - ranked[:, -2]

    @property
    def undecided(self) -> Integers:
        """The components that have no label, or labels that tie."""
        return np.flatnonzero(self.leads < _LEAD)

    @property
    def outvoted(self) -> Mask:
        """The classes that lead on no component, nor among the outliers."""
        return ~((self.counts == self.counts.max(axis=1, keepdims=True)) & (self.counts > 0)).any(axis=0)

    def preferences(self, memberships: Floats) -> Floats:
        """The (rows, classes) probabilities, less the uniform one, in which a faint membership is not rounded away.

        A decided component has its winner's class. In any other, the classes that tie share the probability.
        """
        shares = np.maximum(1 - (self.counts.max(axis=1, keepdims=True) - self.counts) / _LEAD, 0)
        return memberships @ (shares / shares.sum(axis=1, keepdims=True) - 1 / shares.shape[1])

    def next_rows(self, count: int) -> Integers:
        """Rows to label: again and again, the surest one of the component whose lead would then be least."""
        offers = [
            (0 if lead + rank < _LEAD else lead + rank, component, row)
            for component, (lead, rows) in enumerate(zip(self.leads, self.candidates, strict=True))
            for rank, row in enumerate(rows[:count])
        ]
        return np.array([row for *_, row in sorted(offers)[:count]], dtype=np.intp)
