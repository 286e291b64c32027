"""``decompose``: from the user's points to a method, and from its mixture to the result."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from ..data.arguments import generator, whole_number
from ..data.blas import one_blas_thread
from ..data.quantisation import rounding_noise
from ..data.validation import fractions, open_points
from ..fitting.doubt import doubts
from ..mixture.cloud import Cloud
from ..mixture.objective import Mixture
from ..mixture.partition import from_partition
from ..results.decomposition import Decomposition
from ..results.fitted_set import FittedSet
from ..search import Budget
from . import options
from .deconvolution import deconvolved
from .findings import Findings
from .job import KEPT, Draft, Job
from .measuring import Surveys
from .residual_search import extend_to_all_rows
from .searching import Searcher

_METHODS = ("auto", "ssc", "greedy", "gpca")
# With fewer distinct points than this, nothing can beat chance.
_FEWEST = 4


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
) -> Decomposition:
    """The irreducible algebraic sets that the points lie on; none if they have no structure.

    Args:
        points: A (points, columns) array or data frame, which may be memory-mapped or Dask's. Rows that are not finite
            get the label -1 and a warning.
        degree: The highest degree of an equation. Each component gets the lowest that fits it.
        n_components: The number of components, if it is known.
        dimension: The dimension of every component, if it is known.
        noise: The standard deviation per coordinate, if it is known; one for each column if their units differ.
        terms: The sympy polynomials that equations may combine, such as ``[x0**2 + x1**2, x0, x1, 1]`` for circles
            and lines.
        shapes: The only kinds of component to look for, whatever ``degree`` is: one or several of "point", "line",
            "plane", "circle", "ellipse", "sphere", "ellipsoid", "cylinder", "cone" and "torus".
        method: "auto", or a method of the literature: "ssc", "greedy" or "gpca".
        random_state: The seed of the search. One seed gives one answer.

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
    with one_blas_thread():
        job = Job.of(source, degree, dimension, noise, terms, int(rng.integers(2**63)), rare=True, shapes=shapes)
        rules = replace(job.rules, floor=max(job.rules.floor, rounding_noise(job.sample) / job.chart.size))
        cloud = Cloud.of(job.inside, rules)
        searcher = Searcher(job, cloud, rng, Budget.of(budget), n_components)
        if len(cloud) < _FEWEST or job.inside.shape[1] < 2:
            mixture = Mixture(cloud)
        elif method == "auto":
            if sharp := deconvolved(job, cloud, searcher.on, rng):
                return _result(job, sharp, degree, n_components, refit=False)
            mixture = searcher.first()
            job, cloud = searcher.job, searcher.cloud
        else:
            cluster = import_module(f"..baselines.{method}", __package__).cluster
            mixture = from_partition(cloud, cluster(cloud.points, degree, n_components, rng))
        findings = Findings.of(job, mixture)
        if job.drawn.rate < 1 and findings.parts:
            again = searcher.again if method == "auto" else None
            findings = extend_to_all_rows(job, cloud, findings, again)
        return _result(job, findings, degree, n_components)


def _result(job: Job, findings: Findings, degree: int, wanted: int | None, refit: bool = True) -> Decomposition:
    """Name the components, label every row, and put the largest first. Dask's labels are counted, but stay lazy.

    With ``refit``, named shapes are measured on all their rows.
    """
    drafts = [job.fitted(p.density, p.points, 0, p.evidence, p.moved, p.model) for p in findings.parts]
    findings, drafts, left_out = _only_those_asked_for(job, findings, drafts)
    densities, rows = [draft.fitted._density for draft in drafts], job.drawn.population
    posterior = replace(findings.posterior(job), densities=tuple(densities))
    surveys = Surveys.of(
        drafts, [refit * (p.share * rows if job.drawn.rate < 1 else len(p.points)) for p in findings.parts]
    )
    labels, order, counts, totals = job.source.ranked(posterior.labels, len(drafts), surveys.of_block, surveys.merged)
    ordered = tuple(
        replace(
            surveys.finished(old, drafts[old].fitted, totals),
            count=int(counts[new]),
            _fractions=fractions(job.source, KEPT, labels, new),
        )
        for new, old in enumerate(order)
    )
    shares = np.r_[posterior.shares[order], findings.clutter]
    posterior = replace(posterior, densities=tuple(densities[old] for old in order), shares=shares)
    notes, strays = left_out or _notes(job, ordered, wanted), findings.strays[:KEPT]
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


def _notes(job: Job, sets: tuple[FittedSet, ...], wanted: int | None) -> tuple[str, ...]:
    if len(job.sample) < _FEWEST:
        return (f"There is too little data: structure needs {_FEWEST} distinct points, not {len(job.sample)}.",)
    if not sets and job.rules.shapes:
        return (f"No {' or '.join(sorted(job.rules.shapes))} was found. Try other shapes, or none.",)
    if not sets:
        return tuple(doubts(job.hull().system, job.inside, job.rules.floor, job.rules.degree))
    if wanted not in (None, len(sets)):
        return (f"The points support {len(sets)} components, not the {wanted} that were asked for.",)
    if weak := [str(index) for index, fitted in enumerate(sets) if (fitted.evidence or 0) < 0]:
        which = f"Components {', '.join(weak)} do" if len(weak) > 1 else f"Component {weak[0]} does"
        fewer = f"fewer than the {wanted} asked for" if wanted else "no such structure"
        return (f"{which} not beat chance, so there may be {fewer}.",)
    return ()
