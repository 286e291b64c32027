"""``decompose``, ``fit`` and the results that users hold."""

from .fitted import FittedSet
from .result import Decomposition, memberships
from .run import decompose, fit

__all__ = ["Decomposition", "FittedSet", "decompose", "fit", "memberships"]
