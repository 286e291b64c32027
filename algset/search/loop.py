"""The loop: each proposer in turn, and back to the first whenever the mixture has changed."""

from collections.abc import Callable, Sequence

from .acceptance import accept
from .state import Proposer, State
from .thresholds import MOST_MOVES


def descend(state: State, proposers: Sequence[Proposer], stop: Callable[[State], bool] = lambda _: False) -> None:
    """Take moves until no proposer has a new one, or the budget or the caller says to ``stop``."""
    index, taken = 0, 0
    while index < len(proposers) and taken < MOST_MOVES * (len(state.mixture.masses) + 3) and not stop(state):
        before = taken
        for move in proposers[index](state):
            taken += accept(state, move)
            if not state.budget.is_left():
                return
        index = 0 if taken > before else index + 1
