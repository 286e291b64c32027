"""The inner loop: it asks each proposer in turn, and goes back to the first whenever the mixture has changed."""

from collections.abc import Iterator, Sequence

from .acceptance import accept
from .state import Proposer, State
from .thresholds import MOST_MOVES


def progress(state: State, proposers: Sequence[Proposer]) -> Iterator[State]:
    """Take moves until no proposer has a new one, or until the budget is spent.

    The state is yielded after each proposer that had a move taken or a component ruled out, so that the caller can look
    at the mixture. It is yielded once more, marked as ``exhausted``, if the search comes to its own end.
    """
    index, taken = 0, 0
    while index < len(proposers) and taken < MOST_MOVES * (len(state.mixture.masses) + 3):
        before, ruled_out = taken, len(state.ruled_out)
        for move in proposers[index](state):
            if accept(state, move):
                taken += 1
            if not state.budget.is_left():
                return
        if not state.budget.is_left():
            return
        if taken > before or len(state.ruled_out) > ruled_out:
            yield state
        index = 0 if taken > before else index + 1
    state.exhausted = True
    yield state


def run(state: State, proposers: Sequence[Proposer]) -> None:
    """Take moves until no proposer has a new one, or until the budget is spent."""
    for _ in progress(state, proposers):
        pass
