"""The choice of sets whose union misclassifies the fewest points."""

import json
import math
import os
import subprocess
import sys
import time

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..exact import BudgetExceeded
from ..exact.budget import checkpoint
from ..polynomials.arrays import Floats, Mask
from . import cover_solver

Group = tuple[list[list[int]], list[float]]

# The solver ignores signals. It may keep this process for about as long as another takes to start, and only with a
# program so small that it looks at the clock in that time.
_SECONDS_HERE, _INCIDENCES_HERE = 0.5, 20_000


def best_cover(on: Mask, signs: Floats, deadline: float) -> Mask:
    """Which columns of the (points, sets) table to choose. None is chosen that could be left out at no cost.

    Points that lie on the same sets vote together. Sets that share no point are decided apart: a lone set by its
    majority, and a coupled group by an integer program, since the problem is NP-hard (red–blue set cover). Its linear
    relaxation mostly settles it. ``deadline`` is on the monotonic clock.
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
        chosen[columns], seconds = False, np.clip(deadline - time.monotonic(), 0, _SECONDS_HERE)
        if part.nnz <= _INCIDENCES_HERE and (best := cover_solver.solve(*group, seconds, integer=False)) is not None:
            chosen[columns[best]] = True
        else:
            hard.append(group)
            hard_columns.append(columns)
    for columns, best in zip(hard_columns, _solve_apart(hard, deadline) if hard else [], strict=True):
        chosen[columns[best]] = True
    return _without_idle(chosen, patterns, votes)


def _solve_apart(groups: list[Group], deadline: float) -> list[list[int]]:
    """The integer programs, in a process that the deadline or Ctrl-C ends: their solver overruns its time limit."""
    seconds = max(deadline - time.monotonic(), 0)
    try:
        done = subprocess.run(
            [sys.executable, "-P", cover_solver.__file__],
            input=json.dumps([groups, seconds]),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=None if math.isinf(seconds) else seconds,
            capture_output=True,
            text=True,
        )
    except subprocess.TimeoutExpired:
        raise BudgetExceeded(
            "Contradictory labels at crossings couple the sets, and no best union was proved within the budget. "
            "Pass a larger budget= in seconds, or math.inf for no limit."
        ) from None
    if done.returncode or None in (answers := json.loads(done.stdout)):
        raise RuntimeError(f"The integer program failed with status {done.returncode}. {done.stderr}")
    return answers


def _without_idle(chosen: Mask, patterns: Mask, votes: Floats) -> Mask:
    covers = patterns[:, chosen].sum(axis=1)
    columns = sparse.csr_array(patterns.T)
    while len(idle := np.flatnonzero(chosen & (columns @ (votes * (covers == 1)) <= 0))):
        chosen[idle[0]] = False
        covers -= patterns[:, idle[0]]
    return chosen
