"""Equations for a paper or an algebra system: exact where the data supports that, and saying which they are."""

import re
from collections.abc import Iterable

import sympy as sp

from ..exact import AlgebraicSet, typeset
from .decimals import decimals, polys, significant
from .fitted_system import FittedSystem
from .notation import Equation

_COMMENTS = {"latex": "%", "singular": "//", "macaulay2": "--"}
# The algebra systems read a decimal as a double, which has this many digits.
_DOUBLE_DIGITS = 16


def export(sets: Iterable[tuple[FittedSystem, AlgebraicSet | None]], format: str, numbered: bool) -> str:
    """One block for each set, given with its exact form. If ``numbered``, a script calls them ring0 and ideal0, …"""
    if not isinstance(format, str) or format not in _COMMENTS:
        raise ValueError(f'format must be "latex", "singular" or "macaulay2", not {format!r}.')
    blocks, comment = [], _COMMENTS[format]
    for index, (fitted, exact) in enumerate(sets):
        kind, text = _latex(fitted, exact) if format == "latex" else _script(fitted, exact, format)
        if numbered and format != "latex":
            text = _numbered(text, comment, index)
        blocks.append(f"{comment} {f'Component {index}: {kind}' if numbered else kind.capitalize()}.\n{text}")
    return "\n".join(blocks) or f"{comment} There are no components.\n"


def _numbered(script: str, comment: str, index: int) -> str:
    """No variable of a script is called R or I, and the users' own names occur only in comments."""
    names = {"R": f"ring{index}", "I": f"ideal{index}"}
    return re.sub(rf"(?m)^{comment}.*|\b[RI]\b", lambda found: names.get(found[0], found[0]), script)


def _latex(fitted: FittedSystem, exact: AlgebraicSet | None) -> tuple[str, str]:
    if exact is not None:
        return "exact equations", exact.export("latex") + "\n"
    equations = (Equation.from_decimals(terms, fitted.columns).expression() for terms in significant(fitted))
    rows = " \\\\\n".join(f"{typeset.latex(equation)} &\\approx 0" for equation in equations) or "0 &= 0"
    return "fitted decimals, not exact", f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n"


def _script(fitted: FittedSystem, exact: AlgebraicSet | None, format: str) -> tuple[str, str]:
    write = typeset.singular if format == "singular" else typeset.macaulay2
    if exact is not None:
        return "exact equations", write(exact.generators, fitted.variables)
    long = any(f.domain.dps > _DOUBLE_DIGITS for f in polys(fitted))
    number = (lambda value: sp.Rational(*value.as_integer_ratio())) if long else (lambda value: sp.Float(str(value)))
    generators = [
        sp.Add(*(sp.Mul(number(value), *(fitted.variables[c] ** k for c, k in powers)) for powers, value in f.items()))
        for f in decimals(fitted)
    ]
    kind = "fitted decimals, not exact" + ("; written as fractions, since every digit is needed" if long else "")
    return kind, write(generators, fitted.variables)
