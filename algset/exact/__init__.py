"""Exact algebra over Q: ideals, real algebraic sets, and irreducibility with proofs."""

from .algebraic_set import AlgebraicSet
from .budget import BudgetExceeded
from .ideal import Ideal
from .verdict import Verdict

__all__ = ["AlgebraicSet", "BudgetExceeded", "Ideal", "Verdict"]
