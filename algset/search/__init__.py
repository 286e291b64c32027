"""The search for the mixture of least cost: proposers yield moves, and one function accepts them."""

from .driver import GENERAL, conclude, search
from .prior import Prior
from .state import Budget, State

__all__ = ["GENERAL", "Budget", "Prior", "State", "conclude", "search"]
