"""``decompose``, ``fit`` and the results that users hold."""

from .fitted import FittedSet
from .many_sets import decompose
from .one_set import fit
from .result import Decomposition, memberships

__all__ = ["Decomposition", "FittedSet", "decompose", "fit", "memberships"]
