"""The union ERM, and thin scikit-learn estimators."""

from .classifier import UnionClassifier
from .erm import Union, union_erm
from .safe_classifier import SafeLeastSquaresClassifier
from .unsupervised import ComponentClustering, ComponentFeatures

__all__ = [
    "ComponentClustering",
    "ComponentFeatures",
    "SafeLeastSquaresClassifier",
    "Union",
    "UnionClassifier",
    "union_erm",
]
