"""From the components that were found to the result: name them, label every row, and put the largest first."""

from dataclasses import replace

import numpy as np

from ..data.validation import exact_rows
from ..results.decomposition import Decomposition
from ..results.fitted_set import with_exact_rows
from ..results.quantities import with_approximation_note
from .algebra import reconciled
from .findings import Findings
from .isolated_points import with_points
from .job import KEPT, Draft, Job
from .measuring import Surveys
from .notes import result_notes
from .readings import Reading
from .strata import refitted_to_strata


def decomposition_of(reading: Reading, degree: int, rng: np.random.Generator) -> Decomposition:
    """Return the result of a reading: its sets refitted to all the rows, with the isolated points added."""
    job = reading.job
    findings = refitted_to_strata(job, reading.on_all_rows, reading.mixture.cloud.rules.floor).off_steps(job, rng)
    # If the search has met the user's count by itself, there is no room for points.
    if job.wanted is None or job.finite or len(findings.parts) < job.wanted:
        findings = with_points(job, findings)
    return replace(labelled(job, findings, degree), prior=reading.plan.prior.name)


def _drafts(job: Job, findings: Findings) -> list[Draft]:
    return [job.fitted(part.density, part.points, 0, part.evidence, part.moved, part.model) for part in findings.parts]


def labelled(job: Job, findings: Findings, degree: int) -> Decomposition:
    """Name the components, label every row, and put the largest first. Dask's labels are counted, but stay lazy.

    Named shapes are measured on all their rows, unless those are too noisy to be used as they are.
    """
    drafts, refit = _drafts(job, findings), not findings.deconvolved
    if job.wanted is None and (proved := reconciled(job, findings, [draft.fitted for draft in drafts])) is not findings:
        findings, drafts = proved, _drafts(job, proved)
    findings, drafts, left_out = _only_those_asked_for(job, findings, drafts)
    densities, rows = [draft.fitted._density for draft in drafts], job.drawn.population
    posterior = replace(findings.posterior(job), densities=tuple(densities))
    surveys = Surveys.of(
        drafts, [refit * (p.share * rows if job.drawn.rate < 1 else len(p.points)) for p in findings.parts]
    )
    labels, order, counts, totals = job.source.ranked(posterior.labels, len(drafts), surveys.of_block, surveys.merged)
    # A component that loses every row to the others is no part of the answer.
    order = order[: np.count_nonzero(counts[:-1])]
    ordered = tuple(
        with_exact_rows(
            with_approximation_note(replace(surveys.finished(old, drafts[old].fitted, totals), count=int(counts[new]))),
            exact_rows(job.source, labels, new),
        )
        for new, old in enumerate(order)
    )
    shares = np.r_[posterior.shares[order], findings.clutter]
    posterior = replace(posterior, densities=tuple(densities[old] for old in order), shares=shares)
    notes, strays = left_out or result_notes(job, ordered, job.wanted), findings.strays[:KEPT]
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
