"""The choice of sets whose union misclassifies the fewest points."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..exact.budget import BudgetExceeded, checkpoint
from ..exact.subprocesses import run_in_child
from ..polynomials.arrays import Floats, Mask
from . import cover_solver

# The solver ignores signals. It may keep this process for about as long as another takes to start, and only with a
# program so small that it looks at the clock in that time.
_SECONDS_HERE, _INCIDENCES_HERE = 0.5, 20_000


def best_cover(on: Mask, signs: Floats) -> Mask:
    """Return which columns of a (points, sets) table to choose, so that they cover the points of positive sign.

    Points that lie on the same sets vote together. Sets that share no point are decided apart: a lone set by its
    majority, and a coupled group by an integer program, since the problem is NP-hard (red–blue set cover). Its linear
    relaxation mostly settles it. No set is chosen that could be left out at no cost.
    """
    packed = np.ascontiguousarray(np.packbits(on, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    patterns, votes = on[first], np.bincount(which, signs)
    telling = (votes != 0) & patterns.any(axis=1)
    patterns, votes = patterns[telling], votes[telling]
    links = sparse.csr_array(patterns)
    count, homes = connected_components(links.T @ links, directed=False)
    chosen, hard, hard_columns = votes @ links > 0, [], []
    for home in np.flatnonzero(np.bincount(homes, minlength=count) > 1):
        checkpoint()
        columns = np.flatnonzero(homes == home)
        part, rows = links[:, columns].tolil(), patterns[:, columns].any(axis=1)
        group = part.rows[rows].tolist(), votes[rows].tolist()
        chosen[columns] = False
        best = cover_solver.solve_relaxed(*group, _SECONDS_HERE) if part.nnz <= _INCIDENCES_HERE else None
        if best is not None:
            chosen[columns[best]] = True
        else:
            hard.append(group)
            hard_columns.append(columns)
    for columns, best in zip(hard_columns, _solved_in_child(hard) if hard else [], strict=True):
        chosen[columns[best]] = True
    return _without_idle(chosen, patterns, votes)


def _solved_in_child(groups: list[tuple[list[list[int]], list[float]]]) -> list[list[int]]:
    """Solve the integer programs in a process that the budget or Ctrl-C can end."""
    try:
        return run_in_child(cover_solver.solve_all, groups)
    except BudgetExceeded as error:
        raise BudgetExceeded(
            f"Contradictory labels at crossings couple the sets, and no best union was proved. {error}"
        ) from None


def _without_idle(chosen: Mask, patterns: Mask, votes: Floats) -> Mask:
    """Drop, one at a time, the chosen sets whose points that no other covers have no majority of positive votes."""
    covers = patterns[:, chosen].sum(axis=1)
    columns = sparse.csr_array(patterns.T)
    while True:
        idle = np.flatnonzero(chosen & (columns @ np.where(covers == 1, votes, 0) <= 0))
        if not len(idle):
            return chosen
        chosen[idle[0]] = False
        covers -= patterns[:, idle[0]]
