"""The proposer of deaths: moves that remove a component, whose points go to its neighbours or to the background."""

from collections.abc import Iterator

from ...mixture.evidence import absorbing_neighbours
from ..state import Move, State


def deaths(state: State) -> Iterator[Move]:
    """Propose to remove each component, the smallest first.

    A component is tried again when its number of neighbours has changed, or the background has changed much. A large
    one that fits closely is spared, unless a neighbour can take its points.
    """
    mixture = state.mixture
    for old in sorted(mixture.components, key=len):
        setting = len(mixture.touching([old])), 10 * int(mixture.clutter.sum()) // len(state.cloud)
        if old in mixture.masses and state.is_new("death", old, setting):
            grown = absorbing_neighbours(mixture, old)
            if grown or not old.close or not old.white or len(old) < 20 * old.model.parameters:
                yield Move([old, *grown], list(grown.values()))
