from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset
from algset.equations.statements import Statement
from algset.exact.typeset import Formula
from algset.results.summary import summarise

VARIABLES = sp.symbols("x y z")


def statement(text, basis):
    return Statement(Formula.of(sp.sympify(text, rational=True), VARIABLES), basis)


@pytest.mark.parametrize(
    ("polynomial", "inferred", "checked"),
    [
        ("x**2 + y**2 - 5.76", "x² + y² − 5.76 = 0", "25x² + 25y² − 144 = 0"),
        ("x - y/3", "y = 3x", "y = 3x"),
        ("x + y - z", "z = x + y", "z = x + y"),
        ("x + y + z - 1", "x + y + z − 1 = 0", "x + y + z − 1 = 0"),
        ("x - 100*y/37 + 120/37", "y = 0.37x + 1.2", "100y = 37x + 120"),
        ("x**2*z - 10000*y", "x²z = 10000y", "x²z = 10000y"),
        ("x*y - 1", "xy = 1", "xy = 1"),
        ("y + 9", "y = −9", "y = −9"),
        ("x", "x = 0", "x = 0"),
        ("x**2 + y**2/3 - 1", "3x² + y² − 3 = 0", "3x² + y² − 3 = 0"),
        ("x*y - 6*z/10**30", "xy = 6×10⁻³⁰z", f"3z = {5 * 10**29}xy"),
    ],
)
def test_exact_equations_are_written_in_the_shortest_way(polynomial, inferred, checked):
    assert (statement(polynomial, "inferred").text(), statement(polynomial, "checked").text()) == (inferred, checked)


def test_both_sides_together_are_a_multiple_of_the_polynomial():
    rng, (x, y, z) = np.random.default_rng(0), VARIABLES
    for _ in range(50):
        monomials = rng.choice([1, x, y, z, x * y, z**2], rng.integers(2, 5), replace=False)
        polynomial = sum(sp.Rational(rng.choice([-7, -1, 1, 3]), rng.choice([1, 3, 8])) * m for m in monomials)
        for basis in ("checked", "inferred"):
            left, right = (
                sum(Fraction(value) * sp.prod(sp.Symbol(v) ** k for v, k in p.items()) for value, p in side.terms)
                for side in statement(polynomial, basis).sides
            )
            assert sp.cancel((left - right) / polynomial).is_Rational


def test_a_fitted_equation_is_solved_with_the_digits_that_its_data_has():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 2, 400)
    rows = rng.normal(np.c_[x, np.e * x**2 + np.pi], 1e-4)
    (written,) = summarise(algset.fit(pd.DataFrame(rows, columns=["x", "y"]), 2)).rows[0].statements
    left, right = written.sides
    assert (left.text(), written.latex().count(r"\approx")) == ("y", 1)
    assert [float(value) for value, _ in right.terms] == pytest.approx([np.e, np.pi], abs=2e-4)
    assert all(len(value.as_tuple().digits) < 7 for value, _ in right.terms)


def test_a_steep_plane_is_not_solved_for_its_height():
    y, z = np.random.default_rng(0).uniform(-1, 1, (2, 300))
    frame = pd.DataFrame({"x": np.pi * 1e-3 * z + np.e * 1e-3 * y, "y": y, "z": z})
    frame["x"] += np.sqrt(2) * y
    assert not summarise(algset.fit(frame, 1)).rows[0].statements[0].text().startswith("z")
