"""The coefficients that are reported: exact ones where the rows support them, and else the significant digits."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..equations.decimals import term_decimals
from ..equations.recognition import NoExactForm
from ..equations.term_estimate import TermEstimate
from ..equations.term_lifting import lift_terms
from ..equations.terms import Powers, RationalTerms, as_flint, as_sparse, from_sparse, in_order
from ..polynomials.arrays import Floats
from .equation import Equation
from .rules import Rule

_ESTIMATED_ROWS = 1500


class Coefficients(NamedTuple):
    """The ``terms`` of an equation. ``slack`` is the share by which each may be rounded, or None if they are exact."""

    terms: RationalTerms
    slack: dict[Powers, float] | None


def coefficients_of(estimate: TermEstimate, names: Sequence[str]) -> Coefficients:
    """Return the exact form of an estimate if it has one, and else its fitted form."""
    try:
        return Coefficients(lift_terms(estimate, names), None)
    except NoExactForm:
        fitted = term_decimals(estimate.at_least_squares())
        # With many rows, a few standard errors are still far below the noise, and 0.99996 then prints as 1.
        room = float(np.clip(np.sqrt(len(estimate.residuals)) / 5, 1, 3))
        slack = {powers: room * share for powers, share in (fitted.slack or {}).items()}
        return Coefficients({powers: Fraction(value) for powers, value in fitted.expanded.items()}, slack)


def regime_coefficients(rule: Rule) -> list[Coefficients]:
    """Return the coefficients of each regime of a rule."""
    found: list[Coefficients] = []
    for regime, members in zip(rule.regimes, rule.members, strict=True):
        rows = np.nan_to_num(rule.sample.numbers[members[:_ESTIMATED_ROWS]])
        # A constant has nothing to fit, and nor has a sharp equation whose coefficients the search found to be ±1.
        if len(regime.columns) == 1 or (rule.is_sharp and np.all(np.abs(regime.polynomial.coefficients) == 1)):
            terms = {powers: Fraction(repr(value)) for powers, value in from_sparse(regime.polynomial).items()}
            found.append(Coefficients(terms, None))
            continue
        estimate = TermEstimate.of(regime.polynomial, rows, regime.noise.deviations, rule.is_sharp)
        own = coefficients_of(estimate, rule.sample.names)
        if Equation(as_sparse(own.terms, rows.shape[1]), regime.noise).holds(rows).mean() < 0.97:
            # The estimate trims rows, so it may have fitted only the sharper part of a mixture.
            terms = {powers: Fraction(value) for powers, value in from_sparse(regime.polynomial).items()}
            own = Coefficients(terms, dict.fromkeys(terms, 1e-6))
        found.append(_with_unseen_terms(own, found[0], rows) if found else own)
    return found


def _with_unseen_terms(own: Coefficients, first: Coefficients, rows: Floats) -> Coefficients:
    """Give a regime those terms of the first that vanish in its own rows, so that the regimes read alike."""
    shared = [powers for powers in own.terms if powers and powers in first.terms]
    if own.slack is not None or first.slack is not None or not shared:
        return own
    scales = {own.terms[powers] / first.terms[powers] for powers in shared}
    if len(scales) > 1:
        return own
    scale = scales.pop()
    unseen = {
        powers: scale * value
        for powers, value in first.terms.items()
        if powers and powers not in own.terms and not as_sparse({powers: 1}, rows.shape[1])(rows).any()
    }
    return Coefficients(in_order(own.terms | unseen), None)


def is_reducible(rule: Rule) -> bool:
    """Test whether the first regime of a rule has an exact form with factors over the rationals."""
    terms, slack = regime_coefficients(rule)[0]
    return slack is None and sum(power for _, power in as_flint(terms, len(rule.sample.names)).factor()[1]) > 1
