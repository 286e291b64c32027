"""How ideals, sets and verdicts show themselves. Long systems are abridged, and showing one computes nothing."""

import html
import json
from collections.abc import Sequence
from typing import Literal

import sympy as sp

from ..data.encoding import printable
from . import printing, typeset
from .names import distinct_names, text_name
from .real.equations import Equations
from .symbolic import Variables, to_sympy
from .typeset import Formula

Format = Literal["latex", "singular", "macaulay2"]

MOST_POLYNOMIALS, MOST_TERMS, MOST_VARIABLES = 6, 12, 9
WIDTH = 200


def text(kind: str, generators: Sequence[sp.Expr], variables: Variables) -> str:
    """Return the call that builds an object, with long generators and long lists abridged."""
    shown = [printing.text(head, variables) + rest for head, rest in map(_abridged, generators[:MOST_POLYNOMIALS])]
    listed = ", ".join([*shown, *_left_out(generators)])
    return printable(f"{kind}([{listed}], variables=({_names(variables)}{',' * (len(variables) == 1)}))")


def heading(kind: str, variables: Variables) -> str:
    return f"<b>{kind}</b> in {html.escape(_names(variables))}"


def bullets(polynomials: Sequence[sp.Expr], variables: Variables, after: str = "", solved: bool = False) -> str:
    """Return an HTML list of polynomials. If ``solved``, each is equated to the variable in its place."""
    formulas = [Formula.of(polynomial, variables) for polynomial in polynomials]
    if solved:
        pairs = zip(distinct_names(variables), formulas[:MOST_POLYNOMIALS], strict=False)
        rows = [f"{text_name(name)} = {formula.text(WIDTH)}" for name, formula in pairs]
    else:
        rows = [formula.text(WIDTH) + after for formula in typeset.shown(formulas, MOST_POLYNOMIALS)]
    return f"<ul>{''.join(f'<li>{html.escape(row)}</li>' for row in [*rows, *_left_out(polynomials)])}</ul>"


def inert(markup: str) -> str:
    """Keep a notebook's MathJax from taking the dollars in a variable's name for TeX."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def script(equations: Equations, format: str) -> str:
    """Return input for an algebra system. An irrational constant becomes a variable, bound by its relations."""
    typeset.check_format(format)
    comment, symbols = typeset.COMMENTS[format], equations.symbols
    names = distinct_names(symbols)
    notes = (
        f"{comment} {names[position]} stands for {json.dumps(printing.text(number))}; "
        "the ideal allows its conjugates too\n"
        for position, number in zip(equations.positions, equations.numbers, strict=True)
    )
    formulas = [Formula.of(to_sympy(f, symbols), symbols) for f in equations.lifted.generators]
    return "".join(notes) + typeset.script(formulas, names, format)


def _abridged(polynomial: sp.Expr) -> tuple[sp.Expr, str]:
    """Return a polynomial's terms of highest degree, and the words that stand for the others."""
    terms = polynomial.as_ordered_terms(order="grlex")
    if len(terms) <= MOST_TERMS:
        return polynomial, ""
    return sp.Add(*terms[: MOST_TERMS // 2]), f" + … ({len(terms):,} terms)"


def _left_out(polynomials: Sequence[sp.Expr]) -> list[str]:
    return [f"… ({len(polynomials):,} in all)"] if len(polynomials) > MOST_POLYNOMIALS else []


def _names(variables: Variables) -> str:
    names = [
        f"_{name}" if variable.is_Dummy else name
        for variable, name in zip(variables, distinct_names(variables), strict=True)
    ]
    return ", ".join(names if len(names) <= MOST_VARIABLES else [*names[:2], "…", names[-1]])
