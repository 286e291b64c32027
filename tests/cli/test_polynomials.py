import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy.abc import x, y

from algset.cli.polynomials import parse

R = sp.Rational


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("y^2 = x**3 - x", y**2 - x**3 + x),
        ("-x^2 + --y", y - x**2),
        ("2x(y + 1)^2", 2 * x * (y + 1) ** 2),
        ("x - y - 1", x - y - 1),
        ("x/2/3 + 1/2*y", x / 6 + y / 2),
        ("x^2/3 == y", x**2 / 3 - y),
        ("0.1x + 2.5e-3y - .5", x / 10 + y / 400 - R(1, 2)),
        ("x² − 2·x y¹⁰", x**2 - 2 * x * y**10),
        ("(x - sqrt(2)y)(x + sqrt(8))", (x - sp.sqrt(2) * y) * (x + sp.sqrt(8))),
        ("x * -y + x^0", 1 - x * y),
    ],
)
def test_text_means_what_it_does_on_paper(text, expected):
    assert parse([text]) == ([sp.expand(expected)], (x, y))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.dictionaries(st.tuples(st.integers(0, 6), st.integers(0, 6)), st.fractions(), min_size=1, max_size=6))
def test_what_sympy_prints_is_read_back(terms):
    polynomial = sp.Poly.from_dict(terms, x, y).as_expr()
    assert parse([str(polynomial)], ["x", "y"])[0] == [polynomial]


def test_names_mean_nothing_to_python_or_sympy():
    (polynomial,), variables = parse(["lambda + E*I + x10 + x2 + pi"])
    assert [variable.name for variable in variables] == ["E", "I", "lambda", "pi", "x2", "x10"]
    assert polynomial.atoms() == set(variables)


def test_a_column_may_have_any_name():
    (polynomial,), (tag, formula, share) = parse(["<b>^2 + 2*=1+1 = a_b%"], ["<b>", "=1+1", "a_b%"])
    assert polynomial == tag**2 + 2 * formula - share


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x +", "should come here"),
        ("(x", r"'\)' should come"),
        ("x = 1 = 2", "'=' does not belong"),
        ("x 2", "'2' does not belong"),
        ("x^2 + 0,5", "',' does not belong"),
        ("x.real", "does not belong"),
        ("print(x)", "only function"),
        ("sqrt(x)", "only function"),
        ("__import__('os')", "should come here"),
        ("x + xy + y", r"Write x\*y"),
        ("1/x", "divisor"),
        ("x/(1 - 1)", "divisor"),
        ("1/2x", r"write \*"),
        ("x^-1", "exponent"),
        ("x^0.5", "exponent"),
        ("x^y", "exponent"),
        ("x^99999999999999999999", "exponent"),
        ("x + 9^9^9", "does not belong"),
        ("(x^100)^100", "degree passes"),
        ("x + ((9^200)^200)^200", "bits"),
        ("x + 1e999999999", "exponent of 999"),
        ("(a+b+c+d+f+g+h+i+j+k)^100", "products"),
        ("(" * 5000 + "x" + ")" * 5000, "nest"),
        ("1 + 1", "variables"),
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse([text])


def test_an_error_points_at_its_place():
    with pytest.raises(ValueError, match="'z' is none of the variables") as caught:
        parse(["x + z"], ["x", "y"])
    assert str(caught.value).splitlines()[1:] == ["  x + z", "      ^"]
