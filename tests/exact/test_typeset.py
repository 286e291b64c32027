import html
import re
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy as sp
from sympy.abc import x, y

from algset import AlgebraicSet, Ideal
from algset.exact.typeset import Formula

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
    assert all(repr(name) in html.unescape(page) for name in NAMES[:4])


def test_html_without_its_markup_is_still_the_equation():
    page = AlgebraicSet([x**12 + y**2 / 3 - sp.Rational(9, 4), y - (1 + sp.sqrt(2)) * x], (x, y))._repr_html_()
    assert "x¹² + (1/3)y² − 9/4 = 0" in re.sub("<[^>]*>", "", page)
    assert "(sqrt(2))x" in re.sub("<[^>]*>", "", page)


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("θ", r"\theta"),
        ("phi2", r"\phi_{2}"),
        ("Omega", r"\Omega"),
        ("λ", r"\lambda"),
        ("pi", r"\textrm{pi}"),
        ("Δt (µs)", r"{\Delta\textrm{t (}\mu\textrm{s)}}"),
        ("nörth", r"\textrm{nörth}"),
        ("ж", r"\textrm{[U+0436]}"),
    ],
)
def test_greek_names_become_commands_and_nothing_is_left_that_latex_cannot_set(name, latex):
    assert f"{latex}^{{2}} - 2" in Ideal([sp.Symbol(name) ** 2 - 2]).export("latex")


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


def test_a_product_of_words_has_a_dot():
    formula = Formula([(Fraction(2), {"bmi": 1, "ht": 2}), (Fraction(-1), {"wt": 1})])
    assert formula.text() == "2 bmi·ht² − wt"
    assert formula.latex() == r"2 \textrm{bmi} \cdot \textrm{ht}^{2} - \textrm{wt}"


def test_printing_a_formula_does_not_import_sympy():
    script = (
        "import sys; from fractions import Fraction; from algset.exact import budget, matrices, typeset\n"
        "f = typeset.Formula([(Fraction(1, 2), {'x': 2})]); f.text(); f.latex(); sys.exit('sympy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
