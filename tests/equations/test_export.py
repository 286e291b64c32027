import re

import numpy as np
import pandas as pd
import pytest

import algset

ANGLES = np.random.default_rng(0).uniform(0, 2 * np.pi, 300)
CIRCLE = np.c_[np.cos(ANGLES), np.sin(ANGLES)]


@pytest.fixture(scope="module")
def result():
    """A circle with an exact form, and one without."""
    return algset.decompose(pd.DataFrame(np.r_[CIRCLE, np.pi * CIRCLE[:200]], columns=["<b>", "a_b%"]), degree=2)


def test_latex_says_what_is_exact_and_keeps_names_as_text(result):
    exact, fitted = result.export("latex").split("[1ex]\n")
    squares = r"\textrm{\textless{}b\textgreater{}}^{2} + \textrm{a\_b\%}^{2}"
    assert exact.startswith("\\begin{gathered}\n% Component 0: exact")
    assert f"{squares} - 1 &= 0" in exact
    assert fitted.startswith("% Component 1: fitted decimals, not exact")
    assert re.search(re.escape(squares) + r" - 9\.8696\d* &\\approx 0", fitted)


@pytest.mark.parametrize(
    ("format", "comment", "rings"),
    [
        ("singular", "//", ["ring ring0 = 0, (v1, v2), dp;", "ring ring1 = (real, 17), (v1, v2), dp;"]),
        ("macaulay2", "--", ["ring0 = QQ[v1, v2];", "ring1 = RR[v1, v2];"]),
    ],
)
def test_scripts_number_their_rings_and_keep_names_in_comments(result, format, comment, rings):
    lines = result.export(format).splitlines()
    code = [line for line in lines if line and not line.startswith(comment)]
    assert f'{comment} v2 is "a_b%"' in lines
    assert code[::2] == rings
    assert re.search(r"ideal0 = .*v1\^2 \+ v2\^2 - 1\b", code[1])
    assert re.search(r"ideal1 = .*9\.8696044", code[3])


def test_a_column_may_be_called_as_the_ring_is():
    script = algset.decompose(pd.DataFrame(CIRCLE, columns=["R", "I"]), degree=2).export("singular")
    assert '// v1 is "R"\n// v2 is "I"\nring ring0 = 0, (v1, v2), dp;' in script


def test_digits_that_a_double_would_lose_are_written_as_fractions():
    script = algset.fit(np.e * CIRCLE + 1e8 * np.pi, degree=2).export("singular")
    assert "not exact; written as fractions" in script
    assert "ring R = 0," in script


def test_latex_has_no_blank_line_which_would_end_math_mode(result):
    for each in (result, result[0], result[1], algset.decompose(CIRCLE[:3])):
        lines = f"\\[\n{each.export('latex')}\n\\]".splitlines()
        assert all(lines)
        assert not lines[-2].startswith("%")


def test_an_unknown_format_is_refused(result):
    with pytest.raises(ValueError, match="format must be"):
        result.export("maple")
