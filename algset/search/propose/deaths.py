"""A component less, whose points go to its neighbours or to the background."""

from collections.abc import Iterator

from ...mixture.evidence import absorbing_neighbours
from ..state import Move, State


def deaths(state: State) -> Iterator[Move]:
    """The smallest first. Each is tried again when it has other neighbours, or the background has changed much."""
    mixture = state.mixture
    for old in sorted(mixture.components, key=len):
        setting = len(mixture.touching([old])), 10 * int(mixture.clutter.sum()) // len(state.cloud)
        if old in mixture.masses and state.is_new("death", old, setting):
            grown = absorbing_neighbours(mixture, old)
            if grown or not old.close or not old.white or len(old) < 20 * old.model.parameters:
                yield Move([old, *grown], list(grown.values()))
