"""Find the irreducible algebraic sets that a point cloud lies on.

The names in ``__all__`` are the public interface; everything else may change. Each loads on first use, so that
importing the package does not pay for sympy, scikit-learn or the compiler.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "decompose": "pipeline",
    "fit": "pipeline",
    "Decomposition": "results",
    "FittedSet": "results",
    "read_points": "files",
    "load": "files",
    "explore": "views",
    "ComponentClustering": "learn",
    "ComponentFeatures": "learn",
    "UnionClassifier": "learn",
    "AlgebraicSet": "exact",
    "BudgetExceeded": "exact",
    "Ideal": "exact",
    "Verdict": "exact",
    "SafeLeastSquaresClassifier": "learn",
    "union_erm": "learn",
}
_MODULES = ("datasets", "safe", "theory")

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
