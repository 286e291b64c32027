"""Find the irreducible algebraic sets that a point cloud lies on.

The names in ``__all__`` are the public interface; everything else may change. Each loads on first use, so that
importing the package does not pay for sympy, scikit-learn or the compiler.
"""

import lazy_loader

__version__ = "0.3.0"

# The names are listed in __init__.pyi, where editors and type checkers read them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
