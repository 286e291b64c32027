"""``fit``: one set for all the points."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..data.arguments import HIGHEST_DEGREE, generator, whole_number
from ..data.blas import one_blas_thread
from ..data.progress import working
from ..data.validation import exact_rows, open_points
from ..fitting.doubt import RESIDUALS_PER_PARAMETER
from ..fitting.families import Flats
from ..fitting.fit import Fit
from ..fitting.refinement import refine
from ..fitting.rules import Rules
from ..fitting.selection import choose, force_fit
from ..fitting.shapes.survey import is_refitted
from ..fitting.sharpening import sharpen
from ..fitting.spectrum import svd_spectrum
from ..fitting.vca import vca_spectrum
from ..fitting.whitening import whitened
from ..mixture.cloud import Cloud
from ..mixture.component import build_component
from ..mixture.density import Density
from ..mixture.objective import Mixture
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet, with_exact_rows
from ..results.quantities import with_approximation_note
from ..scans.prices import ScanPrices
from ..search import Budget
from . import options
from .all_rows import refit_to_all
from .fit_shape import fit_shape
from .isolated_points import point_density
from .job import KEPT, Job
from .law_results import law_set
from .laws import LawReading
from .measuring import measure_all
from .naming import known_primitive
from .noise_free import solved_set
from .plans import Plan
from .readings import Reading, preferred
from .sparse_or_dense import sparse_or_dense
from .units import in_first_units, may_differ_in_units, other_units

_SOLVERS = {"svd": svd_spectrum, "vca": vca_spectrum}
# A row is far if it is this many times as far from the middle as all but this share of them.
_FAR, _FEW = 3.0, 0.02
# Residuals above this share of the cloud's least extent are what chance leaves.
_CHANCE = 0.2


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
    """Find the simplest algebraic set that all the points lie on.

    Nothing is clustered, so the set may be a union, and many outliers spoil it. ``decompose`` handles both.

    Parameters
    ----------
    points : array or data frame of shape (rows, columns)
        One point in each row. It may be memory-mapped or a Dask collection.
    degree : int
        The highest degree of an equation.
    method : {"svd", "vca"}
        "svd" takes the null space of the matrix of monomials. "vca" is vanishing component analysis, which builds its
        candidates degree by degree.
    dimension : int, optional
        The dimension of the set, if it is known.
    noise : float, str, sequence or mapping, optional
        The noise, if it is known, in any form that ``decompose`` accepts.
    terms : sequence of sympy expressions, optional
        The only polynomials that equations may combine.
    shapes : str or sequence of str, optional
        The kind of shape to fit, as for ``decompose``, or several to choose from. A shape needs only as many points as
        fix it, and has a note if it does not fit.
    loss : {"robust", "squares"}
        With ``shapes``, "robust" discounts outliers, and "squares" is plain least squares of the true distances.
    random_state : int or numpy.random.Generator
        The seed of the sample on which the kind of set is chosen.

    Returns
    -------
    FittedSet
        The set. If the points satisfy no equation it is the whole space, and its notes name any degree not tried.

    Examples
    --------
    >>> import numpy as np
    >>> angles = np.linspace(0, 6, 50)
    >>> circle = fit(np.column_stack([np.cos(angles), np.sin(angles)]))
    >>> circle.dimension, circle.degrees, circle.shape.kind
    (1, (2,), 'circle')
    """
    source, rng = open_points(points), generator(random_state)
    degree = whole_number("degree", degree, 1, HIGHEST_DEGREE)
    options.check_method(method, _SOLVERS, "svd", terms, shapes)
    options.check_loss(loss, shapes)
    with one_blas_thread(), working("Fitting"):
        seed = int(rng.integers(2**63))
        solved = solved_set(source, degree, dimension, noise, terms, seed) if shapes is None else None
        if solved is not None:
            return solved
        job = Job.of(source, degree, dimension, noise, terms, seed, shapes=shapes)
        if shapes is not None:
            job = job.unpiled() if job.piles and (job.finite or loss != "robust") else job
            return with_exact_rows(fit_shape(job, loss == "robust", rng), exact_rows(source))
        job = replace(job, rules=replace(job.rules, solver=_SOLVERS[method]))
        if method == "svd":
            best = sparse_or_dense(job, _best, lambda dense: _reading(*dense), 1, rng, Budget())
        else:
            best = _best(job)
        if isinstance(best, LawReading):
            return law_set(best)
        job, found = best
        inside, density = job.inside, job.hull()
        if found is not None:
            system = sharpen(found.system, inside, job.rules) if found.exact else found.system
            density = Density.around(system, inside, found.noise)
        count, model = job.drawn.eligible, found.model if found else None
        draft = job.fitted(density, job.sample, count, None, None, model)
        # A named shape is refitted to all the rows as it is measured.
        if job.drawn.rate < 1 and not (
            draft.estimate and known_primitive(model, density.system) and is_refitted(density.system)
        ):
            system, moved = refit_to_all(density.system, inside[:KEPT], source, count, job.chart, job.units)
            draft = job.fitted(Density.around(system, inside, density.scale), job.sample, count, None, moved, model)
        fitted = with_approximation_note(measure_all(job, draft))
    return with_exact_rows(fitted, exact_rows(source))


def _best(job: Job) -> tuple[Job, Fit | None]:
    """Choose one dense set for the job's sample, and return it with the job in the units that suit it."""
    if job.rules.dimension == 0:
        job = job.unpiled()
        model = Flats().model(point_density(job.inside, job.rules.floor).system.frame)
    elif len(job.drawn.points) == 1 and job.drawn.rate == 1:
        raise ValueError("There is too little data: every row is the same point. For that point, pass dimension=0.")
    else:
        return _in_best_units(job.unpiled() if job.finite else job)
    return job, Fit(model, job.inside, model.system.descend(job.inside), job.rules)


