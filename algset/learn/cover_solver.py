"""The integer program of the union ERM. It imports nothing from algset, so that a child process starts quickly."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp


def solve_relaxed(sets: list[list[int]], votes: list[float], seconds: float) -> list[int] | None:
    """Return the sets to choose if the linear relaxation proves a choice best within some seconds, and else None."""
    return _solve(sets, votes, seconds, integer=False)


def solve_all(groups: list[tuple[list[list[int]], list[float]]]) -> list[list[int]]:
    """Return the sets to choose in each group of sets and votes, however long the integer programs take."""
    answers = []
    for sets, votes in groups:
        answer = _solve(sets, votes, np.inf, integer=True)
        if answer is None:
            raise RuntimeError("The integer program of the union ERM ended without a proved minimum.")
        answers.append(answer)
    return answers


def _solve(sets: list[list[int]], votes: list[float], seconds: float, integer: bool) -> list[int] | None:
    """Return the sets to choose for the greatest Σ votes·covered, or None if no choice is proved best.

    Each pattern has its ``sets`` and its whole number of ``votes``. There is a variable in [0, 1] for each set, an
    ``integer`` one or not, and one for each pattern. A pattern with positive votes is covered at most as much as all
    its sets together are chosen, and one with negative votes at least as much as each of them.
    """
    gains = np.array(votes)
    rows, columns = np.repeat(np.arange(len(sets)), list(map(len, sets))), np.concatenate(sets)
    patterns, against = sparse.csr_array((np.ones(len(rows)), (rows, columns))), gains[rows] < 0
    count = patterns.shape[1]
    choices, covered = sparse.eye_array(count, format="csr"), sparse.eye_array(len(gains), format="csr")
    matrix = sparse.block_array(
        [[-patterns[gains > 0], covered[gains > 0]], [choices[columns[against]], -covered[rows[against]]]]
    )
    solution = milp(
        np.r_[np.zeros(count), -gains],
        integrality=np.full(count + len(gains), int(integer)),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(matrix, ub=0),
        options={"mip_rel_gap": 0, "time_limit": seconds},
    )
    if not solution.success:
        return None
    chosen = solution.x[:count] > 0.5
    proved = gains @ (patterns @ chosen > 0) > -solution.fun - 0.9
    return np.flatnonzero(chosen).tolist() if proved else None
