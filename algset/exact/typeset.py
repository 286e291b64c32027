"""Polynomials written for other programs: browsers, LaTeX, Singular and Macaulay2. A variable's name stays text."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from itertools import count

import sympy as sp
from sympy.printing.latex import LatexPrinter

from .symbolic import as_expression

# Such a name is set as mathematics. No algebra system reserves one, whereas "time" or "length" may be a keyword.
_LETTER_AND_INDEX = re.compile(r"([A-Za-z])([0-9]*)")
# The scripts call their ring R and their ideal I, and Macaulay2 calls its outputs o1, o2, …
_TAKEN = re.compile(r"R|I|o[0-9]+")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def mathml(expression: sp.Basic) -> str:
    """A ``<math>`` element for an expression, a Poly or an ``Eq``. Browsers typeset it without any script.

    >>> mathml(sp.Symbol("<b>") ** 2)
    '<math><msup><mtext>&lt;b&gt;</mtext><mn>2</mn></msup></math>'
    """
    return f"<math>{_element(_plain(expression))}</math>"


def latex(expression: sp.Basic) -> str:
    r"""LaTeX for math mode, without dollar signs, for an expression, a Poly or an ``Eq``.

    >>> print(latex(sp.Symbol("x0") ** 2 - sp.Symbol("a_b%")))
    x_{0}^{2} - \textrm{a\_b\%}
    """
    return _Latex({"order": "grlex"}).doprint(_plain(expression))


def singular(generators: Iterable[sp.Basic], variables: Sequence[sp.Symbol]) -> str:
    """A script that defines the ring ``R`` and the ideal ``I``: over Q, or over floats when a coefficient is one.

    >>> x, time = sp.symbols("x time")
    >>> print(singular([x**2 / 2 - time], (x, time)), end="")
    // v2 is "time"
    ring R = 0, (x, v2), dp;
    ideal I = 1/2*x^2 - v2;
    """
    comments, names, polynomials, rounded = _script(generators, variables, "//")
    return f"{comments}ring R = {'(real, 17)' if rounded else 0}, ({names}), dp;\nideal I = {polynomials or 0};\n"


def macaulay2(generators: Iterable[sp.Basic], variables: Sequence[sp.Symbol]) -> str:
    """A script like that of :func:`singular`.

    >>> x, y = sp.symbols("x y")
    >>> print(macaulay2([x * y - 1], (x, y)), end="")
    R = QQ[x, y];
    I = ideal matrix(R, {{x*y - 1}});
    """
    comments, names, polynomials, rounded = _script(generators, variables, "--")
    return f"{comments}R = {'RR' if rounded else 'QQ'}[{names}];\nI = ideal matrix(R, {{{{{polynomials or 0}}}}});\n"


def _plain(expression: sp.Basic) -> sp.Basic:
    return expression.as_expr() if isinstance(expression, sp.Poly) else expression


def _signed_terms(expression: sp.Expr, minus: str, plus: str) -> list[tuple[str, sp.Expr]]:
    """The terms by falling degree, each without its sign and with the sign to write before it."""
    terms = expression.as_ordered_terms(order="grlex")
    return [(minus, -t) if t.as_coeff_Mul()[0] < 0 else (plus if place else "", t) for place, t in enumerate(terms)]


def _element(node: sp.Basic) -> str:
    """One MathML element. sympy's own printer does not escape names."""
    if isinstance(node, sp.Equality):
        return f"<mrow>{_element(node.lhs)}<mo>=</mo>{_element(node.rhs)}</mrow>"
    if node.is_Add or (isinstance(node, sp.Expr) and node.as_coeff_Mul()[0].is_negative):
        terms = _signed_terms(node, "<mo>−</mo>", "<mo>+</mo>")
        return f"<mrow>{''.join(sign + _bracketed(term, term.is_Add) for sign, term in terms)}</mrow>"
    if node.is_Mul:
        factors = (_bracketed(factor, factor.is_Add) for factor in node.as_ordered_factors())
        return "<mrow>" + '<mspace width="0.17em"></mspace>'.join(factors) + "</mrow>"
    if node.is_Pow and node.exp == sp.S.Half:
        return f"<msqrt>{_element(node.base)}</msqrt>"
    if node.is_Pow:
        bare = node.base.is_Symbol or (node.base.is_Integer and node.base > 0)
        return f"<msup>{_bracketed(node.base, not bare)}{_element(node.exp)}</msup>"
    if node.is_Rational and not node.is_Integer:
        return f"<mfrac><mn>{node.p}</mn><mn>{node.q}</mn></mfrac>"
    if node.is_Number:
        return f"<mn>{sp.sstr(node, full_prec=False)}</mn>"
    if node.is_Symbol and (match := _LETTER_AND_INDEX.fullmatch(node.name)):
        return f"<msub><mi>{match[1]}</mi><mn>{match[2]}</mn></msub>" if match[2] else f"<mi>{match[1]}</mi>"
    return f"<mtext>{html.escape(str(node))}</mtext>"


def _bracketed(node: sp.Basic, needed: bool) -> str:
    return f"<mrow><mo>(</mo>{_element(node)}<mo>)</mo></mrow>" if needed else _element(node)


class _Latex(LatexPrinter):
    def _print_Symbol(self, symbol: sp.Symbol, style: str = "plain") -> str:
        if match := _LETTER_AND_INDEX.fullmatch(symbol.name):
            return f"{match[1]}_{{{match[2]}}}" if match[2] else match[1]
        visible = "".join(character if character.isprintable() else " " for character in symbol.name)
        return rf"\textrm{{{visible.translate(_LATEX_ESCAPES)}}}"

    _print_Dummy = _print_Symbol


def _script(generators: Iterable[sp.Basic], variables: Sequence[sp.Symbol], comment: str) -> tuple[str, str, str, bool]:
    """Comment lines on the replaced names, the names, the polynomials, and whether any coefficient is a float."""
    given = [variable.name for variable in variables]
    names: dict[sp.Symbol, str] = {}
    for place, (variable, name) in enumerate(zip(variables, given, strict=True), 1):
        if not _LETTER_AND_INDEX.fullmatch(name) or _TAKEN.fullmatch(name) or name in names.values():
            name = next(new for index in count(place) if (new := f"v{index}") not in (*given, *names.values()))
        names[variable] = name
    comments = "".join(f"{comment} {new} is {json.dumps(old.name)}\n" for old, new in names.items() if new != old.name)
    expressions = [sp.expand(as_expression(generator)) for generator in generators]
    terms = (_signed_terms(f, " - ", " + ") for f in expressions)
    polynomials = (re.sub("^ - ", "-", "".join(sign + _term(term, names) for sign, term in f)) for f in terms)
    return comments, ", ".join(names.values()), ",\n  ".join(polynomials), any(f.has(sp.Float) for f in expressions)


def _term(term: sp.Expr, names: dict[sp.Symbol, str]) -> str:
    """The coefficient goes first, as Singular reads x^2/3 as x to the power 2/3."""
    coefficient, monomial = term.as_coeff_Mul()
    powers = {} if monomial == 1 else monomial.as_powers_dict()
    if not all(base in names and power.is_Integer and power > 0 for base, power in powers.items()):
        raise ValueError(f"{term} is not a rational or a float times powers of the variables {tuple(names)}.")
    factors = [name if powers[x] == 1 else f"{name}^{powers[x]}" for x, name in names.items() if x in powers]
    return "*".join(factors if factors and coefficient == 1 else [sp.sstr(coefficient, full_prec=False), *factors])
