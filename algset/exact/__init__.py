"""Exact algebra over Q: ideals, real algebraic sets, and irreducibility with proofs.

The names load on first use, so that budgets and the printing of formulas do not wait for sympy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
