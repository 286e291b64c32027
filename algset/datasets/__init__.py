"""Seeded samples of unions of algebraic sets, with their true labels and equations.

Every generator of points takes ``count``, the number of rows; ``noise``, the standard deviation of the Gaussian
noise on each coordinate; ``outliers``, the share of the rows that are uniform in the box around the rest; and
``random_state``. Points are uniform in length or area on each piece. ``orders`` returns a table for ``relations``.
"""

from .dataset import Dataset
from .figures import five_surfaces, graphs, torus_and_cylinder
from .orders import orders
from .parts import flange
from .unions import random_union

__all__ = ["Dataset", "five_surfaces", "flange", "graphs", "orders", "random_union", "torus_and_cylinder"]
