"""When unlabelled rows can improve a linear classifier whatever their labels are.

After Krijthe and Loog, "The Pessimistic Limits and Possibilities of Margin-based Losses in Semi-supervised Learning".
"""

from .conditions import margin_condition, quadratic_condition
from .improvement import SafeImprovement, safe_improvement
from .least_squares import safe_least_squares
from .losses import responsibilities
from .problem import risk

__all__ = [
    "SafeImprovement",
    "margin_condition",
    "quadratic_condition",
    "responsibilities",
    "risk",
    "safe_improvement",
    "safe_least_squares",
]
