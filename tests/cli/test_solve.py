import json

import pytest

from algset.cli import main


def test_real_solutions_are_exact(capsys):
    assert main(["solve", "x^2 = 2", "2y = 1"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "2 real solutions",
        "x = -sqrt(2) ~ -1.41421356237310, y = 1/2",
        "x = sqrt(2) ~ 1.41421356237310, y = 1/2",
    ]


def test_complex_solutions_as_json(capsys):
    assert main(["solve", "x^2 + 4", "--field", "complex", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["solutions"] == [[{"real": 0, "imaginary": k}] for k in (-2, 2)]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["x^2 + 1"], 4, "no real solutions"),
        (["x = y"], 1, "dimension 1"),
        (["x^2 + y^2", "--field", "complex"], 1, "dimension 1"),
        (["x = sqrt(2)", "--field", "complex"], 1, "rational coefficients"),
        (["x^2 = 2", "--budget", "0"], 5, "--budget"),
    ],
)
def test_other_outcomes_have_their_status_and_cause(capsys, arguments, status, words):
    assert main(["solve", *arguments]) == status
    assert words in "".join(capsys.readouterr())


def test_close_roots_are_printed(capsys):
    assert main(["solve", "x^9 - 2(10^12 x - 1)^2", "y - 10^12 x + 1", "--json"]) == 0
    heights = [float(y["decimal"]) for _, y in json.loads(capsys.readouterr().out)["solutions"]]
    assert heights[:2] == pytest.approx([-(0.5e-108**0.5), 0.5e-108**0.5], rel=1e-12, abs=0)


def test_a_solution_of_5000_digits_is_printed(capsys):
    assert main(["solve", "x = 1e500", "y = x^10"]) == 0
    assert f"y = 1{'0' * 5000}" in capsys.readouterr().out
