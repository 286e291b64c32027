"""The choice of sets whose union misclassifies the fewest points."""

import time

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import connected_components

from ..exact import BudgetExceeded
from ..polynomials.arrays import Floats, Mask


def best_cover(on: Mask, signs: Floats, seconds: float) -> Mask:
    """Which columns of the (points, sets) table to choose. None is chosen that could be left out at no cost.

    Points that lie on the same sets vote together. Sets that share no point are decided apart: a lone set by its
    majority, and a coupled group by an integer program, since the problem is NP-hard (red–blue set cover).
    """
    patterns, which = np.unique(on, axis=0, return_inverse=True)
    votes = np.bincount(which.ravel(), signs, len(patterns))
    telling = (votes != 0) & patterns.any(axis=1)
    patterns, votes = patterns[telling], votes[telling]
    links = sparse.csr_array(patterns)
    count, groups = connected_components(links.T @ links, directed=False)
    chosen, deadline = votes @ patterns > 0, time.monotonic() + seconds
    for group in np.flatnonzero(np.bincount(groups, minlength=count) > 1):
        columns = groups == group
        rows = patterns[:, columns].any(axis=1)
        chosen[columns] = _solve_group(patterns[np.ix_(rows, columns)], votes[rows], deadline - time.monotonic())
    return chosen


def _solve_group(patterns: Mask, votes: Floats, seconds: float) -> Mask:
    """Maximise Σ votes·covered, with a 0–1 variable for each set, and one in [0, 1] for each pattern.

    A pattern with positive votes is covered at most as much as all its sets together are chosen, and one with
    negative votes at least as much as each of them.
    """
    count = patterns.shape[1]
    choices, covered = sparse.eye_array(count, format="csr"), sparse.eye_array(len(votes), format="csr")
    rows, columns = np.nonzero(patterns & (votes < 0)[:, None])
    matrix = sparse.block_array(
        [[-sparse.csr_array(patterns[votes > 0], dtype=float), covered[votes > 0]], [choices[columns], -covered[rows]]]
    )
    solution = milp(
        np.r_[np.zeros(count), -votes],
        integrality=np.ones(count + len(votes)),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, ub=0),
        options={"mip_rel_gap": 0, "time_limit": max(seconds, 0)},
    )
    if not solution.success:
        raise BudgetExceeded(
            f"Contradictory labels at crossings couple {count} sets, and no best union was proved within the budget. "
            "Pass a larger budget= in seconds, or math.inf for no limit."
        )
    return _without_idle(solution.x[:count] > 0.5, patterns, votes)


def _without_idle(chosen: Mask, patterns: Mask, votes: Floats) -> Mask:
    covers = patterns[:, chosen].sum(axis=1)
    while idle := [i for i in np.flatnonzero(chosen) if votes[patterns[:, i] & (covers == 1)].sum() <= 0]:
        chosen[idle[0]] = False
        covers -= patterns[:, idle[0]]
    return chosen
