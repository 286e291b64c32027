"""Results to look at: tables, pictures, a report and a widget. Only the tables work without an extra."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .explorer import Explorer

__all__ = ["explore"]


def explore(points: Any, degree: int = 4, *, prior: str = "auto", **options: Any) -> "Explorer":
    """Decompose points in a Jupyter widget, which searches again whenever one of its settings is changed.

    The widget shows the components as a picture and as a table. You can choose the columns that are drawn, pick a
    component to read its equations, and click points to give them classes. It needs the extra ``widget``.

    Parameters
    ----------
    points : array or data frame of shape (rows, columns)
        The points, in any form that :func:`~algset.decompose` accepts. The widget keeps all of them in memory.
    degree : int
        The highest degree of an equation, at first.
    prior : {"auto", "general", "scan", "part"}
        What the first search assumes about the source of the points, as in :func:`~algset.decompose`.
    **options
        Any other argument of :func:`~algset.decompose`. ``noise`` and ``n_components`` fill the boxes Noise and
        Count, and the others hold for every search.

    Returns
    -------
    ipywidgets.Widget
        The widget, which appears when it is the last value of a cell. Three attributes follow what it shows:

        ``result``
            The :class:`~algset.Decomposition`, or None if no search has succeeded.
        ``labels``
            A dictionary from the position of each labelled row to the name of its class.
        ``classifier``
            The :class:`~algset.UnionClassifier` that those labels train, or None if there are no labels.

    Examples
    --------
    >>> import numpy as np
    >>> import algset
    >>> angles = np.linspace(0, 6, 100)
    >>> points = np.column_stack([np.cos(angles), np.sin(angles)])
    >>> explorer = algset.explore(points, degree=2)
    >>> explorer.result[0].shape.kind
    'circle'
    >>> explorer.labels
    {}
    """
    from .explorer import Explorer

    return Explorer(points, degree, prior, options)
