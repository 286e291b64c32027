"""Points from the user's files, and results to and from files of our own."""

from .points import read_points
from .storage import load

__all__ = ["load", "read_points"]
