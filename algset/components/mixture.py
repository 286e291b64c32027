"""A mixture of components and background, and the test of whether each component earns its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import log

import numpy as np
from scipy.special import xlogy

from ..fitting.fit import LAYERED
from ..fitting.noise import gate, median
from ..polynomials.arrays import Floats, Integers, Mask
from .cloud import Cloud
from .component import Component
from .containment import redundant
from .precedence import ends_sharply, nestings, yielded
from .seams import touching

# Real residuals are never quite as modelled, so a second component on the same surface always gains a little on
# every point. It must gain this many nats on each point that it takes over, as halving the variance would.
_LEAST_GAIN = log(2) / 2
# The share of a component's cost that its contrast must pay again.
_DUE_AGAIN = 0.38


@dataclass(frozen=True, eq=False)
class Mixture:
    """Components with the shares of greatest likelihood. The background's rows come last in every table.

    In a ``clean`` mixture the background has the least share that still takes a wild point.
    """

    cloud: Cloud
    components: tuple[Component, ...] = ()
    clean: bool = False

    @cached_property
    def _logs(self) -> Floats:
        logs = np.vstack([*(component.log_density for component in self.components), self.cloud.clutter])
        for outer, inner in nestings([component.density for component in self.components]):
            piece = self.components[inner]
            if ends_sharply(piece, np.union1d(piece.members, self.components[outer].members), misses=0.3):
                logs[outer] -= yielded(piece.density, piece.projection.distances)
        return logs

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        """The densities, each point's divided by its largest, and the logs of those."""
        peaks = self._logs.max(axis=0)
        return np.exp(np.maximum(self._logs - peaks, -300)), peaks

    @cached_property
    def shares(self) -> Floats:
        table = self._table[0]
        shares = _best_shares(table, np.ones(len(table)), steps=12)
        if self.clean:
            shares[-2:] = 0.5 / len(self.cloud)
        return shares / shares.sum()

    @cached_property
    def responsibilities(self) -> Floats:
        """The (components, points) posterior; what is left of each column is the background's."""
        joint = self.shares[:, None] * self._table[0]
        return (joint / joint.sum(axis=0))[: len(self.components)]

    @cached_property
    def even_responsibilities(self) -> Floats:
        """The same, if each component were evenly dense as far as it reaches.

        Where two overlap, the data cannot say how dense each is, and the one with more points would draw ever more.
        """
        logs = self._logs[:-2] + np.reshape([c.evening for c in self.components], (-1, len(self.cloud)))
        weights = self.shares[:-2, None] * np.exp(logs - logs.max(axis=0, initial=-1e300)) + 1e-300
        return weights / weights.sum(axis=0) * self._claimed

    @cached_property
    def labels(self) -> Integers:
        labels = np.vstack([self.responsibilities, 1 - self._claimed]).argmax(axis=0)
        return np.where(labels == len(self.components), -1, labels)

    @cached_property
    def score(self) -> float:
        """The log likelihood, less the cost of describing the components."""
        table, peaks = self._table
        return float((np.log(self.shares @ table) + peaks).sum()) - sum(c.cost for c in self.components)

    @property
    def merit(self) -> float:
        """The score by which whole mixtures are compared. It also pays for choosing between a set's close sheets."""
        return self.score - sum(c.fit.log_sheets * len(c.members) for c in self.components)

    def only_layers(self, before: "Mixture") -> bool:
        """Whether it has more sets with close sheets than an earlier mixture, and gains less than those cost."""
        now, then = (sum(c.fit.log_sheets > LAYERED for c in m.components) for m in (self, before))
        return now > then and self.merit < before.merit

    @cached_property
    def typical_noise(self) -> float:
        """The noise of the median point's component; infinite if there is none."""
        return median(
            np.repeat([np.inf, *(c.noise for c in self.components)], [1, *(len(c.members) for c in self.components)])
        )

    @cached_property
    def is_plain(self) -> bool:
        """Whether the components are flats and quadrics that leave only noise, and do not run into each other."""
        components = self.components
        simple = all(c.fit.white and not self.cloud.is_coarse(c.noise) and c.system.degree <= 2 for c in components)
        twisted = any(c.system.dimension == 1 < c.system.rank for c in components)
        return simple and not twisted and not any(map(touching, combinations(components, 2)))

    def accounts_for(self, count: int | None) -> bool:
        """Whether it has the given number of components, and they leave few points and hardly any pattern."""
        slight = all(component.fit.nearly_white for component in self.components)
        return len(self.components) == count and slight and bool(np.mean(self.labels < 0) < 0.03)

    def gain_across(self, before: "Mixture") -> float:
        """The rise in score if the points of sets that cross themselves had kept their density along the sets.

        The estimate of that density counts both sheets near a crossing, and so favours a product over its factors.
        """
        now, then = (np.array([*(c.system.dimension for c in m.components), -1])[m.labels] for m in (self, before))
        crossed = np.any([m.owned([c for c in m.components if c.is_crossed]) for m in (self, before)], axis=0)
        along = self._log_along() - before._log_along()
        return self.score - before.score - float(along[crossed & (now == then) & (now >= 0)].sum())

    def _log_along(self) -> Floats:
        """What each point's log density has beyond the part across the component that fits it best."""
        table, peaks = self._table
        best = np.full(len(self.cloud), -np.inf)
        for component, shares in zip(self.components, self.responsibilities, strict=True):
            best = np.where(shares > 0.1, np.maximum(best, component.log_density - component.log_along), best)
        return np.log(self.shares @ table) + peaks - np.where(np.isfinite(best), best, 0)

    def owned(self, components: Sequence[Component]) -> Mask:
        """The points labelled with any of these."""
        return np.array([*(any(c is given for given in components) for c in self.components), False])[self.labels]

    def replaced(self, old: Sequence[Component], new: Sequence[Component]) -> "Mixture":
        return Mixture(self.cloud, (*(c for c in self.components if c not in old), *new))

    def evidence(self, index: int) -> float:
        """The nats by which a component beats chance, after paying for itself.

        It is the lesser of two tests. The likelihood must fall without it; and it must hold more points than the
        shell around it, which a mere dense part of the clutter does not.
        """
        loss, rivalled = self._loss(index)
        return min(loss - _LEAST_GAIN * rivalled - self.components[index].cost, self._contrast(index))

    def pruned(self, new: Sequence[Component] = ()) -> "Mixture":
        """Drop the components that do not earn their place, worst first.

        If some are ``new``, they go last, and only the others that they take points from are tested again.
        """
        mixture, taken = self, self.responsibilities[[c in new for c in self.components]].sum(axis=0)
        suspects = {c for c in self.components if not new or c in new or taken[c.members].mean() > 0.1}
        while mixture.components:
            masses = mixture.responsibilities.sum(axis=1)
            margins = [(c in new, mixture.evidence(i), i) for i, c in enumerate(mixture.components) if c in suspects]
            failing = sorted((last, margin / (masses[i] + 1), i) for last, margin, i in margins if margin < 0)
            worst = mixture.components[failing[0][2]] if failing else redundant(mixture.components, suspects)
            if worst is None:
                break
            mixture = mixture.replaced([worst], [])
        return mixture

    def _loss(self, index: int) -> tuple[float, float]:
        """The fall in log likelihood without a component, and how many of its points other components would take.

        Only its own points are handed out anew.
        """
        rows = np.flatnonzero(self.responsibilities[index] > 1e-3)
        table, others = self._table[0][:, rows], np.arange(len(self.shares)) != index
        before, rest, shares = self.shares @ table, table[others], self.shares[others]
        elsewhere = np.maximum(shares * (len(self.cloud) - rest @ (1 / before)), 0)
        after = _best_shares(rest, shares + self.shares[index] / len(shares), 4, elsewhere)
        rivalled = self.responsibilities[index, rows] @ (after[:-2] @ rest[:-2] / (after @ rest))
        return float(np.log(before / (after @ rest)).sum() + elsewhere @ np.log(shares / after)), float(rivalled)

    def _is_ridge(self, index: int) -> bool:
        """Whether a component stands out, at least once the points of those that do are taken away."""
        return self.components[index].is_ridge or self.components[index].is_ridge_among(self._off_ridges)

    @cached_property
    def _off_ridges(self) -> Floats:
        return 1 - self.responsibilities[[component.is_ridge for component in self.components]].sum(axis=0)

    @cached_property
    def _claimed(self) -> Floats:
        return self.responsibilities.sum(axis=0)

    def _contrast(self, index: int) -> float:
        """The log likelihood ratio of the counts inside the gate and in a shell twice as thick, against even spread.

        The spread is taken to be in one normal direction only, as around a curve drawn on a surface, and so the ratio
        pays for one direction's parameters: in part only, since the likelihood has paid for them in full.
        """
        component = self.components[index]
        distances = component.projection.distances / (gate(component.system.codimension, 0.98) * component.noise)
        rows = np.flatnonzero(distances < 3)
        others = self._claimed[rows] - self.responsibilities[index, rows]
        weights = (1 - others) * component.presence(rows)
        inside, total = weights[distances[rows] < 1].sum(), weights.sum() + 1e-9
        if 3 * inside <= total or not (self.cloud.rules.noise_is_known or self._is_ridge(index)):
            return -component.cost
        if total - inside < 1:
            return np.inf
        ratio = float(xlogy(inside, 3 * inside / total) + xlogy(total - inside, 1.5 * (1 - inside / total)))
        return ratio - _DUE_AGAIN * component.cost / component.system.codimension


def _best_shares(table: Floats, shares: Floats, steps: int, elsewhere: Floats | float = 0.0) -> Floats:
    """Expectation–maximisation for the shares alone. Each keeps half a point, so that none is ruled out for good."""
    for _ in range(steps):
        counts = shares * (table @ (1 / (shares @ table))) + elsewhere + 0.5
        shares = counts / counts.sum()
    return shares
