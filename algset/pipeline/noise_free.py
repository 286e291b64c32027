"""The steps that come before the search: each gives a finished result for rows without noise, or None."""

from typing import Any

import numpy as np

from ..data.arguments import whole_number
from ..data.sources import Source
from ..data.validation import warn_of_gaps
from ..results.decomposition import Decomposition
from ..results.fitted_set import FittedSet
from .clean_rows import solve_clean_rows
from .exact_rows import solve_exact_rows
from .solution import Question, Solution


def solved_set(source: Source, degree: int, dimension: Any, noise: Any, terms: Any, seed: int) -> FittedSet | None:
    """The one set that all the rows lie on, if it needs no search and agrees with the user's hints."""
    solution = _solve(Question(source, degree, seed, False), dimension, noise, terms, None)
    return None if solution is None else solution.sets[0]


def solved_components(
    source: Source, degree: int, dimension: Any, noise: Any, terms: Any, seed: int, wanted: int | None
) -> Decomposition | None:
    """The irreducible components of the rows, if they need no search and agree with the user's hints."""
    solution = _solve(Question(source, degree, seed, True), dimension, noise, terms, wanted)
    if solution is None:
        return None
    from ..results.sparse_sets import decomposition_of

    return decomposition_of(solution.sets, solution.labels, degree, solution.strays, outliers=solution.outliers)


def _solve(question: Question, dimension: Any, noise: Any, terms: Any, wanted: int | None) -> Solution | None:
    if dimension is not None:
        dimension = whole_number("dimension", dimension, 0, len(question.source.columns) - 1)
    if terms is not None:
        from .terms import solve_in_terms

        solution = solve_in_terms(question, terms, dimension, noise)
    elif dimension != 0 and (noise is None or (np.isscalar(noise) and noise == 0)):
        solution = solve_exact_rows(question) or solve_clean_rows(question)
    else:
        return None
    if solution is None or wanted not in (None, len(solution.sets)):
        return None
    if any(dimension not in (None, fitted.dimension) for fitted in solution.sets):
        return None
    if solution.outliers:
        gaps = question.source.fold(lambda block: np.count_nonzero(~np.isfinite(block).all(axis=1)), np.add)
        warn_of_gaps(int(gaps), stacklevel=4)
    return solution
