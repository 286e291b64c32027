"""From an estimated equation with few terms to a rational one, where the data supports that.

One term is taken as the unit. The other coefficients are recognised one at a time, the most precise first, and each
narrows the rest through their covariance.
"""

from collections.abc import Callable, Sequence

import numpy as np
from flint import fmpq, fmpz

from ..exact.budget import checkpoint
from .covariance import condition
from .echelon import as_fmpq
from .recognition import VAGUE, NoExactForm, check_scores, not_recognised, only_one, recognise_at_any_scale, window_of
from .round_numbers import round_terms
from .term_estimate import TermEstimate
from .terms import Powers, RationalTerms, as_fraction, monic

# So many of the largest terms are tried as the unit, since 12 is recognised with less precision than 1/12.
_UNITS_TRIED = 3

# Given a monomial, its coefficient, the error and how many errors away the truth may be, it gives the exact value.
Recogniser = Callable[[Powers, fmpq, fmpq, fmpq], fmpq | None]


def lift_terms(estimate: TermEstimate, columns: Sequence[str]) -> RationalTerms:
    """Return the monic rational equation of an estimate, or raise ``NoExactForm`` with the reason."""
    found, failures = [], []
    for unit in np.argsort(-estimate.sizes, kind="stable")[:_UNITS_TRIED].tolist():
        try:
            values = pin_down(estimate, columns, unit, _Fractions())
        except NoExactForm as failure:
            failures.append(failure)
            continue
        found.append(monic({powers: as_fraction(value) for powers, value in values.items()}))
        # If all the coefficients are ±1, another unit would only repeat the work.
        if all(abs(value) == 1 for value in found[0].values()):
            break
    rounded = round_terms(estimate) if estimate.only_rounded and not found else None
    return rounded or only_one(found, failures)


def pin_down(estimate: TermEstimate, columns: Sequence[str], unit: int, recognise: Recogniser) -> dict[Powers, fmpq]:
    """Return the recognised coefficient of each monomial, if term number ``unit`` has the coefficient one."""
    monomials, given = list(estimate.terms), [as_fmpq(value) for value in estimate.terms.values()]
    ratios = [value / given[unit] for value in given]
    # The Gaussian is over the relative changes of those ratios.
    changes = (estimate.step - estimate.step[unit]) / (1 + estimate.step[unit])
    root = estimate.root - estimate.root[unit]
    widening, window = window_of(estimate.freedom, len(monomials) - 1)

    def measured(index: int, error: float) -> tuple[fmpq, fmpq]:
        return ratios[index] * (1 + as_fmpq(changes[index])), abs(ratios[index]) * as_fmpq(error)

    values, scores = {monomials[unit]: fmpq(1)}, []
    waiting = [index for index in range(len(monomials)) if index != unit]
    while waiting:
        errors = np.linalg.norm(root, axis=1) + 1e-300
        waiting.sort(key=errors.__getitem__)
        for index in (index for index in waiting if errors[index] < VAGUE):
            checkpoint()
            value, error = measured(index, errors[index])
            exact = recognise(monomials[index], value, error * widening, window)
            if exact:
                break
        else:
            index = waiting[0]
            raise not_recognised(monomials[index], monomials[unit], *measured(index, errors[index]), columns)
        values[monomials[index]] = exact
        scores.append(condition(changes, root, index, float(exact / ratios[index] - 1)))
        waiting.remove(index)
    check_scores(scores, estimate.freedom)
    return values


class _Fractions:
    """A recogniser of fractions, for which a denominator that has been met once costs nothing further."""

    def __init__(self) -> None:
        self._denominator = fmpz(1)

    def __call__(self, _: Powers, value: fmpq, error: fmpq, window: fmpq) -> fmpq | None:
        guesses = []
        for grid in dict.fromkeys([fmpz(1), self._denominator]):
            guess = recognise_at_any_scale(value * grid, error * grid, window)
            if guess is not None:
                guesses.append((guess.risk, guess.value / grid))
        if not guesses:
            return None
        exact = min(guesses)[1]
        self._denominator = self._denominator.lcm(exact.q)
        return exact
