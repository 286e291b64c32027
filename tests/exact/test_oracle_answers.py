"""Answers that Singular and z3 confirmed, written by

python benchmarks/exact_random.py --cases 60 --record tests/exact/oracle_answers.json
"""

import json
from pathlib import Path

import pytest

from algset import AlgebraicSet, Ideal
from algset.cli.polynomials import parse

CASES = json.loads(Path(__file__).with_name("oracle_answers.json").read_text())


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_answers_are_those_of_singular_and_z3(case):
    zeros = AlgebraicSet(*parse(case["generators"], case["variables"]))
    ideal = zeros.ideal
    assert [zeros.irreducibility(field).status for field in ("rational", "complex", "real")] == case["verdicts"]
    assert sorted([prime.dimension, prime.degree] for prime in ideal.minimal_primes()) == case["primes"]
    assert [component.dimension for component in zeros.components()] == case["real dimensions"]
    if not any(case["real dimensions"]):
        assert len(zeros.points()) == len(case["real dimensions"])
    if case["roots"] is not None:
        assert len(ideal.roots()) == case["roots"]
    if "map" in case:
        fractions = (parse(pair, case["parameters"])[0] for pair in case["map"])
        assert Ideal.from_parametrisation([above / below for above, below in fractions], zeros.variables) == ideal
