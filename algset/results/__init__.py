"""The results that users hold, and their tables."""

from .decomposition import Decomposition, memberships
from .fitted_set import FittedSet

__all__ = ["Decomposition", "FittedSet", "memberships"]
