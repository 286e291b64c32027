"""The relations among the columns of a whole table. See docs/method/tables.md."""

from .discovery import relations
from .relation import Relation
from .results import Relations

__all__ = ["Relation", "Relations", "relations"]
