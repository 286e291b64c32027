"""The objective: the length of a description of the points by some components and the background.

    cost = Σ masses − Σ log(background + Σ mass · along · across) + Σ cost of each component + Σ seams

The points are a Poisson process, whose masses need not sum to anything. So a change costs only the rows it touches.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from .cloud import Cloud
from .component import OVERHEAD, Component
from .seams import seam_cost

# The background keeps this many points in all, so that it can always take a wild one.
_LEAST_CLUTTER = 0.5
_IN_USE, _MASS_STEPS, _WORTH = 5.0, 5, 0.2
_LARGEST_EXPONENT = 600.0


@dataclass(frozen=True, eq=False)
class Trial:
    """A mixture with some components ``removed`` and others ``added``, which has a cost lower by ``gain``.

    ``logs`` has the log intensities at the touched ``rows``, for the added components and then their ``neighbours``.
    """

    removed: tuple[Component, ...]
    added: tuple[Component, ...]
    neighbours: tuple[Component, ...]
    masses: Floats
    clutter: Floats
    rows: Integers
    logs: Floats
    log_totals: Floats
    gain: float


class Mixture:
    """Components with their masses, and those of the background's densities. It changes only by ``apply``."""

    def __init__(self, cloud: Cloud, components: Iterable[Component] = ()) -> None:
        self.cloud = cloud
        self.masses: dict[Component, float] = {}
        self._in_cell = defaultdict[int, set[Component]](set)
        # The order of the components, which a set would make depend on their addresses.
        self._births, self._clock = dict[Component, int](), count()
        # For each row: the log intensity of all components, the likeliest one, and its share of that.
        self._log_sets, self._shares = np.full(len(cloud), -np.inf), np.zeros(len(cloud))
        self._owners = np.full(len(cloud), None, object)
        self._odds = np.zeros(len(cloud))
        self._counts: Floats
        self._set_clutter(np.full(len(cloud.background), len(cloud) / len(cloud.background)))
        self.settle_background(20)
        components = tuple(component.on(cloud) for component in components)
        if components:
            self.apply(self.trial((), components))
            self.settle_background()

    @property
    def components(self) -> tuple[Component, ...]:
        return tuple(self.masses)

    @property
    def cost(self) -> float:
        """The length of the description, in nats."""
        described = sum(mass + component.cost for component, mass in self.masses.items())
        return float(described + seam_cost(self.components, ()) + self._cost_of_points())

    def _cost_of_points(self) -> float:
        """Return the part of the cost that changes with the masses of the background."""
        return float(self.clutter.sum() - self._log_totals(np.arange(len(self.cloud))).sum())

    @property
    def unexplained(self) -> Mask:
        """The rows that are likelier to be the background's than any one component's."""
        return self._odds * self._shares < self._background

    @property
    def labels(self) -> Integers:
        places = {component: index for index, component in enumerate(self.masses)}
        return np.where(self.unexplained, -1, [places.get(owner, -1) for owner in self._owners])

    @property
    def log_background(self) -> Floats:
        """The background's log intensity at each row."""
        return np.log(self._background) + self.cloud.clutter[1]

    def owners(self, rows: Integers) -> list[Component | None]:
        """The likeliest component of each of some rows; None for an outlier."""
        owners = self._owners[rows]
        owners[self._odds[rows] * self._shares[rows] < self._background[rows]] = None
        return owners.tolist()

    def touching(self, components: Sequence[Component]) -> list[Component]:
        """The others that have rows in the same cells."""
        found = set[Component]().union(*(self._in_cell[cell] for component in components for cell in component.cells))
        return sorted(found.difference(components), key=self._births.__getitem__)

    def responsibilities(self, component: Component, trial: Trial | None = None) -> Floats:
        """The probability that each of a component's rows is its own, here or in a trial."""
        rows, totals = component.rows, self._log_totals(component.rows)
        if trial is None:
            return np.exp(component.log_density + np.log(self.masses[component]) - totals)
        places = np.minimum(np.searchsorted(trial.rows, rows), len(trial.rows) - 1)
        totals = np.where(trial.rows[places] == rows, trial.log_totals[places], totals)
        mass = trial.masses[trial.added.index(component)] if component in trial.added else self.masses[component]
        return np.exp(component.log_density + np.log(mass) - totals)

    def trial(self, removed: Sequence[Component], added: Sequence[Component]) -> Trial:
        """The change, with the best masses for what is added and for the background. The gain is a lower bound."""
        cloud, changed = self.cloud, (*removed, *added)
        rows = np.flatnonzero(cloud.mask(np.concatenate([np.arange(0), *(c.rows for c in changed)])))
        places = np.full(len(cloud), -1, np.int32)
        places[rows] = np.arange(len(rows))
        neighbours = tuple(self.touching(changed))
        # The last column takes the neighbours' other rows.
        logs = np.full((len(added) + len(neighbours), len(rows) + 1), -np.inf)
        for line, component in zip(logs, (*added, *neighbours), strict=True):
            line[places[component.rows]] = component.log_density
        logs = logs[:, :-1]
        logs[len(added) :] += np.log([self.masses[other] for other in neighbours]).reshape(-1, 1)

        table, scales = cloud.clutter[0][:, rows], cloud.clutter[1][rows]
        peaks = np.maximum(logs.max(axis=0, initial=-np.inf), scales)
        sets = np.exp(logs - peaks)
        # The background's points on the other rows stay its own, which is the bound that EM gives.
        elsewhere = np.maximum(self._counts - self.clutter * (table @ self._inverses[rows]), 0)
        free = np.vstack([sets[: len(added)], table * np.exp(scales - peaks)])
        held, prior = sets[len(added) :].sum(axis=0) + 1e-300, _LEAST_CLUTTER / len(table)
        outside = np.concatenate([np.full(len(added), 1e-3), elsewhere + prior])
        released = max(sum(map(len, removed)) - sum(map(len, added)), 0) / len(table)
        masses = np.concatenate([[len(component) for component in added], self.clutter + released])
        for _ in range(_MASS_STEPS):
            masses = masses * (free @ (1 / (masses @ free + held))) + outside
        log_totals, (masses, clutter) = np.log(masses @ free + held) + peaks, np.split(masses, [len(added)])

        gain = (log_totals - self._log_totals(rows)).sum() + elsewhere @ np.log(clutter / self.clutter)
        gain += self.clutter.sum() - clutter.sum() - masses.sum() - sum(component.cost for component in added)
        gain += sum(self.masses[component] + component.cost for component in removed)
        gain += seam_cost(removed, neighbours) - seam_cost(added, neighbours)
        logs[: len(added)] += np.log(masses)[:, None]
        return Trial(tuple(removed), tuple(added), neighbours, masses, clutter, rows, logs, log_totals, float(gain))

    def apply(self, trial: Trial) -> None:
        for component in trial.removed:
            del self.masses[component], self._births[component]
            for cell in component.cells:
                self._in_cell[cell].remove(component)
        for component in trial.added:
            self._births[component] = next(self._clock)
            for cell in component.cells:
                self._in_cell[cell].add(component)
        self.masses.update(zip(trial.added, trial.masses.tolist(), strict=True))
        present = np.empty(len(trial.logs) + 1, object)
        for index, component in enumerate((*trial.added, *trial.neighbours)):
            present[index] = component
        logs, rows = np.vstack([trial.logs, np.full(len(trial.rows), -1e300)]), trial.rows
        peaks = logs.max(axis=0)
        self._owners[rows], self._shares[rows] = present[logs.argmax(axis=0)], 1 / np.exp(logs - peaks).sum(axis=0)
        self._log_sets[rows] = peaks - np.log(self._shares[rows])
        self._odds[rows] = np.exp(np.minimum(self._log_sets[rows] - self.cloud.clutter[1][rows], _LARGEST_EXPONENT))
        # The background is at every row, so it follows only once that is worth some of a nat.
        if np.sum(trial.clutter * np.log(trial.clutter / self.clutter) - trial.clutter + self.clutter) > _WORTH:
            self._set_clutter(trial.clutter)
            return
        inverses = 1 / (self._odds[rows] + self._background[rows])
        self._counts += self.clutter * (self.cloud.clutter[0][:, rows] @ (inverses - self._inverses[rows]))
        self._counts, self._inverses[rows] = np.maximum(self._counts, 0), inverses

    def settle_background(self, steps: int = 8) -> None:
        """EM on the background's masses."""
        for _ in range(steps):
            self._set_clutter(self._counts + _LEAST_CLUTTER / len(self.clutter))

    def drop_idle_background(self) -> None:
        """Each density in use must pay as a component does, or it takes the tails of heavy noise for outliers."""
        cost, clutter = self._cost_of_points(), self.clutter
        self._set_clutter(np.full(len(clutter), _LEAST_CLUTTER / len(clutter)))
        if self._cost_of_points() > cost + max((clutter > _IN_USE).sum(), 1) * (np.log(len(self.cloud)) + OVERHEAD):
            self._set_clutter(clutter)

    def _set_clutter(self, clutter: Floats) -> None:
        table = self.cloud.clutter[0]
        self.clutter, self._background = clutter, clutter @ table
        self._inverses = 1 / (self._odds + self._background)
        self._counts = clutter * (table @ self._inverses)

    def _log_totals(self, rows: Integers) -> Floats:
        return np.logaddexp(self._log_sets[rows], np.log(self._background[rows]) + self.cloud.clutter[1][rows])
