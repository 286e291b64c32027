import html
import re

import pytest
import sympy as sp
from sympy.abc import x, y

from algset import AlgebraicSet, Ideal

NAMES = ["<b>", "a_b%", "$\\end{x}", 'q";\nquit;', "I", "ring", "v2"]
SYMBOLS = [sp.Symbol(name) for name in NAMES]
SPHERE = [sum(symbol**2 for symbol in SYMBOLS) / 3 - 1]


@pytest.mark.parametrize(
    "shown",
    [
        lambda: Ideal(SPHERE),
        lambda: AlgebraicSet(SPHERE),
        lambda: AlgebraicSet([SYMBOLS[0] - sum(SYMBOLS[1:])]).irreducibility(),
    ],
)
def test_names_stay_text_in_html(shown):
    page = shown()._repr_html_()
    assert page.count("<b>") == 1
    assert {html.unescape(text) for text in re.findall("<mtext>([^<]*)</mtext>", page)} >= set(NAMES[:4])


def test_names_stay_text_in_latex():
    text = Ideal(SPHERE).export("latex")
    assert r"\textrm{a\_b\%}" in text
    assert not re.search(r"(?<!\\)[%$<>]|\\end|\n", text)


@pytest.mark.parametrize(("format", "comment"), [("singular", "//"), ("macaulay2", "--")])
def test_in_scripts_other_names_than_letters_occur_only_in_comments(format, comment):
    lines = Ideal(SPHERE, SYMBOLS).export(format).splitlines()
    ring, ideal = (line for line in lines if not line.startswith(comment))
    names = re.findall(r"v\d+", ring)
    assert len(set(names)) == len(NAMES)
    assert sorted(re.findall(r"1/3\*(v\d+)\^2", ideal)) == sorted(names)
    assert not any(name in ring + ideal for name in NAMES[:4])


def test_a_short_repr_is_the_call_and_a_long_one_is_abridged():
    assert repr(Ideal([x * y - 1])) == "Ideal([x*y - 1], variables=(x, y))"
    long = repr(AlgebraicSet([(x + y + k) ** 20 for k in range(1, 30)]))
    assert "(231 terms)" in long
    assert "(29 in all)" in long


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="format must be"):
        AlgebraicSet([x]).export("maple")
