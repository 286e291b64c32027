"""The last steps of EM, for the whole mixture."""

from collections.abc import Container, Sequence

import numpy as np

from ..mixture.component import Component, refitted
from ..mixture.objective import Mixture

_ROUNDS, _DOUBTFUL = 5, 0.2


def polish(mixture: Mixture, done: Container[Component] = ()) -> bool:
    """Refit the components, and say whether any shares many points. The gains are too small for a move by now."""
    changing, shared = [c for c in mixture.components if c not in done], False
    for _ in range(_ROUNDS):
        changing = _evened(mixture, changing)
        shared = shared or bool(changing)
    mixture.settle_background()
    mixture.drop_idle_background()
    return shared


def _evened(mixture: Mixture, components: Sequence[Component]) -> list[Component]:
    """A step of EM for some components. Returns those that have many doubtful points.

    Where sets overlap, the data cannot say how dense each is, and whichever came first keeps most of the points. So
    those are handed out as if each set were evenly dense as far as it reaches.
    """
    claimed, totals = np.zeros(len(mixture.cloud)), np.full(len(mixture.cloud), -np.inf)
    logs = {
        component: component.log_even_density + np.log(mass) for component, mass in mixture.masses.items() if components
    }
    for component, even in logs.items():
        claimed[component.rows] += mixture.responsibilities(component)
        totals[component.rows] = np.logaddexp(totals[component.rows], even)
    doubtful = []
    for old in components:
        shares = np.exp(logs[old] - totals[old.rows])
        if new := refitted(old, shares * claimed[old.rows]):
            mixture.apply(mixture.trial([old], [new]))
            doubtful += [new] * bool(np.mean(shares[old.own] < 0.9) > _DOUBTFUL)
    return doubtful
