"""``decompose``: from the user's points to a method, and from its mixture to the result."""

from dataclasses import replace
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
from .noise_free import solved_components
from .searching import best_reading, clustered_reading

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
    """The irreducible algebraic sets that the points lie on; none if they have no structure.

    Args:
        points: A (points, columns) array or data frame, which may be memory-mapped or Dask's. Rows that are not finite
            get the label -1 and a warning.
        degree: The highest degree of an equation. Each component gets the lowest that fits it.
        n_components: The number of components, if it is known.
        dimension: The dimension of every component, if it is known; 0 for isolated points.
        noise: The standard deviation per coordinate, if it is known; one for each column if their units differ.
        terms: The sympy polynomials that equations may combine, such as ``[x0**2 + x1**2, x0, x1, 1]`` for circles
            and lines.
        shapes: The only kinds of component to look for, whatever ``degree`` is: one or several of "point", "line",
            "plane", "circle", "ellipse", "sphere", "ellipsoid", "cylinder", "cone" and "torus".
        method: "auto", or a method of the literature: "ssc", "greedy" or "gpca".
        random_state: The seed of the search. One seed gives one answer.
        budget: The seconds after which the search ends, with the best answer so far and a note. Labelling the rows
            comes after that.

    >>> import algset
    >>> result = algset.decompose(algset.datasets.torus_and_cylinder(noise=0.01).points)
    >>> sorted(component.shape.kind for component in result)
    ['cylinder', 'torus']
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
    """Search the sample, and label all the rows by the best reading."""
    if method != "auto":
        return decomposition_of(clustered_reading(job, method, rng, budget), degree, rng)
    return decomposition_of(best_reading(job, prior, rng, budget), degree, rng)
