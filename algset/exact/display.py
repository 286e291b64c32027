"""How ideals, sets and verdicts show themselves. Long systems are abridged, and showing one computes nothing."""

import html
import json
from collections.abc import Sequence
from typing import Literal

import sympy as sp

from . import typeset
from .real.equations import Equations
from .symbolic import Variables, to_sympy

Format = Literal["latex", "singular", "macaulay2"]

MOST_POLYNOMIALS, MOST_TERMS, MOST_VARIABLES = 6, 12, 9


def text(kind: str, generators: Sequence[sp.Expr], variables: Variables) -> str:
    """The call that builds the object, when that is short."""
    shown = [f"{head}{rest}" for head, rest in map(_abridged, generators[:MOST_POLYNOMIALS])]
    listed = ", ".join([*shown, *_left_out(generators)])
    return f"{kind}([{listed}], variables=({_names(variables)}{',' * (len(variables) == 1)}))"


def heading(kind: str, variables: Variables) -> str:
    return f"<b>{kind}</b> in {html.escape(_names(variables))}"


def bullets(polynomials: Sequence[sp.Expr], before: Sequence[sp.Symbol] = (), after: str = "") -> str:
    """An HTML list of typeset polynomials, each perhaps equated to a variable ``before`` it."""
    rows = [typeset.mathml(head) + rest + after for head, rest in map(_abridged, polynomials[:MOST_POLYNOMIALS])]
    if before:
        rows = [f"{typeset.mathml(variable)} = {row}" for variable, row in zip(before, rows, strict=False)]
    return f"<ul>{''.join(f'<li>{row}</li>' for row in [*rows, *_left_out(polynomials)])}</ul>"


def script(equations: Equations, format: str) -> str:
    """Input for an algebra system. An irrational constant becomes one more variable, bound by its relations."""
    systems = {"singular": (typeset.singular, "//"), "macaulay2": (typeset.macaulay2, "--")}
    if format not in systems:
        raise ValueError(f'format must be "latex", "singular" or "macaulay2", not {format!r}.')
    (write, comment), symbols = systems[format], equations.symbols
    notes = (
        f"{comment} {symbols[position]} stands for {json.dumps(str(number))}; the ideal allows its conjugates too\n"
        for position, number in zip(equations.positions, equations.numbers, strict=True)
    )
    return "".join(notes) + write([to_sympy(f, symbols) for f in equations.lifted.generators], symbols)


def _abridged(polynomial: sp.Expr) -> tuple[sp.Expr, str]:
    """Its terms of highest degree, and the words that stand for the others."""
    terms = polynomial.as_ordered_terms(order="grlex")
    if len(terms) <= MOST_TERMS:
        return polynomial, ""
    return sp.Add(*terms[: MOST_TERMS // 2]), f" + … ({len(terms):,} terms)"


def _left_out(polynomials: Sequence[sp.Expr]) -> list[str]:
    return [f"… ({len(polynomials):,} in all)"] if len(polynomials) > MOST_POLYNOMIALS else []


def _names(variables: Variables) -> str:
    return ", ".join(map(str, variables if len(variables) <= MOST_VARIABLES else (*variables[:2], "…", variables[-1])))
