"""What every result can do besides compute: show itself, draw itself and be saved. Each leaf loads on first use."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Display:
    """The base of ``Decomposition`` and ``FittedSet``. Drawing needs the extra ``plot``."""

    def save(self: Any, path: str | os.PathLike[str], points: bool | None = None, overwrite: bool = False) -> None:
        """Write the result to a file that ``algset.load`` opens. An existing file is replaced whole, or not at all.

        Parameters
        ----------
        path : str or path
            The file's exact name.
        points : bool, optional
            Whether to store a sample of the rows, and the labels of all. By default they are left out, unless the
            result was itself loaded with them.
        overwrite : bool
            Replace a file even if it is not a saved result.

        Examples
        --------
        >>> import tempfile
        >>> import algset
        >>> parabola = algset.fit([(t, t * t) for t in range(20)])
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     parabola.save(f"{folder}/parabola.algset")
        ...     algset.load(f"{folder}/parabola.algset").exact().generators
        (x0**2 - x1,)
        """
        from ..files.storage import save

        save(self, path, points, overwrite)

    def write_mesh(self: Any, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the surfaces of a result in three columns as one mesh, trimmed to where their points are.

        Parameters
        ----------
        path : str or path
            A name that ends in .ply, .obj or .stl. PLY gives each face its ``component``, and OBJ has an object for
            each. OBJ and STL need the extra ``mesh``.
        overwrite : bool
            Replace any file. By default only a mesh that algset wrote, and that is unchanged since, is replaced.

        Examples
        --------
        >>> import os
        >>> import tempfile
        >>> import algset
        >>> plane = algset.fit([(u, v, u + v) for u in range(9) for v in range(9)], degree=1)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     plane.write_mesh(f"{folder}/plane.ply")
        ...     os.listdir(folder)
        ['plane.ply']
        """
        from ..files.geometry import write_mesh
        from ..views.surfaces import surfaces

        write_mesh(Path(path), surfaces(self), overwrite, self.columns)

    def plot(
        self: Any, points: Any = None, *, columns: Sequence[str | int] | None = None, interactive: bool = True
    ) -> Any:
        """Draw the points by component, with the curves and surfaces that they lie on.

        Parameters
        ----------
        points : (points, columns) array or data frame, optional
            Points to draw in place of the sample that the result keeps. Of many, a sample is drawn.
        columns : sequence of str or int, optional
            Two or three columns to draw, by name or position. By default all are drawn or, if there are more than
            three, their first three principal axes.
        interactive : bool
            Whether to draw with Plotly, to turn and zoom, or with Matplotlib, whose ``savefig`` writes PDF, SVG or PNG.

        Returns
        -------
        plotly.graph_objects.Figure or matplotlib.figure.Figure

        Examples
        --------
        >>> import algset
        >>> figure = algset.fit([(t, t * t) for t in range(20)]).plot(interactive=False)
        >>> figure.axes[0].get_xlabel()
        'x0'
        """
        from ..views.scene import compose

        if interactive:
            from ..views.interactive import draw
        else:
            from ..views.static import draw
        return draw(compose(self, points, columns))

    def plot_spectrum(self: Any) -> "Figure":
        """Draw the singular values of each degree against the noise level, which shows why a set has its equations.

        It needs the rows, so it raises ``ValueError`` for a result that was saved without them.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> points = np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]]
        >>> result = algset.decompose(points, degree=2)
        >>> figure = result.plot_spectrum()
        """
        from ..views.diagnostics import plot_spectrum

        return plot_spectrum(self)

    def plot_residuals(self: Any) -> "Figure":
        """Draw the distances from each set against those of Gaussian noise, and say whether they are only noise.

        It needs the rows, so it raises ``ValueError`` for a result that was saved without them.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> points = np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]]
        >>> result = algset.decompose(points, degree=2)
        >>> figure = result.plot_residuals()
        """
        from ..views.diagnostics import plot_residuals

        return plot_residuals(self)

    def __repr__(self: Any) -> str:
        from .summary import summarise
        from .table import table

        return table(summarise(self))

    def _repr_html_(self: Any) -> str:
        from ..views.tables import table
        from .summary import summarise

        return table(summarise(self))


class UnionDisplay(Display):
    """The pictures and files that only several components make."""

    def write_ply(self: Any, path: str | os.PathLike[str], points: Any, overwrite: bool = False) -> None:
        """Write points in two or three columns as PLY, each with its ``component`` and a colour for that.

        Parameters
        ----------
        path : str or path
            The file's exact name.
        points : (points, columns) array or data frame
            The points to label, which keep their order and all their digits.
        overwrite : bool
            Replace any file. By default only points that algset wrote, and that are unchanged since, are replaced.

        Examples
        --------
        >>> import os
        >>> import tempfile
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> points = np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]]
        >>> result = algset.decompose(points, degree=2)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.write_ply(f"{folder}/labelled.ply", points)
        ...     os.listdir(folder)
        ['labelled.ply']
        """
        from ..files.geometry import write_points

        rows = self._rows(points)
        write_points(Path(path), rows, self.predict(rows), overwrite, self.columns)

    def plot_intersections(self: Any) -> "Figure":
        """Draw ``intersections()``: which of the 24 largest components meet, and in what dimension.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> points = np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]]
        >>> result = algset.decompose(points, degree=2)
        >>> figure = result.plot_intersections()
        """
        from ..views.diagnostics import plot_intersections

        return plot_intersections(self)

    def plot_learning_curve(
        self: Any, points: Any, classes: Any, *, rivals: Mapping[str, Any] | None = None, random_state: Any = 0
    ) -> "Figure":
        """Draw the accuracy of ``UnionClassifier`` on these components against the number of labels that it is given.

        Parameters
        ----------
        points : (points, columns) array or data frame
            Points whose classes are all known. The labels are drawn from one half, and the other is the test.
        classes : (points,) array
            The class of each point.
        rivals : mapping, optional
            scikit-learn classifiers by name, to be trained on the same labels.
        random_state : int, numpy.random.Generator or None
            The seed of the draws.

        Returns
        -------
        matplotlib.figure.Figure

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> points = np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]]
        >>> result = algset.decompose(points, degree=2)
        >>> figure = result.plot_learning_curve(points, result.labels)
        """
        from ..views.learning import plot_learning_curve

        return plot_learning_curve(self, points, classes, rivals or {}, random_state)
