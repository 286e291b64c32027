"""Equations for a paper or an algebra system: exact where the data supports that, and saying which they are."""

from collections.abc import Iterable, Sequence

from ..exact import AlgebraicSet, typeset
from .decimals import Decimals
from .notation import exact_formulas, fitted_formulas

_EXACT, _FITTED = "exact equations", "fitted decimals, not exact"


def export(
    sets: Iterable[tuple[Decimals, AlgebraicSet | None]], columns: Sequence[str], format: str, numbered: bool
) -> str:
    """One block for each set, given with its exact form. If ``numbered``, a script calls them ring0 and ideal0, …"""
    typeset.check_format(format)
    blocks, comment = [], typeset.COMMENTS[format]
    for index, (decimals, exact) in enumerate(sets):
        if format == "latex":
            kind, text = _latex(decimals, exact, columns)
            text = rf"\textrm{{Component {index}:}}\quad " * numbered + text
        else:
            kind, text = _script(decimals, exact, columns, format, index if numbered else None)
        blocks.append(f"{comment} {f'Component {index}: {kind}' if numbered else kind.capitalize()}.\n{text}")
    # Math mode allows no blank line, not even the one that a last newline could make.
    if not blocks:
        return f"{comment} There are no components.\n" + r"\emptyset" * (format == "latex")
    if format == "latex" and numbered:
        return "\\begin{gathered}\n" + " \\\\[1ex]\n".join(blocks) + "\n\\end{gathered}"
    return "\n".join(blocks)


def _latex(decimals: Decimals, exact: AlgebraicSet | None, columns: Sequence[str]) -> tuple[str, str]:
    if exact is not None:
        return _EXACT, typeset.aligned(exact_formulas(exact, decimals.origin))
    return _FITTED, typeset.aligned(fitted_formulas(decimals, columns), r"\approx")


def _script(
    decimals: Decimals, exact: AlgebraicSet | None, columns: Sequence[str], format: str, number: int | None
) -> tuple[str, str]:
    """An algebra system expands what it reads, so where that would cost digits it must work over Q."""
    if exact is not None:
        return _EXACT, typeset.script(exact_formulas(exact, decimals.origin), columns, format, number=number)
    formulas, rounded = fitted_formulas(decimals, columns, all_digits=True), not decimals.origin
    kind = _FITTED if rounded else f"{_FITTED}; written as fractions, since every digit is needed"
    return kind, typeset.script(formulas, columns, format, rounded, number)
