"""Exact algebra over Q: ideals, real algebraic sets, and irreducibility with proofs."""

from .algebraic_set import AlgebraicSet
from .budget import BudgetExceeded
from .certificates.verdict import Verdict
from .ideal import Ideal

__all__ = ["AlgebraicSet", "BudgetExceeded", "Ideal", "Verdict"]
