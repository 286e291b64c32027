"""The last steps of EM, which refit the whole mixture and divide the points that overlapping sets share.

Where sets overlap, the data cannot say how dense each is, and whichever came first keeps most of the points. So those
points are handed out as if each set were evenly dense as far as it reaches. This evenness is a constraint: a step can
raise the cost, and is taken all the same. Refusing such steps loses up to 19 points of accuracy on tangent conics.
"""

from collections.abc import Container, Sequence

import numpy as np

from ..mixture.component import Component, refitted
from ..mixture.objective import Mixture

# A component is refitted at most this many times.
_ROUNDS = 5
# It is refitted again only while more than this share of its members might belong to another component.
_DOUBTFUL = 0.2


def polish(mixture: Mixture, done: Container[Component] = ()) -> bool:
    """Refit in place the components that are not ``done``, and return whether any shares many points with another.

    These refits are not proposed as moves, because by now their gains are too small for a move to be accepted.
    """
    changing = [component for component in mixture.components if component not in done]
    shared = False
    for _ in range(_ROUNDS):
        changing = _refit_evenly(mixture, changing)
        shared = shared or bool(changing)
    mixture.settle_background()
    mixture.drop_idle_background()
    return shared


def _refit_evenly(mixture: Mixture, components: Sequence[Component]) -> list[Component]:
    """Make a step of EM under even densities for some components, and return those with many doubtful members."""
    claimed = np.zeros(len(mixture.cloud))
    totals = np.full(len(mixture.cloud), -np.inf)
    logs = {
        component: component.log_even_density + np.log(mass) for component, mass in mixture.masses.items() if components
    }
    for component, even in logs.items():
        claimed[component.rows] += mixture.responsibilities(component)
        totals[component.rows] = np.logaddexp(totals[component.rows], even)
    doubtful = []
    for old in components:
        shares = np.exp(logs[old] - totals[old.rows])
        new = refitted(old, shares * claimed[old.rows])
        if new:
            mixture.apply(mixture.trial([old], [new]))
            if np.mean(shares[old.own] < 0.9) > _DOUBTFUL:
                doubtful.append(new)
    return doubtful
