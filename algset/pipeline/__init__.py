"""The two verbs, ``decompose`` and ``fit``: from the user's points to a result."""

from .decompose import decompose
from .fit import fit

__all__ = ["decompose", "fit"]
