"""Constructors of results whose equations have few terms in the user's own coordinates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.column_noise import ColumnNoise
from ..equations.local_origin import about, as_point, local_origin
from ..equations.terms import as_sparse, from_flint, monic
from ..exact.arithmetic import Polynomial
from ..fitting.neighbours import LANDMARKS, spread
from ..fitting.noise import noise_level
from ..laws.law import LawDensity
from ..polynomials.arrays import Floats, Integers
from ..polynomials.sparse import SparseSystem
from .decomposition import Decomposition
from .fitted_set import FittedSet, with_generators
from .landmarks import private_generator
from .sparse import SparseRepresentation
from .sparse_density import ExactDensity, ShiftedPolynomial, SparseDensity, SparsePosterior, independent_columns

# A set keeps so many of its rows, and its noise is measured on the second number of them.
_KEPT, _MEASURED = 5000, 1000


def sparse_set(
    columns: tuple[str, ...],
    density: LawDensity | ExactDensity,
    points: Floats,
    *,
    count: int | None = None,
    evidence: float | None = None,
    notes: Sequence[str] = (),
    complete_up_to: int | None = None,
    approximate: bool = False,
    metric: Floats | None = None,
) -> FittedSet:
    """Return the fitted set on which some laws hold.

    Parameters
    ----------
    columns : tuple of str
        The names of the columns.
    density : LawDensity or ExactDensity
        The equations with their noise.
    points : (rows, columns) array
        Finite rows of the set in the user's coordinates: all of them, or a sample.
    count : int, optional
        How many rows the set has, if ``points`` is a sample.
    evidence, notes, complete_up_to
        As in ``FittedSet``.
    approximate : bool
        Whether the residuals are misfit, and not only noise. Such a set has no exact form.
    metric : (columns,) array, optional
        The noise that the user gave for each column. Distances are then counted in it.

    Returns
    -------
    FittedSet

    Examples
    --------
    >>> x = np.linspace(1, 9, 50)
    >>> points = np.c_[x, 6 / x]
    >>> law = SparseSystem((as_sparse({((0, 1), (1, 1)): 1, (): -6}, 2),), rank=1)
    >>> sparse_set(("p", "v"), ExactDensity(law, independent_columns(points)), points).exact().generators
    (p*v - 6,)
    """
    count, ones = len(points) if count is None else count, np.ones(len(columns))
    points = points[spread(len(points), _KEPT)]
    # Repeated rows would overstate the precision, and their neighbourhoods would give them away.
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    first = points[spread(len(points), LANDMARKS)]
    draft = SparseRepresentation(
        SparseDensity(density, first, ones if metric is None else metric, approximate), 0, first
    )
    moved = replace(draft.density, landmarks=draft.redrawn(draft.feet, 1, private_generator(points)))
    distances = draft.zeros.project(points[spread(len(points), _MEASURED)], moved.landmarks, moved.metric).distances
    noise = noise_level(distances, density.system.codimension)
    fitted = FittedSet(columns, count, evidence, None, tuple(notes), ones, moved, noise, points)
    measured = density.noise if isinstance(density, LawDensity) else None
    return replace(fitted, _landmarks_moved=True, complete_up_to=complete_up_to, _column_noise=measured)


def exact_set(
    columns: tuple[str, ...],
    generators: Sequence[Polynomial],
    dimension: int,
    points: Floats,
    *,
    checked: bool = True,
    precision: ColumnNoise | None = None,
    count: int | None = None,
    evidence: float | None = None,
    notes: Sequence[str] = (),
    complete_up_to: int | None = None,
) -> FittedSet:
    """Return the fitted set of some rational generators that are already known.

    Parameters
    ----------
    columns, points, count, evidence, notes, complete_up_to
        As in ``sparse_set``.
    generators : sequence of FLINT polynomials
        Minimal generators, with a variable for each column.
    dimension : int
        The dimension of their zero set.
    checked : bool
        Whether they hold exactly on every row. If not, they count as inferred from floats.
    precision : ColumnNoise, optional
        The noise of the cells, if that is more than double precision leaves.

    Returns
    -------
    FittedSet

    Examples
    --------
    >>> from algset.exact.arithmetic import ring
    >>> n, s = ring(2).gens()
    >>> rows = np.array([(k, k * (k + 1) // 2) for k in range(30)], float)
    >>> exact_set(("n", "s"), [n**2 + n - 2 * s], 1, rows).degrees
    (2,)
    """
    terms = [monic(from_flint(generator)) for generator in generators]
    origin = local_origin(terms, points[spread(len(points), LANDMARKS)], None)
    equations = tuple(as_sparse(about(each, origin, len(columns)), len(columns)) for each in terms)
    if origin:
        shift = as_point(origin, len(columns))
        equations = tuple(ShiftedPolynomial(each.exponents, each.coefficients, shift) for each in equations)
    density = ExactDensity(SparseSystem(equations, len(columns) - dimension), independent_columns(points), precision)
    fitted = sparse_set(
        columns, density, points, count=count, evidence=evidence, notes=notes, complete_up_to=complete_up_to
    )
    return with_generators(replace(fitted, _noise=0.0) if checked else fitted, generators, checked)


def decomposition_of(
    sets: Sequence[FittedSet],
    labels: Integers,
    degree: int,
    strays: Floats,
    *,
    outliers: int | None = None,
    posterior: SparsePosterior | None = None,
    notes: Sequence[str] = (),
    prior: str = "general",
) -> Decomposition:
    """Return the decomposition into one or more sparse sets.

    Parameters
    ----------
    sets : sequence of FittedSet
        What ``sparse_set`` or ``exact_set`` gave, the largest first.
    labels : (rows,) array
        The index of each row's set, or -1.
    degree : int
        The bound under which the sets were found.
    strays : (any, columns) array
        A sample of the finite outliers.
    outliers : int, optional
        How many labels are -1, if they are not to be counted.
    posterior : SparsePosterior, optional
        The mixture that gave the labels, whose background and shares are then kept. By default the shares are those of
        the counts, and the background is estimated from the sampled rows.
    notes, prior
        As in ``Decomposition``.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> from algset.exact.arithmetic import ring
    >>> x, y = ring(2).gens()
    >>> rows = np.array([(k, k * k) for k in range(30)], float)
    >>> parabola = exact_set(("x", "y"), [x**2 - y], 1, rows)
    >>> decomposition_of([parabola], np.zeros(30, int), 2, rows[:0]).predict([[40, 1600], [4, 15]]).tolist()
    [0, -1]
    """
    outliers = int(np.count_nonzero(np.asarray(labels) < 0)) if outliers is None else outliers
    if posterior is None:
        counts = np.array([*(fitted.count for fitted in sets), outliers + 1])
        rows = np.vstack([*(fitted._points for fitted in sets), strays])
        posterior = SparsePosterior((), independent_columns(rows), counts / counts.sum())
    posterior = replace(posterior, densities=tuple(fitted._density for fitted in sets))
    kept = strays[spread(len(strays), _KEPT)]
    return Decomposition(
        labels, sets[0].columns, degree, outliers, tuple(notes), tuple(sets), posterior, kept, prior=prior
    )
