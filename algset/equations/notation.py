"""A set's equations as formulas to print, and as JSON."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from ..exact.typeset import Formula
from .decimals import DecimalEquation, Decimals
from .rounding import terminating
from .statements import FittedFormula

if TYPE_CHECKING:
    from ..exact import AlgebraicSet


def fitted_formulas(decimals: Decimals, columns: Sequence[str], all_digits: bool = False) -> tuple[Formula, ...]:
    """Return the equations about their local origin, by default with significant digits only."""

    def formula(equation: DecimalEquation) -> Formula:
        terms = equation.local if all_digits else equation.significant
        named = [(value, {columns[column]: power for column, power in powers}) for powers, value in terms.items()]
        if origin or equation.slack is None or terms.keys() != equation.expanded.keys():
            return FittedFormula(named, origin)
        return FittedFormula(
            named, origin, [equation.expanded[key] for key in terms], [equation.slack[k] for k in terms]
        )

    origin = _named(decimals.origin, columns)
    return tuple(map(formula, decimals.equations))


def exact_formulas(exact: "AlgebraicSet", origin: Mapping[int, Decimal]) -> tuple[Formula, ...]:
    """Return the rational generators of a set about a local origin, each with a positive first term."""
    columns = [variable.name for variable in exact.variables]
    formulas = (Formula.of(generator, exact.variables) for generator in exact.generators)
    positive = (f if f.terms[0][0] > 0 else Formula([(-value, powers) for value, powers in f.terms]) for f in formulas)
    return tuple(formula.about(_named(origin, columns), columns) if origin else formula for formula in positive)


def as_json(formula: Formula, columns: Sequence[str]) -> dict[str, Any]:
    """Return a formula's ``text`` and expanded ``terms``; about a local origin, its ``local_terms`` too."""
    terms = [(str(value), powers) for value, powers in formula.terms]
    if not formula.origin:
        return {"text": formula.text(), "terms": terms}
    write = _decimal_text if isinstance(formula.terms[0][0], Decimal) else str
    return {
        "text": formula.text(),
        "terms": [(write(Fraction(value)), powers) for value, powers in formula.about({}, columns).terms],
        "origin": {name: f"{value:f}" for name, value in formula.origin.items()},
        "local_terms": terms,
    }


def _decimal_text(value: Fraction) -> str:
    """Return all the digits of a fraction whose denominator divides a power of ten."""
    return str(terminating(value))


def _named(origin: Mapping[int, Decimal], columns: Sequence[str]) -> dict[str, Decimal]:
    return {columns[column]: value for column, value in origin.items()}
