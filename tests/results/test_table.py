import io
import re
from contextlib import redirect_stdout

import numpy as np
import pandas as pd
import pytest

import algset
from algset.results.summary import summarise
from algset.results.table import table

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]


def text(result, budget=10**6):
    return table(summarise(result, budget))


def test_exact_forms_show_with_their_verdicts_and_others_as_approximations():
    shown = text(algset.decompose(pd.DataFrame(np.r_[CIRCLE, np.pi * CIRCLE[:200]], columns=["x", "y"]), degree=2))
    assert shown.startswith("Decomposition in x, y: 2 components, 0 outliers\n")
    assert "exact, irreducible (inferred)\n    x² + y² − 1 = 0\n" in shown
    assert re.search(r"fitted\n    x² \+ y² − 9\.8696\d* ≈ 0\n", shown)


def test_one_set_through_two_circles_is_shown_as_reducible():
    assert "exact, reducible" in text(algset.fit(np.r_[CIRCLE, 2 * CIRCLE]))


def test_noise_shortens_the_digits():
    def digits(noise):
        points = np.random.default_rng(0).normal(np.pi * CIRCLE, noise)
        return len(re.search(r"− 9\.(\d*) ≈", text(algset.fit(points, degree=2)))[1])

    assert digits(1e-2) < digits(1e-4) < 7


def test_names_are_quoted_and_cannot_drive_the_terminal():
    frame = pd.DataFrame(np.c_[CIRCLE, CIRCLE[:, 0]], columns=["\x1b[2J\n", "<b>", "a_b%"])
    shown = repr(algset.fit(frame, degree=2))
    assert shown.startswith(r"FittedSet in '\x1b[2J\n', '<b>', 'a_b%'")
    assert "'<b>'² + 'a_b%'² − 1" in shown
    assert "\x1b" not in shown


def test_without_time_for_an_exact_form_the_table_says_so():
    shown = text(algset.fit(CIRCLE), budget=0)
    assert "x0² + x1² − 1 ≈ 0" in shown
    assert "too long to look for" in shown


def test_many_long_equations_are_abridged():
    rng = np.random.default_rng(0)
    shown = text(algset.fit(rng.normal(size=(200, 20)) @ rng.normal(size=(20, 40)), degree=1))
    assert "… (20 equations)" in shown
    assert "(21 terms)" in shown
    assert max(map(len, shown.splitlines())) <= 120


def test_linear_equations_are_abridged_before_curved_ones():
    fitted = algset.fit(CIRCLE @ np.random.default_rng(0).normal(size=(2, 12)), degree=2)
    for shown in (text(fitted), fitted._repr_html_()):
        assert "… (11 equations)" in shown
        assert "²" in shown


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_result_prints_on_a_stream_that_lacks_its_signs(encoding):
    points = pd.DataFrame(np.random.default_rng(0).normal(np.pi * CIRCLE, 1e-3), columns=["α", "y"])
    fitted, stream = algset.fit(points, 2), io.TextIOWrapper(io.BytesIO(), encoding)
    with redirect_stdout(stream):
        print(fitted, fitted.shape, algset.Ideal(fitted.variables), flush=True)
    assert re.search(r"\\u03b1\^2 \+ y\^2 - 9\.8\d+ ~ 0", stream.buffer.getvalue().decode(encoding))
