"""Split a reducible component into its pieces.

A product has the same points as its factors, so no likelihood can tell them apart. Irreducibility is therefore a
constraint on the search, and no part of the cost.
"""

from collections.abc import Iterator, Sequence

from ...mixture.component import Component
from ..state import State
from .closed_pieces import closed_pieces
from .criterion import are_pieces, may_be_union, shared_out
from .factors import factors

__all__ = ["are_pieces", "pieces_of"]


def pieces_of(state: State, whole: Component, known: Sequence[Component] = ()) -> list[Component]:
    """Return simpler components whose union is ``whole``, or an empty list. The ``known`` ones are tried first."""
    if whole.model.family.is_named or not whole.system.rank:
        return []
    return next((pieces for pieces in _divisions(state, whole, known) if are_pieces(whole, pieces)), [])


def _divisions(state: State, whole: Component, known: Sequence[Component]) -> Iterator[list[Component]]:
    """Yield candidate divisions of a component into pieces, the cheapest to find first."""
    if len(known) > 1:
        yield shared_out(whole, known)
    if whole.system.frame.terms is None and may_be_union(whole):
        yield from factors(state, whole)
        yield from closed_pieces(state, whole)
