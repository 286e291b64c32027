"""The search for the mixture of least cost: proposers yield moves, and one function accepts them."""

from .driver import Sampler, search
from .state import Budget

__all__ = ["Budget", "Sampler", "search"]
