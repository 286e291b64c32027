"""``fit``: one set for all the points."""

from dataclasses import replace
from typing import Any

from ..data.arguments import generator, whole_number
from ..data.blas import one_blas_thread
from ..data.validation import fractions, open_points
from ..fitting.selection import choose, force_fit
from ..fitting.sharpening import sharpen
from ..fitting.spectrum import svd_spectrum
from ..fitting.vca import vca_spectrum
from ..mixture.density import Density
from ..results.fitted_set import FittedSet
from . import options
from .all_rows import refit_to_all
from .fit_shape import fit_shape
from .job import KEPT, Job
from .measuring import measure_all

_SOLVERS = {"svd": svd_spectrum, "vca": vca_spectrum}


def fit(
    points: Any,
    degree: int = 4,
    *,
    method: str = "svd",
    dimension: int | None = None,
    noise: Any = None,
    terms: Any = None,
    shapes: Any = None,
    loss: str = "robust",
    random_state: Any = 0,
) -> FittedSet:
    """The simplest algebraic set that all the points lie on. If there is none, it is the whole space, with a note.

    Nothing is clustered, so the set may be a union, and outliers spoil it: ``decompose`` handles both.

    Args:
        points: A (points, columns) array or data frame, which may be memory-mapped or Dask's.
        degree: The highest degree of an equation.
        method: "svd" takes the null space of the monomial matrix. "vca" is vanishing component analysis, which builds
            its candidates degree by degree.
        dimension: The dimension of the set, if it is known.
        noise: The standard deviation per coordinate, if it is known; one for each column if their units differ.
        terms: The sympy polynomials that equations may combine.
        shapes: The kind of shape to fit, as for ``decompose``, or several to choose from. It takes only as many points
            as fix one, and has a note if it does not fit.
        loss: With ``shapes``, "robust" discounts outliers, and "squares" is plain least squares of true distances.
        random_state: The seed of the sample on which the kind of set is chosen.

    >>> import numpy as np
    >>> angles = np.linspace(0, 6, 50)
    >>> circle = fit(np.column_stack([np.cos(angles), np.sin(angles)]))
    >>> circle.dimension, circle.degrees, circle.shape.kind
    (1, (2,), 'circle')
    """
    source, rng = open_points(points), generator(random_state)
    degree = whole_number("degree", degree, 1, options.HIGHEST_DEGREE)
    options.check_method(method, _SOLVERS, "svd", terms, shapes)
    options.check_loss(loss, shapes)
    with one_blas_thread():
        job = Job.of(source, degree, dimension, noise, terms, int(rng.integers(2**63)), shapes=shapes)
        if shapes is not None:
            return replace(fit_shape(job, loss == "robust", rng), _fractions=fractions(source, KEPT))
        inside, rules = job.inside, replace(job.rules, solver=_SOLVERS[method])
        if len(inside) == 1:
            raise ValueError("There is too little data: every row is the same point.")
        found = choose(inside, rules) if min(inside.shape) > 1 else None
        if found is not None and not found.white:
            found = choose(inside, replace(rules, roughness=1.0), incumbent=found.model)
        if found is None and dimension is not None:
            found = force_fit(inside, rules)
        density = job.hull()
        if found is not None:
            system = sharpen(found.system, inside, rules) if found.exact else found.system
            density = Density.around(system, inside, found.noise)
        count, moved = job.drawn.eligible, None
        if job.drawn.rate < 1:
            system, moved = refit_to_all(density.system, inside[:KEPT], source, count, job.chart, job.units)
            density = Density.around(system, inside, density.scale)
        fitted = measure_all(job, job.fitted(density, job.sample, count, None, moved, found and found.model))
    return replace(fitted, _fractions=fractions(source, KEPT))
