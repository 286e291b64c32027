"""The best subset of many candidates for the same points, as in PEARL (Isack and Boykov 2012).

Sets that run along each other share points, so no one of them gains until the others have changed too.
"""

from collections.abc import Iterator

import numpy as np

from ...mixture.component import Component, build_component
from ...polynomials.arrays import Floats, Integers
from ..state import Move, State
from ..thresholds import THRIFT
from ..tracing import can_trace, trace
from .clusters import doubtful_clusters

# The traces number this over the cluster's points, within bounds.
_WORK, _TRACES = 40_000, (8, 60)


def best_subsets(state: State) -> Iterator[Move]:
    for cluster in doubtful_clusters(state, "subset") if can_trace(state.cloud, state.rules) else ():
        if len(cluster) == 1 and cluster[0].white:
            continue
        rows = np.unique(np.concatenate([component.members for component in cluster]))
        candidates = [*cluster, *_candidates(state, rows)]
        logs = np.array([c.at(rows, c.log_density, -np.inf) for c in candidates])
        stray = np.full(len(rows), state.cloud.background.log_uniform)
        peaks = np.maximum(logs.max(axis=0), stray)
        costs = np.array([c.cost(state.rules, len(state.cloud)) for c in candidates])
        best = [candidates[i] for i in _cheapest(np.exp(np.vstack([logs, stray]) - peaks), costs, len(cluster))]
        if added := [component for component in best if component not in cluster]:
            yield Move([component for component in cluster if component not in best], added)


def _candidates(state: State, rows: Integers) -> Iterator[Component]:
    """Traces from random places, under low and high bounds on the degree, none of which is stopped by another."""
    cloud, rules, seen = state.cloud, state.rules, list[Integers]()
    free, even = cloud.mask(rows) | state.mixture.unexplained, cloud.even_clutter(len(rows) / 3)
    for index, row in enumerate(state.rng.choice(rows, np.clip(_WORK // len(rows), *_TRACES))):
        seed = np.unique(cloud.neighbours[cloud.neighbours[row]])
        traced = (
            trace(cloud, seed, free, rules, even, thrift=THRIFT / 2, simple=not index % 2)
            if state.budget.is_left()
            else None
        )
        if (
            traced
            and traced.model.is_allowed(rules)
            and all(len(np.setxor1d(traced.members, other, True)) > 0.08 * len(other) for other in seen)
        ):
            seen.append(traced.members)
            yield from filter(None, [build_component(cloud, traced.model, traced.members)])


def _cheapest(table: Floats, costs: Floats, present: int) -> list[int]:
    """Local search from the present components and from none. The table's last row is the background's density."""

    def cost(subset: frozenset[int]) -> float:
        densities = table[[*subset, -1]]
        masses = np.ones(len(densities))
        for _ in range(5):
            masses *= densities @ (1 / (masses @ densities))
        return float(costs[list(subset)].sum() - np.log(masses @ densities).sum())

    optima, known = [], dict[frozenset[int], float]()
    for best in (frozenset(range(present)), frozenset[int]()):
        while True:
            fewer = [best, *(best - {index} for index in best)]
            options = {*fewer, *(subset | {index} for subset in fewer for index in range(len(costs)))}
            known |= {subset: cost(subset) for subset in options if subset not in known}
            if (better := min(options, key=lambda subset: (known[subset], sorted(subset)))) == best:
                break
            best = better
        optima.append(best)
    return sorted(min(optima, key=known.__getitem__))
