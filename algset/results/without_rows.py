"""A result with none of the user's rows. What it would need them for is worked out first, and kept."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ..exact.budget import BudgetExceeded
from .decomposition import Decomposition
from .fitted_set import Derived, FittedSet, Outcome, with_moved_landmarks

# For each set, the operations for its decimal equations and the seconds for each kind of exact form.
_MOST_WORK, _MOST_SECONDS = 5e10, 10
# With less noise than this share of a set's size, the projection of a row gives the row away.
_LEAST_NOISE = 1e-6


def without_rows(result: Decomposition | FittedSet) -> Decomposition | FittedSet:
    """Return a copy of a result that holds no row and no label, and answers as the result does."""
    if isinstance(result, FittedSet):
        return _set_without_rows(result)
    sets = tuple(map(_set_without_rows, result))
    # The mixture labelled the rows before the sets were refitted to them, so it keeps its own densities where it may.
    pairs = zip(result, sets, result._posterior.densities, strict=True)
    densities: Any = tuple(own if new._density is old._density else new._density for old, new, own in pairs)
    posterior = replace(result._posterior, densities=densities)
    return replace(result, _labels=None, _sets=sets, _posterior=posterior, _strays=result._strays[:0])


def _set_without_rows(fitted: FittedSet) -> FittedSet:
    if fitted._derived is not None:
        return fitted
    known = fitted._work <= _MOST_WORK
    exact = _outcome(fitted, algebraic=False)
    algebraic = _outcome(fitted, algebraic=True) if isinstance(exact, str) else None
    derived = Derived(fitted._decimals if known else None, exact, algebraic)
    return replace(_with_safe_landmarks(fitted), _points=fitted._points[:0], _fractions=None, _derived=derived)


def _with_safe_landmarks(fitted: FittedSet) -> FittedSet:
    """Return the set with landmarks that are no rows. Only a set from format version 1 may have others.

    Its landmarks are the projections of rows onto it, and its predictions depend on them, so they are kept. Without
    noise they are the rows themselves, and are moved; predictions then depend on the distance from the set alone.
    """
    if fitted._landmarks_moved or fitted._noise <= _LEAST_NOISE * np.ptp(fitted._points, axis=0).max():
        return with_moved_landmarks(fitted)
    warnings.warn(
        "This result comes from format version 1. So that it predicts as before, the file keeps up to 256 points on "
        "each set, which lie within the noise of rows. To store none of those, fit the rows again and save that.",
        stacklevel=6,
    )
    return fitted


def _outcome(fitted: FittedSet, algebraic: bool) -> Outcome:
    try:
        exact = fitted.exact(algebraic=algebraic, budget=_MOST_SECONDS)
    except BudgetExceeded:
        warnings.warn(
            "The search for an exact form ran out of time or memory, and one set is saved without its outcome. "
            "To keep that, call exact() with a larger budget before saving, or save with points=True.",
            stacklevel=6,
        )
        return None
    if exact is None:
        return str(fitted._algebraic_form if algebraic else fitted._exact_form)
    from ..equations.exact_terms import exact_terms

    return exact_terms(exact)
