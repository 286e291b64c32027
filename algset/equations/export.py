"""Equations for a paper or an algebra system: exact where the data supports that, and saying which they are."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..exact import typeset
from ..exact.typeset import Formula
from .decimals import Decimals
from .notation import fitted_formulas
from .statements import Statement, primitive

_EXACT, _FITTED = "exact equations", "fitted decimals, not exact"


class Exported(NamedTuple):
    """A set's decimals, and its ``exact`` formulas with their ``basis``, which are None if it has no exact form."""

    decimals: Decimals
    exact: Sequence[Formula] | None
    basis: str | None


def export(sets: Iterable[Exported], columns: Sequence[str], format: str, numbered: bool) -> str:
    """Return one block of text for each set. If ``numbered``, a script calls them ring0 and ideal0, and so on."""
    typeset.check_format(format)
    blocks, comment = [], typeset.COMMENTS[format]
    for index, exported in enumerate(sets):
        if format == "latex":
            kind, text = _latex(exported, columns)
            text = rf"\textrm{{Component {index}:}}\quad {text}" if numbered else text
        else:
            kind, text = _script(exported, columns, format, index if numbered else None)
        blocks.append(f"{comment} {f'Component {index}: {kind}' if numbered else kind.capitalize()}.\n{text}")
    # Math mode allows no blank line, not even the one that a last newline could make.
    if not blocks:
        return f"{comment} There are no components.\n" + (r"\emptyset" if format == "latex" else "")
    if format == "latex" and numbered:
        return "\\begin{gathered}\n" + " \\\\[1ex]\n".join(blocks) + "\n\\end{gathered}"
    return "\n".join(blocks)


def _latex(exported: Exported, columns: Sequence[str]) -> tuple[str, str]:
    formulas = exported.exact or fitted_formulas(exported.decimals, columns)
    rows = " \\\\\n".join(Statement(formula, exported.basis).latex(align=True) for formula in formulas) or "0 &= 0"
    return _EXACT if exported.exact else _FITTED, f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}"


def _script(exported: Exported, columns: Sequence[str], format: str, number: int | None) -> tuple[str, str]:
    """Return a set's kind and script. An algebra system expands what it reads, so a local origin needs fractions."""
    if exported.exact:
        return _EXACT, typeset.script(map(_with_whole_coefficients, exported.exact), columns, format, number=number)
    formulas, rounded = fitted_formulas(exported.decimals, columns, all_digits=True), not exported.decimals.origin
    kind = _FITTED if rounded else f"{_FITTED}; written as fractions, since every digit is needed"
    return kind, typeset.script(formulas, columns, format, rounded, number)


def _with_whole_coefficients(formula: Formula) -> Formula:
    values, monomials = zip(*formula.terms, strict=True)
    return Formula(list(zip(primitive(values), monomials, strict=True)), formula.origin)
