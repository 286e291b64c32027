"""Typed polynomials, read by recursive descent. Nothing here evaluates text as code.

equation = sum ["=" sum]
sum      = product {("+" | "-") product}
product  = signed {["*" | "/"] signed}
signed   = {"+" | "-"} atom [("^" | "**") integer | superscript]
atom     = number | "sqrt(" integer ")" | name | "(" sum ")"
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, NoReturn

import sympy as sp
from sympy.polys.rings import PolyElement, PolyRing

from ..exact import printing

HIGHEST_DEGREE = 200
MOST_VARIABLES = 200
MOST_BITS = 10_000
# Products of two terms, in all the equations together.
MOST_PRODUCTS = 300_000
DEEPEST_BRACKETS = 100

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SPELLINGS = {"**": "^", "==": "=", "−": "-", "·": "*", "×": "*"}
NAME = rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*"


class Token(NamedTuple):
    kind: str
    text: str
    position: int


def parse(texts: Sequence[str], names: Sequence[str] | None = None) -> tuple[list[sp.Expr], tuple[sp.Symbol, ...]]:
    """The polynomial of each equation, with decimals taken exactly, and the variables: ``names`` or those that occur.

    >>> parse(["2x(y + 1) = 0.1", "x² - sqrt(2)"])
    ([2*x*y + 2*x - 1/10, x**2 - sqrt(2)], (x, y))
    """
    streams = [_tokens(text, names or ()) for text in texts]
    used = {kind: {t.text for stream in streams for t in stream if t.kind == kind} for kind in ("name", "root")}
    if names is None:
        names = sorted(used["name"], key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
        if run_together := [name for name in names if len(name) > 1 and set(name) <= used["name"]]:
            raise ValueError(
                f"{run_together[0]!r} would be one variable. Write {'*'.join(run_together[0])} for a product."
            )
    if not 0 < len(set(names)) == len(names) <= MOST_VARIABLES - len(used["root"]):
        raise ValueError(f"The equations need 1 to {MOST_VARIABLES} distinct variables. Name them with --variables.")

    variables, roots = tuple(map(sp.Symbol, names)), sorted(used["root"])
    ring = PolyRing([sp.Dummy() for _ in (*names, *roots)], sp.QQ)
    reader = _Reader(ring, dict(zip((*names, *roots), ring.gens, strict=True)))
    values = (*variables, *(sp.sqrt(int(root[5:-1])) for root in roots))
    return [reader.equation(*pair).as_expr(*values) for pair in zip(texts, streams, strict=True)], variables


def written(expression: sp.Expr) -> str:
    """Return an expression as text in the notation of the input."""
    return printing.text(expression).replace("**", "^")


def _tokens(text: str, names: Sequence[str]) -> list[Token]:
    # A name that is no word, such as a column's, is matched as it stands.
    odd = [
        re.escape(name) for name in sorted(names, key=len, reverse=True) if not re.fullmatch(rf"{NAME}|[\d.]+", name)
    ]
    pattern = (
        rf"(?P<root>sqrt\([0-9]{{1,12}}\))|(?P<name>{'|'.join([*odd, NAME])})|(?P<superscript>[{SUPERSCRIPTS}]+)"
        r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<sign>\*\*|==|\S)"
    )
    found = (Token(str(m.lastgroup), SPELLINGS.get(m[0], m[0]), m.start()) for m in re.finditer(pattern, text))
    return [*found, Token("end", "", len(text))]


class _Reader:
    """Expands as it reads, and refuses each step that would pass a limit before it takes it."""

    def __init__(self, ring: PolyRing, atoms: dict[str, PolyElement]) -> None:
        self.ring, self.atoms, self.products = ring, atoms, 0

    def equation(self, text: str, tokens: list[Token]) -> PolyElement:
        self.text, self.tokens, self.depth = text, tokens[::-1], 0
        value = self._sum()
        if self._take("="):
            value -= self._sum()
        if self._next.kind != "end":
            self._fail(f"{self._next.text!r} does not belong here")
        return value

    def _sum(self) -> PolyElement:
        value = self._product()
        while self._next.text in ("+", "-"):
            value += self._product()
        return value

    def _product(self) -> PolyElement:
        value, divided = self._signed(), False
        while True:
            if self._take("/"):
                start, divisor = self._next, self._signed()
                if not divisor or not divisor.is_ground:
                    self._fail("a divisor must be a rational number other than 0", start)
                value, divided = self._times(value, self.ring(1 / divisor.LC)), True
            elif self._take("*"):
                value, divided = self._times(value, self._signed()), False
            elif self._next.kind in ("name", "root") or self._next.text == "(":
                if divided:
                    self._fail("after a division, write * to multiply")
                value = self._times(value, self._signed())
            else:
                return value

    def _signed(self) -> PolyElement:
        sign = 1
        while self._next.text in ("+", "-"):
            sign *= -1 if self.tokens.pop().text == "-" else 1
        base = self._atom()
        if self._next.kind != "superscript" and not self._take("^"):
            return sign * base
        digits = self._next.text.translate(str.maketrans(SUPERSCRIPTS, "0123456789"))
        if not re.fullmatch("[0-9]{1,9}", digits) or int(digits) > HIGHEST_DEGREE:
            self._fail(f"an exponent must be a whole number from 0 to {HIGHEST_DEGREE}")
        value = self.ring(sign)
        for _ in range(int(digits)):
            value = self._times(value, base)
        self.tokens.pop()
        return value

    def _atom(self) -> PolyElement:
        token = self.tokens.pop()
        if token.kind == "number":
            if len(token.text) > 1000 or len(token.text.lower().partition("e")[2].lstrip("+-0")) > 3:
                self._fail("a number may have 1,000 digits and an exponent of 999 at most", token)
            return self.ring(sp.QQ(*Fraction(token.text).as_integer_ratio()))
        if token.kind in ("name", "root"):
            if token.kind == "name" and token.text.isalpha() and len(token.text) > 1 and self._next.text == "(":
                self._fail("the only function is sqrt of a whole number; write * to multiply", token)
            if token.text not in self.atoms:
                self._fail(f"{token.text!r} is none of the variables", token)
            return self.atoms[token.text]
        if token.text != "(":
            self._fail("a number, a name or '(' should come here", token)
        self.depth += 1
        if self.depth > DEEPEST_BRACKETS:
            self._fail(f"brackets may nest {DEEPEST_BRACKETS} deep at most", token)
        value = self._sum()
        if not self._take(")"):
            self._fail("')' should come here")
        self.depth -= 1
        return value

    def _times(self, first: PolyElement, second: PolyElement) -> PolyElement:
        self.products += len(first) * len(second)
        if _degree(first) + _degree(second) > HIGHEST_DEGREE:
            self._fail(f"the degree passes the limit of {HIGHEST_DEGREE}")
        if self.products > MOST_PRODUCTS or _bits(first) + _bits(second) > MOST_BITS:
            self._fail(f"expanding it takes over {MOST_PRODUCTS:,} products, or numbers of over {MOST_BITS:,} bits")
        return first * second

    @property
    def _next(self) -> Token:
        return self.tokens[-1]

    def _take(self, sign: str) -> bool:
        return self._next.text == sign and bool(self.tokens.pop())

    def _fail(self, problem: str, token: Token | None = None) -> NoReturn:
        position = (token or self._next).position
        start = max(position - 40, 0)
        excerpt = "".join(mark if mark.isprintable() else " " for mark in self.text[start : position + 30])
        raise ValueError(f"Cannot read the polynomial: {problem}.\n  {excerpt}\n  {' ' * (position - start)}^")


def _degree(f: PolyElement) -> int:
    return max(map(sum, f), default=0)


def _bits(f: PolyElement) -> int:
    return max((int(max(abs(c.numerator), c.denominator)).bit_length() for c in f.values()), default=0)
