"""Seeded samples of unions of algebraic sets, with their true labels and equations.

Every generator takes ``count``, the number of rows; ``noise``, the standard deviation of the Gaussian noise on each
coordinate; ``outliers``, the share of the rows that are uniform in the box around the rest; and ``random_state``.
Points are uniform in length or area on each piece.
"""

from .dataset import Dataset
from .figures import five_surfaces, graphs, torus_and_cylinder
from .parts import flange
from .unions import random_union

__all__ = ["Dataset", "five_surfaces", "flange", "graphs", "random_union", "torus_and_cylinder"]
