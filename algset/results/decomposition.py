"""The components of a point cloud."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ..data.progress import working
from ..data.sources import Source
from ..data.validation import open_points
from ..equations.export import export
from ..mixture.posterior import Posterior
from ..polynomials.arrays import Floats, Integers
from .display import UnionDisplay
from .fitted_set import FittedSet
from .mixtures import mixture_of
from .sparse_density import SparsePosterior

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from ..exact import AlgebraicSet


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(UnionDisplay, Sequence[FittedSet]):
    """The irreducible sets that a point cloud lies on, as a sequence of ``FittedSet`` with the largest first.

    It is what ``decompose`` returns, and is immutable. It is empty if the points have no structure.

    Attributes
    ----------
    columns : tuple of str
        The names of the coordinates.
    degree : int
        The bound on the degree under which it was found.
    outliers : int
        How many rows have the label -1.
    notes : tuple of str
        What was not found or is in doubt, as sentences.
    prior : {"general", "scan", "part"} or None
        What the search assumed of the data. It is None for a result that was stored in format version 1 or 2, which
        did not record it.

    Examples
    --------
    >>> import algset
    >>> import numpy as np
    >>> x = np.linspace(-1, 1, 60)
    >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
    >>> [(component.count, component.degrees) for component in result]
    [(60, (2,)), (40, (1,))]
    """

    _labels: Integers | None
    columns: tuple[str, ...]
    degree: int
    outliers: int
    notes: tuple[str, ...]
    _sets: tuple[FittedSet, ...]
    _posterior: Posterior | SparsePosterior
    # A sample of the outliers, in the coordinates of the sets' own points.
    _strays: Floats
    _loaded_with_rows: bool = False
    prior: str | None = "general"

    @property
    def labels(self) -> Integers:
        """Each row's component, in the input's order; -1 for outliers and for rows that are not finite.

        A result that was saved without its rows has no labels, and raises ``AttributeError``.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> algset.decompose(np.r_[np.c_[x, x**2], [[0, 0.5]]], degree=2).labels[-3:].tolist()
        [0, 0, -1]
        """
        if self._labels is None:
            raise AttributeError(
                "This result was saved without its rows, and so without their labels. predict(points) gives them "
                "again; save(path, points=True) keeps them."
            )
        return self._labels

    def __len__(self) -> int:
        return len(self._sets)

    @overload
    def __getitem__(self, index: int) -> FittedSet: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[FittedSet, ...]: ...
    def __getitem__(self, index: int | slice) -> FittedSet | tuple[FittedSet, ...]:
        return self._sets[index]

    def predict(self, points: Any) -> Integers:
        """Return the likeliest component of each point.

        If the components were solved from exact rows, a point of integers or fractions belongs to the first one whose
        equations it satisfies exactly.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points,) array of int
            It is -1 where a point is more likely an outlier, or is not finite.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
        >>> result.predict([[0.5, 0.25], [0, 3], [0, 1]]).tolist()
        [0, 1, -1]
        """
        source = open_points(points, self.columns)
        labels = self._exact_labels(source)
        return source.map(self._posterior.labels) if labels is None else labels

    def memberships(self, points: Any) -> Floats:
        """Return the probability that each point comes from each component, and that it is an outlier.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points, components + 1) array
            Each row sums to one, and its last entry is for the outliers.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
        >>> result.memberships([[0, 3], [0, 1]]).round(3).tolist()
        [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
        """
        source = open_points(points, self.columns)
        labels = self._exact_labels(source)
        return source.map(self._posterior.memberships) if labels is None else np.eye(len(self) + 1)[labels]

    def distances(self, points: Any) -> Floats:
        """Return the distance from each point to each component, as ``FittedSet.distances`` measures it.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points, components) array

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
        >>> result.distances([[0, -1]]).round(3).tolist()
        [[1.0, 2.828]]
        """
        return open_points(points, self.columns).map(partial(_distances, self._sets))

    def pieces(self, points: Any) -> Integers:
        """Return each point's connected piece within its own component, as ``FittedSet.pieces`` numbers them.

        Parameters
        ----------
        points : (points, columns) array or data frame
            A data frame's columns are matched by name.

        Returns
        -------
        (points,) array of int
            It is -1 for an outlier.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.r_[np.linspace(1, 3, 60), np.linspace(-3, -1, 40)]
        >>> hyperbola = np.c_[x, 1 / x]
        >>> np.bincount(algset.decompose(hyperbola, degree=2).pieces(hyperbola)).tolist()
        [60, 40]
        """
        rows = self._rows(points)
        labels, pieces = self.predict(rows), np.full(len(rows), -1)
        for label in np.unique(labels[labels >= 0]):
            pieces[labels == label] = self[label].pieces(rows[labels == label])
        return pieces

    def exact(
        self, strict: bool = False, *, algebraic: bool = False, budget: float | None = None
    ) -> "tuple[AlgebraicSet | None, ...]":
        """Return ``FittedSet.exact`` of each component, in order. One that proves reducible gets a warning.

        Parameters
        ----------
        strict : bool
            Raise a ``ValueError`` with the reason if a component has no exact form.
        algebraic : bool
            Where fractions fail, allow coefficients in one small real number field.
        budget : float, optional
            The seconds for each set, and again for the proof that it is irreducible; by default 60.

        Returns
        -------
        tuple of AlgebraicSet or None

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + np.pi][:40]], degree=2).exact()
        (AlgebraicSet([x0**2 - x1], variables=(x0, x1)), None)
        """
        with working("Looking for exact equations"):
            sets = tuple(fitted.exact(algebraic=algebraic, budget=budget) for fitted in self)
            verdicts = {i: found.irreducibility(budget=budget) for i, found in enumerate(sets) if found is not None}
        for index, fitted in enumerate(self):
            if index not in verdicts and strict:
                reason = fitted._algebraic_form if algebraic else fitted._exact_form
                raise ValueError(f"Component {index} has no exact form: {reason}.")
            if index in verdicts and verdicts[index].status == "reducible":
                advice = f"its exact form's components() splits it. {verdicts[index].reason}"
                warnings.warn(f"Component {index} proves reducible; {advice}", stacklevel=2)
        return sets

    def intersections(self, *, budget: float = 10) -> "nx.Graph":
        """Return a graph of the components' indices, with an edge where two of them meet.

        Parameters
        ----------
        budget : float
            The seconds, in all, for proofs from exact forms.

        Returns
        -------
        networkx.Graph
            An edge has the ``dimension`` of the intersection. It is ``exact`` if that was proved; otherwise the fitted
            sets were seen to cross at a clear angle. Pairs that neither way settles are listed in
            ``graph.graph["unknown"]``, and all other pairs are proved not to meet.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
        >>> list(result.intersections().edges(data=True))
        [(0, 1, {'dimension': 0, 'exact': True})]
        """
        from .intersections import intersections

        return intersections(self, budget)

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each component, indexed by its label.

        Returns
        -------
        pandas.DataFrame
            The columns are ``points``, ``dimension``, ``degree``, ``kind``, ``evidence``, ``noise``, the fields of
            each ``Shape``, and ``notes``. Each entry of a field has a column, such as ``radius``, ``centre_x`` or
            ``radii_0``, and its standard error another, such as ``radius_error``. What does not apply is missing.

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> result = algset.decompose(np.r_[np.c_[x, x**2], np.c_[x, x + 3][:40]], degree=2)
        >>> result.to_frame()[["points", "degree"]].to_numpy().tolist()
        [[60, 2], [40, 1]]
        """
        from .frame import to_frame

        return to_frame(self, self.columns)

    def export(self, format: str) -> str:
        """Return ``FittedSet.export`` of each component, in one text.

        Parameters
        ----------
        format : {"latex", "singular", "macaulay2"}
            LaTeX for math mode, or a script that defines ``ring0`` and ``ideal0``, and so on.

        Returns
        -------
        str

        Examples
        --------
        >>> import algset
        >>> import numpy as np
        >>> x = np.linspace(-1, 1, 60)
        >>> print(algset.decompose(np.c_[x, x**2], degree=2).export("singular"), end="")
        // Component 0: exact equations.
        ring ring0 = 0, (x0, x1), dp;
        ideal ideal0 = x0^2 - x1;
        """
        with working("Working out the equations"):
            return export((fitted._exported() for fitted in self), self.columns, format, numbered=True)

    def _exact_labels(self, source: Source) -> Integers | None:
        """Return the labels by algebra; None unless both the components and the rows are exact."""
        if not self._sets or not all(fitted._checked and fitted._generators for fitted in self._sets):
            return None
        from ..equations.terms import as_flint
        from ..vanishing.rows import exact_labels

        sets = [[as_flint(f, len(self.columns)) for f in fitted._generators or ()] for fitted in self._sets]
        return exact_labels(source, sets)

    def _rows(self, points: Any) -> Floats:
        """Return the points as an array in memory, with their columns in its own order."""
        return np.asarray(open_points(points, self.columns).map(np.asarray))


def _distances(sets: Sequence[FittedSet], block: Floats) -> Floats:
    return np.array([fitted._distances(block) for fitted in sets]).reshape(len(sets), len(block)).T


def memberships(sets: Sequence[FittedSet], points: Any) -> Floats:
    """Return ``Decomposition.memberships`` for any fitted sets, which need not come from one decomposition.

    The sets are weighted by their counts, and one point in a thousand is taken to be an outlier.

    Parameters
    ----------
    sets : sequence of FittedSet
        One or more sets in the same columns.
    points : (points, columns) array or data frame
        A data frame's columns are matched by name.

    Returns
    -------
    (points, sets + 1) array
        Each row sums to one, and its last entry is for the outliers.

    Examples
    --------
    >>> import algset
    >>> import numpy as np
    >>> x = np.linspace(-1, 1, 60)
    >>> sets = [algset.fit(np.c_[x, x**2]), algset.fit(np.c_[x, x + 3])]
    >>> memberships(sets, [[0, 3]]).round(1).tolist()
    [[0.0, 1.0, 0.0]]
    """
    if isinstance(sets, Decomposition):
        return sets.memberships(points)
    return open_points(points, sets[0].columns).map(mixture_of(sets).memberships)
