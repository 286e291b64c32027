"""Results to look at: tables, pictures, a report and a widget. Only the tables work without an extra."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .explorer import Explorer

__all__ = ["explore"]


def explore(points: Any, degree: int = 4, **options: Any) -> "Explorer":
    """A Jupyter widget that decomposes the points again whenever its degree, noise or count is changed.

    Choose the columns to draw, pick a component to see its equations and verdict, and click points to label them. The
    ``options`` are those of ``decompose``. It needs the extra ``widget``.

    The widget's ``result`` is the decomposition that it shows, its ``labels`` map rows to the classes given so far,
    and its ``classifier`` is the ``UnionClassifier`` that they train, or None.
    """
    from .explorer import Explorer

    return Explorer(points, degree, options)
