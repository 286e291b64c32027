"""The class of a row that no component explains: from the neighbour graph, thick flats and kernel ridge regression."""

from .ensemble import Fallback
from .sample import Sample

__all__ = ["Fallback", "Sample"]
