"""The objective: the length of a description of the points by some components and the background.

    cost = Σ masses − Σ log(background + Σ mass · along · across) + Σ cost of each component + Σ seams

The points are a Poisson process, whose masses need not sum to anything. So a change is judged on its own rows alone.
A *mass* is an expected number of points, and an *intensity* is a mass times a density. *Clutter* is the points of the
background, and the masses of its densities.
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

# The background keeps at least this mass in all, so that it can always take a far outlier.
_LEAST_CLUTTER = 0.5
# A density of the background counts as in use if its mass is above this.
_IN_USE = 5.0
# The steps of EM that a trial takes on the masses.
_MASS_STEPS = 5
# The background's masses are updated only when that gains more than this many nats.
_LEAST_UPDATE_GAIN = 0.2
# Exponents are capped at this, so that their exponentials stay finite.
_LARGEST_EXPONENT = 600.0


@dataclass(frozen=True, eq=False)
class Trial:
    """A proposed change to a mixture, which removes some components, adds others and lowers the cost by ``gain``.

    ``masses`` are those of the added components, and ``clutter`` those of the background's densities. ``rows`` are the
    rows that the change touches. ``logs`` has the (added + neighbours, rows) log intensities there, and ``log_totals``
    has the log intensity of the whole changed mixture.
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
    """The components of a cloud with their masses, and the masses of the background's densities.

    The components change only through ``apply``.
    """

    def __init__(self, cloud: Cloud, components: Iterable[Component] = ()) -> None:
        self.cloud = cloud
        self.masses: dict[Component, float] = {}
        self._in_cell = defaultdict[int, set[Component]](set)
        # The order of the components, which a set would make depend on their addresses.
        self._births, self._clock = dict[Component, int](), count()
        # For each row: the log intensity of all components, the likeliest one, and its share of that.
        self._log_sets = np.full(len(cloud), -np.inf)
        self._shares = np.zeros(len(cloud))
        self._owners = np.full(len(cloud), None, object)
        # For each row: the intensity of all components, on the scale of the cloud's table of background densities.
        self._odds = np.zeros(len(cloud))
        # The expected number of points of each density of the background.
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
        """A mask of the rows that are likelier to come from the background than from any one component."""
        return self._odds * self._shares < self._background

    @property
    def labels(self) -> Integers:
        """The index of each row's likeliest component, or -1 for the background."""
        places = {component: index for index, component in enumerate(self.masses)}
        return np.where(self.unexplained, -1, [places.get(owner, -1) for owner in self._owners])

    @property
    def log_background(self) -> Floats:
        """The background's log intensity at each row."""
        return np.log(self._background) + self.cloud.clutter[1]

    def owners(self, rows: Integers) -> list[Component | None]:
        """Return the likeliest component of each of some rows, or None for an outlier."""
        owners = self._owners[rows]
        owners[self._odds[rows] * self._shares[rows] < self._background[rows]] = None
        return owners.tolist()

    def touching(self, components: Sequence[Component]) -> list[Component]:
        """Return the other components that have rows in the same cells as these, oldest first."""
        found = set[Component]().union(*(self._in_cell[cell] for component in components for cell in component.cells))
        return sorted(found.difference(components), key=self._births.__getitem__)

    def responsibilities(self, component: Component, trial: Trial | None = None) -> Floats:
        """Return the probability that each of a component's ``rows`` belongs to it, now or after a ``trial``."""
        rows, totals = component.rows, self._log_totals(component.rows)
        if trial is None:
            return np.exp(component.log_density + np.log(self.masses[component]) - totals)
        places = np.minimum(np.searchsorted(trial.rows, rows), len(trial.rows) - 1)
        totals = np.where(trial.rows[places] == rows, trial.log_totals[places], totals)
        mass = trial.masses[trial.added.index(component)] if component in trial.added else self.masses[component]
        return np.exp(component.log_density + np.log(mass) - totals)

    def trial(self, removed: Sequence[Component], added: Sequence[Component]) -> Trial:
        """Evaluate a change without making it.

        The masses of the added components and of the background are fitted by a few steps of EM, and all others are
        held. So the gain is a lower bound on what a full refit would give.
        """
        cloud, changed = self.cloud, (*removed, *added)
        rows = np.flatnonzero(cloud.mask(np.concatenate([np.arange(0), *(c.rows for c in changed)])))
        places = np.full(len(cloud), -1, np.int32)
        places[rows] = np.arange(len(rows))
        neighbours = tuple(self.touching(changed))
        # The neighbours' untouched rows have the place -1, so they land in a spare last column, which is then dropped.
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
        held = sets[len(added) :].sum(axis=0) + 1e-300
        prior = _LEAST_CLUTTER / len(table)
        outside = np.concatenate([np.full(len(added), 1e-3), elsewhere + prior])
        released = max(sum(map(len, removed)) - sum(map(len, added)), 0) / len(table)
        masses = np.concatenate([[len(component) for component in added], self.clutter + released])
        for _ in range(_MASS_STEPS):
            masses = masses * (free @ (1 / (masses @ free + held))) + outside
        log_totals = np.log(masses @ free + held) + peaks
        masses, clutter = np.split(masses, [len(added)])

        gain = (log_totals - self._log_totals(rows)).sum() + elsewhere @ np.log(clutter / self.clutter)
        gain += self.clutter.sum() - clutter.sum() - masses.sum() - sum(component.cost for component in added)
        gain += sum(self.masses[component] + component.cost for component in removed)
        gain += seam_cost(removed, neighbours) - seam_cost(added, neighbours)
        logs[: len(added)] += np.log(masses)[:, None]
        return Trial(tuple(removed), tuple(added), neighbours, masses, clutter, rows, logs, log_totals, float(gain))

    def apply(self, trial: Trial) -> None:
        """Make the change that a trial describes, in place."""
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
        logs = np.vstack([trial.logs, np.full(len(trial.rows), -1e300)])
        rows = trial.rows
        peaks = logs.max(axis=0)
        self._owners[rows] = present[logs.argmax(axis=0)]
        self._shares[rows] = 1 / np.exp(logs - peaks).sum(axis=0)
        self._log_sets[rows] = peaks - np.log(self._shares[rows])
        self._odds[rows] = np.exp(np.minimum(self._log_sets[rows] - self.cloud.clutter[1][rows], _LARGEST_EXPONENT))
        # New masses for the background change every row, so they are adopted only if they gain enough.
        gain = np.sum(trial.clutter * np.log(trial.clutter / self.clutter) - trial.clutter + self.clutter)
        if gain > _LEAST_UPDATE_GAIN:
            self._set_clutter(trial.clutter)
            return
        inverses = 1 / (self._odds[rows] + self._background[rows])
        self._counts += self.clutter * (self.cloud.clutter[0][:, rows] @ (inverses - self._inverses[rows]))
        self._counts = np.maximum(self._counts, 0)
        self._inverses[rows] = inverses

    def settle_background(self, steps: int = 8) -> None:
        """Take some steps of EM on the background's masses, with the components held."""
        for _ in range(steps):
            self._set_clutter(self._counts + _LEAST_CLUTTER / len(self.clutter))

    def drop_idle_background(self) -> None:
        """Reduce the background to its least mass, unless it gains a component's price for each density in use.

        A background that came free would take the tails of heavy noise for outliers.
        """
        cost, clutter = self._cost_of_points(), self.clutter
        self._set_clutter(np.full(len(clutter), _LEAST_CLUTTER / len(clutter)))
        if self._cost_of_points() > cost + max((clutter > _IN_USE).sum(), 1) * (np.log(len(self.cloud)) + OVERHEAD):
            self._set_clutter(clutter)

    def _set_clutter(self, clutter: Floats) -> None:
        """Set the background's masses, and recompute what depends on them at every row."""
        table = self.cloud.clutter[0]
        self.clutter, self._background = clutter, clutter @ table
        self._inverses = 1 / (self._odds + self._background)
        self._counts = clutter * (table @ self._inverses)

    def _log_totals(self, rows: Integers) -> Floats:
        """Return the log intensity of the whole mixture at some rows."""
        return np.logaddexp(self._log_sets[rows], np.log(self._background[rows]) + self.cloud.clutter[1][rows])
