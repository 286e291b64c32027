"""``decompose``: from the user's points to a method, and from its mixture to the result."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from ..data.arguments import generator, seconds, whole_number
from ..data.blas import one_blas_thread
from ..data.progress import working
from ..data.quantisation import rounding_noise, single_precision_noise
from ..data.validation import exact_rows, open_points
from ..fitting.shapes.kinds import AXIAL, FACES, KINDS
from ..mixture.cloud import Cloud
from ..mixture.objective import Mixture
from ..mixture.partition import from_partition
from ..results.decomposition import Decomposition
from ..results.fitted_set import with_exact_rows
from ..search import Budget
from . import options
from .algebra import reconciled, solved_rows
from .deconvolution import deconvolved
from .findings import Findings
from .isolated_points import with_points
from .job import KEPT, Draft, Job
from .measuring import Surveys
from .notes import FEWEST, result_notes
from .residual_search import extend_to_all_rows
from .searching import Searcher
from .units import in_best_units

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
    degree = whole_number("degree", degree, 1, options.HIGHEST_DEGREE)
    if n_components is not None:
        n_components = whole_number("n_components", n_components, 1, options.MOST_COMPONENTS)
    options.check_method(method, _METHODS, "auto", terms, shapes)
    options.check_prior(prior)
    clock = Budget.of(seconds("budget", budget))
    with one_blas_thread(), working("Searching"):
        job = Job.of(source, degree, dimension, noise, terms, int(rng.integers(2**63)), rare=True, shapes=shapes)
        job, findings = _find(job, method, n_components, rng, clock)
        result = _result(job, findings, degree, n_components)
    return replace(result, notes=(_OUT_OF_TIME, *result.notes)) if clock.spent else result


def _find(job: Job, method: str, wanted: int | None, rng: np.random.Generator, budget: Budget) -> tuple[Job, Findings]:
    """Solve exact rows; otherwise search them in the units that suit them, and add the isolated points."""
    if method == "auto" and not job.finite:
        if (solved := solved_rows(job, split=True)) and wanted in (None, len(solved[1].components)):
            return solved[0], Findings.of(*solved)
        job = in_best_units(job, lambda trial: _trial(trial, budget))
    job, findings = _searched(job, method, None if job.piles and method == "auto" else wanted, rng, budget)
    whole = with_points(job, findings)
    if method != "auto" or not job.piles or job.finite or wanted in (None, len(whole.parts)):
        return job, whole
    points = len(whole.parts) - len(findings.parts)
    job, findings = _searched(job, method, wanted - points if wanted > points else wanted, rng, budget)
    return job, with_points(job, findings) if wanted > points else findings


def _cloud(job: Job) -> Cloud:
    rounding = 0 if job.finite else max(rounding_noise(job.sample), single_precision_noise(job.sample))
    floor = max(job.rules.floor, rounding / job.chart.size)
    dimensions = {KINDS[kind].dimension for kind in job.rules.shapes}
    dimension = dimensions.pop() if len(dimensions) == 1 else job.rules.dimension
    # Cylinders can tile any other face, so those compete too, and are left out at the end.
    shapes = job.rules.shapes | FACES if job.rules.shapes & AXIAL else job.rules.shapes
    return Cloud.of(
        job.inside, replace(job.rules, floor=floor, dimension=dimension, shapes=shapes), not job.chart.thickness
    )


def _is_searchable(job: Job) -> bool:
    """Columns of two values put the rows on the corners of a box, where equations vanish whatever the data."""
    binary = all(len(np.unique(column[:200])) < 3 for column in job.sample.T)
    return len(job.inside) >= FEWEST and job.inside.shape[1] > 1 and not job.finite and not binary


def _trial(job: Job, budget: Budget) -> Mixture:
    searcher = Searcher(job, _cloud(job), np.random.default_rng(job.seed), budget, None)
    return searcher.first() if _is_searchable(job) else Mixture(searcher.cloud)


def _searched(
    job: Job, method: str, wanted: int | None, rng: np.random.Generator, budget: Budget
) -> tuple[Job, Findings]:
    cloud = _cloud(job)
    searcher = Searcher(job, cloud, rng, budget, wanted)
    if not _is_searchable(job):
        mixture = Mixture(cloud)
    elif method == "auto":
        if sharp := deconvolved(job, cloud, searcher.on, rng):
            return job, replace(sharp, deconvolved=True)
        mixture = searcher.first()
        job, cloud = searcher.job, searcher.cloud
    else:
        cluster = import_module(f"..baselines.{method}", __package__).cluster
        mixture = from_partition(cloud, cluster(cloud.points, job.rules.degree, wanted, rng))
    findings = Findings.of(job, mixture)
    if job.drawn.rate < 1 and findings.parts:
        findings = extend_to_all_rows(job, cloud, findings, searcher if method == "auto" else None)
    return job, searcher.off_steps(findings)


def _drafts(job: Job, findings: Findings) -> list[Draft]:
    return [job.fitted(part.density, part.points, 0, part.evidence, part.moved, part.model) for part in findings.parts]


def _result(job: Job, findings: Findings, degree: int, wanted: int | None) -> Decomposition:
    """Name the components, label every row, and put the largest first. Dask's labels are counted, but stay lazy.

    Named shapes are measured on all their rows, unless those are too noisy to be used as they are.
    """
    drafts, refit = _drafts(job, findings), not findings.deconvolved
    if wanted is None and (proved := reconciled(job, findings, [draft.fitted for draft in drafts])) is not findings:
        findings, drafts = proved, _drafts(job, proved)
    findings, drafts, left_out = _only_those_asked_for(job, findings, drafts)
    densities, rows = [draft.fitted._density for draft in drafts], job.drawn.population
    posterior = replace(findings.posterior(job), densities=tuple(densities))
    surveys = Surveys.of(
        drafts, [refit * (p.share * rows if job.drawn.rate < 1 else len(p.points)) for p in findings.parts]
    )
    labels, order, counts, totals = job.source.ranked(posterior.labels, len(drafts), surveys.of_block, surveys.merged)
    ordered = tuple(
        with_exact_rows(
            replace(surveys.finished(old, drafts[old].fitted, totals), count=int(counts[new])),
            exact_rows(job.source, job.exact, labels, new),
        )
        for new, old in enumerate(order)
    )
    shares = np.r_[posterior.shares[order], findings.clutter]
    posterior = replace(posterior, densities=tuple(densities[old] for old in order), shares=shares)
    notes, strays = left_out or result_notes(job, ordered, wanted), findings.strays[:KEPT]
    return Decomposition(labels, job.source.columns, degree, int(counts[-1]), notes, ordered, posterior, strays)


def _only_those_asked_for(
    job: Job, findings: Findings, drafts: list[Draft]
) -> tuple[Findings, list[Draft], tuple[str, ...]]:
    """The findings and their sets without any that is none of the ``shapes``, and a note if there was one."""
    others = [part for part, draft in zip(findings.parts, drafts, strict=True) if draft.estimate is None]
    if not job.rules.shapes or not others:
        return findings, drafts, ()
    share, strays = sum(part.share for part in others), np.vstack([findings.strays, *(p.points for p in others)])
    parts, clutter = [part for part in findings.parts if part not in others], findings.clutter
    findings = replace(findings, parts=parts, clutter=clutter + share / len(clutter), strays=strays)
    kinds = " or ".join(sorted(job.rules.shapes))
    note = f"{share:.0%} of the points lie on a set that is no {kinds}, and count as outliers. Try without shapes."
    return findings, [draft for draft in drafts if draft.estimate is not None], (note,)
