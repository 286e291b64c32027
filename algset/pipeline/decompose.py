"""``decompose``: from the user's points to a method, and from its mixture to the result."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..data.arguments import HIGHEST_DEGREE, generator, seconds, whole_number
from ..data.blas import one_blas_thread
from ..data.progress import working
from ..data.validation import open_points
from ..results.decomposition import Decomposition
from ..search import Budget
from . import options
from .job import Job
from .labelling import decomposition_of
from .law_results import law_decomposition
from .laws import LawReading
from .noise_free import solved_components
from .searching import best_reading, clustered_reading
from .sparse_or_dense import sparse_or_dense

_METHODS = ("auto", "ssc", "greedy", "gpca")
_OUT_OF_TIME = "The budget ended the search, so components may be missing or wrong. A larger one may find more."


def decompose(
    points: Any,
    degree: int = 4,
    *,
    n_components: int | None = None,
    dimension: int | None = None,
    noise: Any = None,
    terms: Any = None,
    shapes: Any = None,
    method: str = "auto",
    random_state: Any = 0,
    budget: float | None = None,
    prior: str = "auto",
) -> Decomposition:
    """Find the irreducible algebraic sets that some points lie on.

    An algebraic set is the common zeros of some polynomials. It is irreducible if it is no union of two smaller ones,
    so two circles are two components, and the two branches of a hyperbola are one. The number of components, their
    dimensions, their noise and the outliers are all found from the points.

    Parameters
    ----------
    points : array or data frame of shape (rows, columns)
        One point in each row. It may be memory-mapped or a Dask collection. Rows that are not finite get the label -1
        and a warning.
    degree : int
        The highest degree of an equation. Each component gets the lowest degree that fits it.
    n_components : int, optional
        The number of components, if it is known.
    dimension : int, optional
        The dimension of every component, if it is known. Zero asks for isolated points.
    noise : float, str, sequence or mapping, optional
        The standard deviation of a coordinate, if it is known. A string such as ``"1%"`` is a relative error. A
        sequence, a series or a dictionary gives either kind for each column, and there 0 says that a column has none.
    terms : sequence of sympy expressions, optional
        The only polynomials that equations may combine, such as ``[x0**2 + x1**2, x0, x1, 1]`` for circles and lines.
    shapes : str or sequence of str, optional
        The only kinds of component to look for, whatever ``degree`` is: "point", "line", "plane", "circle", "ellipse",
        "sphere", "ellipsoid", "cylinder", "cone" or "torus".
    method : {"auto", "ssc", "greedy", "gpca"}
        The default search, or one of the literature's methods of subspace clustering.
    random_state : int or numpy.random.Generator
        The seed of the search. One seed gives one answer.
    budget : float, optional
        The seconds after which the search ends, with the best answer so far and a note. The rows are labelled after
        that.
    prior : {"auto", "general", "scan", "part"}
        What the search assumes. "general" takes residuals to be independent noise. "part" expects the named faces of a
        machined part, which may be narrow and may join smoothly. "scan" also allows for rough surfaces and for the
        pattern of a range sensor. "auto" starts with "general", and changes if the points show signs of another.

    Returns
    -------
    Decomposition
        A sequence of the components, the largest first, with a label for each row. It is empty if the points have no
        structure.

    Examples
    --------
    >>> import algset
    >>> result = algset.decompose(algset.datasets.torus_and_cylinder(noise=0.01).points)
    >>> sorted(component.shape.kind for component in result)
    ['cylinder', 'torus']
    >>> result.prior
    'general'
    """
    source, rng = open_points(points), generator(random_state)
    degree = whole_number("degree", degree, 1, HIGHEST_DEGREE)
    if n_components is not None:
        n_components = whole_number("n_components", n_components, 1, options.MOST_COMPONENTS)
    options.check_method(method, _METHODS, "auto", terms, shapes)
    options.check_prior(prior)
    clock = Budget.of(seconds("budget", budget))
    with one_blas_thread(), working("Searching"):
        seed = int(rng.integers(2**63))
        if method == "auto" and shapes is None and prior in ("auto", "general"):
            solved = solved_components(source, degree, dimension, noise, terms, seed, n_components)
            if solved is not None:
                return solved
        job = Job.of(source, degree, dimension, noise, terms, seed, rare=True, shapes=shapes)
        job = replace(job, wanted=n_components, rules=replace(job.rules, deadline=clock.deadline))
        result = _decomposed(job, degree, method, prior, rng, clock)
    return replace(result, notes=(_OUT_OF_TIME, *result.notes)) if clock.spent else result


def _decomposed(
    job: Job, degree: int, method: str, prior: str, rng: np.random.Generator, budget: Budget
) -> Decomposition:
    """Search the sample for sparse equations and for dense ones, and label all the rows by the best reading."""
    if method != "auto":
        return decomposition_of(clustered_reading(job, method, rng, budget), degree, rng)
    search = partial(best_reading, prior=prior, rng=rng, budget=budget)
    if prior not in ("auto", "general"):
        return decomposition_of(search(job), degree, rng)
    best = sparse_or_dense(job, search, lambda reading: reading, job.wanted, rng, budget)
    return law_decomposition(best, degree) if isinstance(best, LawReading) else decomposition_of(best, degree, rng)
