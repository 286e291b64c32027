"""The polynomials that vanish on rows without noise, and the irreducible sets that they define.

Rows of integers or fractions are solved by exact algebra, starting at ``components``. Clean floating-point rows are
solved by numerical linear algebra, starting at ``samples``.
"""
