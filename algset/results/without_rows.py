"""A result with none of the user's rows. What it would need them for is worked out first, and kept."""

import warnings
from dataclasses import replace
from fractions import Fraction

from ..exact import BudgetExceeded
from ..exact.typeset import Formula
from .decomposition import Decomposition
from .fitted_set import Derived, FittedSet, RationalTerms, with_moved_landmarks

# For each set, the operations for its decimal equations and the seconds for its exact form.
_MOST_WORK, _MOST_SECONDS = 5e10, 10


def without_rows(result: Decomposition | FittedSet) -> Decomposition | FittedSet:
    if isinstance(result, FittedSet):
        return _set_without_rows(result)
    sets = tuple(map(_set_without_rows, result))
    posterior = replace(result._posterior, densities=tuple(fitted._density for fitted in sets))
    return replace(result, _labels=None, _sets=sets, _posterior=posterior, _strays=result._strays[:0])


def _set_without_rows(fitted: FittedSet) -> FittedSet:
    if fitted._derived is not None:
        return fitted
    known = "_decimals" in vars(fitted) or fitted._work <= _MOST_WORK
    derived = Derived(fitted._decimals if known else None, _exact(fitted))
    return replace(with_moved_landmarks(fitted), _points=fitted._points[:0], _fractions=None, _derived=derived)


def _exact(fitted: FittedSet) -> tuple[RationalTerms, ...] | str | None:
    try:
        exact = fitted.exact(budget=_MOST_SECONDS)
    except BudgetExceeded:
        warnings.warn(
            "The search for an exact form ran out of time or memory, and one set is saved without its outcome. "
            "To keep that, call exact() with a larger budget before saving, or save with points=True.",
            stacklevel=6,
        )
        return None
    if exact is None:
        return str(fitted._exact_form)
    places = {name: place for place, name in enumerate(fitted.columns)}
    formulas = (Formula.of(generator, exact.variables) for generator in exact.generators)
    return tuple(
        {tuple((places[name], k) for name, k in powers.items()): Fraction(value) for value, powers in formula.terms}
        for formula in formulas
    )
