"""How many labels a union of algebraic sets needs, with and without its components.

After Globerson, Livni and Shalev-Shwartz, "Effective Semi-supervised Learning on Manifolds".
"""

from .bounds import error_bound, label_count, lower_bound
from .family import HardFamily, Member
from .simulation import supervised_errors

__all__ = ["HardFamily", "Member", "error_bound", "label_count", "lower_bound", "supervised_errors"]
