"""The schema of the equations that a result keeps in place of its rows."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from ..data.arguments import HIGHEST_DEGREE
from ..equations.decimals import DecimalEquation, Decimals
from ..equations.terms import ExactTerms, Powers, RationalTerms, Root, Terms
from ..results.fitted_set import Derived, Outcome
from .archive import Fields, Record

Number = TypeVar("Number")

MOST_DIGITS = 10_000
# The exact generators of a set may be of a higher degree than the bound of its search.
HIGHEST_POWER = 1000


def write_derived(derived: Derived) -> Fields:
    """Return the record of the equations and exact forms that were worked out from the rows."""
    return {
        "decimals": derived.decimals and _write_decimals(derived.decimals),
        "exact": _write_outcome(derived.exact),
        "algebraic": _write_outcome(derived.algebraic),
    }


def read_derived(record: Record, columns: int) -> Derived:
    """Return what ``write_derived`` recorded, in a table of so many columns."""
    return Derived(
        decimals=None if record["decimals"].value is None else _read_decimals(record["decimals"], columns),
        exact=_read_outcome(record["exact"], columns, Record.fraction),
        algebraic=_read_outcome(record["algebraic"], columns, _read_algebraic),
    )


def write_generators(generators: Sequence[ExactTerms]) -> list[Any]:
    """Return the records of some exact polynomials."""
    return [_write_terms(terms) for terms in generators]


def read_generators(record: Record, columns: int) -> tuple[RationalTerms, ...]:
    """Return the rational polynomials that ``write_generators`` recorded."""
    return tuple(_read_terms(item, columns, Record.fraction) for item in record.items())


def _write_outcome(outcome: Outcome) -> Any:
    return write_generators(outcome) if isinstance(outcome, tuple) else outcome


def _read_outcome(record: Record, columns: int, number: Callable[[Record], Fraction | Root]) -> Outcome:
    if isinstance(record.value, str | None):
        return record.value
    return tuple(_read_terms(item, columns, number) for item in record.items())


def _write_number(value: Decimal | Fraction | Root) -> str | Fields:
    if isinstance(value, Root):
        return {"polynomial": list(map(str, value.polynomial)), "place": value.place}
    return str(value)


def _read_algebraic(record: Record) -> Fraction | Root:
    if isinstance(record.value, str):
        return record.fraction()
    polynomial = tuple(item.integer() for item in record["polynomial"].items())
    record["polynomial"].require(2 <= len(polynomial) <= 1 + HIGHEST_DEGREE, f"of degree 1 to {HIGHEST_DEGREE}")
    return Root(polynomial, record["place"].whole(0, len(polynomial) - 2))


def _write_decimals(decimals: Decimals) -> Fields:
    return {
        "origin": [[column, str(value)] for column, value in decimals.origin.items()],
        "equations": [
            {
                "expanded": _write_terms(equation.expanded),
                "digits": equation.digits,
                "local": _write_terms(equation.local) if decimals.origin else None,
                "significant": _write_terms(equation.significant),
                "errors": equation.errors and [equation.errors[powers] for powers in equation.expanded],
                "slack": equation.slack and [equation.slack[powers] for powers in equation.expanded],
            }
            for equation in decimals.equations
        ],
    }


def _read_decimals(record: Record, columns: int) -> Decimals:
    entries = (item.items(2) for item in record["origin"].items())
    origin = {column.whole(0, columns - 1): value.decimal() for column, value in entries}
    return Decimals(origin, tuple(_read_equation(item, columns, bool(origin)) for item in record["equations"].items()))


def _read_equation(record: Record, columns: int, has_origin: bool) -> DecimalEquation:
    expanded = _read_terms(record["expanded"], columns, Record.decimal)
    return DecimalEquation(
        expanded=expanded,
        digits=record["digits"].whole(15, MOST_DIGITS),
        local=_read_terms(record["local"], columns, Record.decimal) if has_origin else expanded,
        significant=_read_terms(record["significant"], columns, Record.decimal),
        errors=_for_each_term(record.since(3, "errors"), expanded),
        slack=_for_each_term(record.since(3, "slack"), expanded),
    )


def _for_each_term(record: Record, terms: Terms) -> dict[Powers, float] | None:
    if record.value is None:
        return None
    return dict(zip(terms, (item.real(0) for item in record.items(len(terms))), strict=True))


def _write_terms(terms: Mapping[Powers, Decimal | Fraction | Root]) -> list[list[Any]]:
    """Return a list for each term: its coefficient, and then its columns, each as often as its power."""
    return [
        [_write_number(value), *(c for c, power in powers for _ in range(power))] for powers, value in terms.items()
    ]


def _read_terms(record: Record, columns: int, number: Callable[[Record], Number]) -> dict[Powers, Number]:
    terms = {}
    for term in record.items():
        term.require(1 <= len(term.items()) <= 1 + HIGHEST_POWER, "a coefficient and the columns of a monomial")
        value, *factors = term.items()
        terms[tuple(sorted(Counter(factor.whole(0, columns - 1) for factor in factors).items()))] = number(value)
    record.require(terms and all(terms.values()), "one or more terms that are not zero")
    return terms