def _chosen(job: Job) -> Fit | None:
    """A few far rows have the leverage to choose any set, so they only count if the others lie on none."""
    points, rules = job.inside, job.rules
    offsets = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    near = offsets <= _FAR * np.quantile(offsets, 1 - _FEW, method="lower")
    found = None if near.all() else _choose(points[near], rules)
    if found is not None:
        model, projection = refine(found.model, points, np.ones(len(points)), 1)
        return Fit(model, points, projection, rules)
    found = _choose(points, rules)
    return force_fit(points, rules) if found is None and rules.dimension is not None else found


def _choose(points: Floats, rules: Rules) -> Fit | None:
    found = choose(points, rules) if min(points.shape) > 1 else None
    if found is not None and rules.dimension is None and _follows_noise(found):
        return None
    if found is None or found.white:
        return found
    return whitened(found) or choose(points, replace(rules, prices=ScanPrices()), incumbent=found.model)


def _follows_noise(found: Fit) -> bool:
    """With few points for each parameter, some equation comes this close to any cloud."""
    system = found.system
    few = len(found.points) * system.codimension < RESIDUALS_PER_PARAMETER * found.model.parameters
    return bool(system.rank and few and found.noise > _CHANCE * system.frame.scales.min())


def _in_best_units(job: Job) -> tuple[Job, Fit | None]:
    """Choose a set with one noise level for all columns, or with a level for each if that reading is preferred."""
    job = in_first_units(job)
    found = _chosen(job)
    if not may_differ_in_units(job):
        return job, found
    first = _reading(job, found)
    units = other_units(first)
    if units is None:
        return job, found
    other = job.in_units(units)
    rival = _chosen(other)
    return (job, found) if preferred(first, _reading(other, rival)) is first else (other, rival)


def _reading(job: Job, found: Fit | None) -> Reading:
    cloud = Cloud.of(job.inside, job.rules)
    component = found and build_component(cloud, found.model, np.arange(len(cloud)))
    return Reading(Plan(job, cloud, competes=True), Mixture(cloud, [component] if component else []))
