"""The union ERM, and thin scikit-learn estimators."""

from .erm import Union, union_erm
from .safe_classifier import SafeLeastSquaresClassifier

__all__ = ["SafeLeastSquaresClassifier", "Union", "union_erm"]
