"""The union ERM, and thin scikit-learn estimators."""

from .classifier import UnionClassifier
from .erm import Union, union_erm
from .safe_classifier import SafeLeastSquaresClassifier
from .selection import LabelledKFold, cross_val_predict
from .unsupervised import ComponentClustering, ComponentFeatures
from .vanishing import VanishingFeatures

__all__ = [
    "ComponentClustering",
    "ComponentFeatures",
    "LabelledKFold",
    "SafeLeastSquaresClassifier",
    "Union",
    "UnionClassifier",
    "VanishingFeatures",
    "cross_val_predict",
    "union_erm",
]
