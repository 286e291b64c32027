import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy.stats import special_ortho_group

import algset
from algset.equations.notation import as_json
from algset.results.summary import summarise

A, B = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, 800))
T, TURN = A / 3 - 1, special_ortho_group.rvs(3, random_state=0)
MAP = np.array([512345.678, 5412345.678, 103.2])
CIRCLE = np.c_[np.cos(A), np.sin(A)]
SETS = {
    "pole": (CIRCLE / 10, 2),
    "arc": (1000 * np.c_[np.cos(A / 100), np.sin(A / 100)], 2),
    "cubic": (np.c_[T, T**3 - T], 3),
    "circle in space": (np.c_[CIRCLE, 0 * A] @ TURN, 2),
    "torus": (np.c_[(2 + np.cos(B) / 2)[:, None] * CIRCLE, np.sin(B) / 2] @ TURN, 4),
}


def on_the_map(name, noise):
    points, degree = SETS[name]
    width = points.shape[1]
    frame = pd.DataFrame(np.random.default_rng(1).normal(points + MAP[:width], noise), columns=list("xyz"[:width]))
    return frame, algset.fit(frame, degree)


def misfit(formula, fitted, points):
    """The rms distance, to first order and in double precision."""
    parts = [formula, *(formula.diff(variable) for variable in fitted.variables)]
    value, *slopes = np.broadcast_arrays(*sp.lambdify(fitted.variables, parts)(*points.to_numpy().T))
    return np.sqrt(np.mean(value**2 / np.sum(np.square(slopes), axis=0)))


@pytest.mark.parametrize("name", SETS)
def test_formulas_and_printed_equations_hold_in_double_precision_far_from_the_origin(name):
    points, fitted = on_the_map(name, 1e-3)
    assert len(fitted.formulas) == len(fitted.equations)
    for formula, printed in zip(fitted.formulas, summarise(fitted, 0).rows[0].equations, strict=True):
        assert misfit(sp.sympify(str(formula)), fitted, points) < 1.15e-3
        assert misfit(sp.sympify(printed.code({c: c for c in "xyz"}, rounded=True)), fitted, points) < 1.15e-3


def test_a_shape_is_printed_and_exported_about_its_centre():
    _, fitted = on_the_map("pole", 1e-3)
    assert re.search(r"\(x − 512345\.67\d+\)² \+ \(y − 5412345\.67\d+\)² − 0\.0\d+ ≈ 0", repr(fitted))
    assert re.search(r"centre \(512345\.67\d{3}, 5412345\.67\d{3}\)", repr(fitted))
    assert "(y - 5412345.67" in fitted.export("latex")
    _, clean = on_the_map("pole", 0)
    assert "(x − 512345.678)² + (y − 5412345.678)² − 0.01 = 0" in repr(clean)
    assert "I = 100*(x - 256172839/500)^2 + 100*(y - 2706172839/500)^2 - 1;" in clean.export("singular")


def test_near_the_origin_a_formula_is_the_equation():
    fitted = algset.fit(np.pi * CIRCLE + (3, 4), 2)
    difference = sp.Poly(fitted.formulas[0] - fitted.equations[0].as_expr() + 1, *fitted.variables)
    assert "(" not in str(fitted.formulas[0])
    assert [float(c) for c in (difference - 1).coeffs()] == pytest.approx(
        [0] * len((difference - 1).coeffs()), abs=1e-12
    )


def test_the_terms_in_json_stay_those_of_the_users_coordinates():
    points, fitted = on_the_map("pole", 1e-3)
    entry = as_json(summarise(fitted, 0).rows[0].equations[0], fitted.columns)
    point = {name: Fraction(value) for name, value in points.iloc[0].items()}
    local = {name: value - Fraction(entry["origin"][name]) for name, value in point.items()}
    values = [
        sum(
            Fraction(value) * np.prod([at[name] ** k for name, k in powers.items()], dtype=object)
            for value, powers in terms
        )
        for terms, at in ((entry["terms"], point), (entry["local_terms"], local))
    ]
    assert values[0] == values[1] == pytest.approx(0, abs=1e-3)
