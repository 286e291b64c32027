"""Verdicts, solutions and images of random systems, judged by Singular and z3, which must be on the PATH."""

import argparse
import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import sympy as sp
from exact_cases import binomials, cases, graded_map, points, rational_map, square_system, union
from exact_oracles import (
    are_distinct_zeros,
    check_ideal,
    check_image,
    check_real,
    check_roots,
    check_truncated_image,
    status,
)

from algset import AlgebraicSet, BudgetExceeded, Ideal

SECONDS = 30
FIELDS = ("rational", "complex", "real")
COLUMNS = ("cases", "undecided", "confirmed in full", "confirmed in part", "disagree")
PARAMETERS, TARGETS = sp.symbols("s t"), sp.symbols("a b c")


def judge_system(generators, variables, patience, record):
    """An answer for each claim about the zeros: True, False or None. ``record`` is filled with the claims."""
    zeros = AlgebraicSet(generators, variables, budget=SECONDS)
    verdicts = [zeros.irreducibility(field) for field in FIELDS]
    if any(verdict.status == "undecided" for verdict in verdicts):
        raise BudgetExceeded
    ideal = zeros.ideal
    yield all(verdict.verify() for verdict in verdicts)
    yield verdicts[0].status == status(len(ideal.minimal_primes()))
    yield check_ideal(ideal, verdicts[1].status, patience)
    yield from check_real(zeros, patience)
    record |= {
        "variables": list(map(str, variables)),
        "generators": list(map(str, zeros.generators)),
        "verdicts": [verdict.status for verdict in verdicts],
        "primes": sorted([prime.dimension, prime.degree] for prime in ideal.minimal_primes()),
        "real dimensions": [component.dimension for component in zeros.components()],
        "roots": len(ideal.roots()) if ideal.dimension <= 0 else None,
    }


def judge_parametrisation(rng, patience, record):
    """Its equations must also be proved irreducible without it."""
    parameters = PARAMETERS[: rng.randint(1, 2)]
    variables = TARGETS[: rng.randint(len(parameters) + 1, 3)]
    coordinates = rational_map(rng, parameters, len(variables))
    zeros = AlgebraicSet.from_parametrisation(coordinates, variables, budget=SECONDS)
    yield check_image(Ideal([], parameters), coordinates, zeros, patience)
    yield zeros.irreducibility().verify()
    yield from judge_system(zeros.generators, variables, patience, record)
    yield record["verdicts"] == ["irreducible"] * 3 and record["real dimensions"] == [zeros.dimension]
    record |= {
        "parameters": list(map(str, parameters)),
        "map": [list(map(str, f.as_numer_denom())) for f in coordinates],
    }


def judge_image(generators, variables, rng, patience):
    ideal = Ideal(generators, variables, budget=SECONDS)
    coordinates = rational_map(rng, rng.sample(variables, 2), 2)
    yield check_image(ideal, coordinates, ideal.image(coordinates, TARGETS[:2]), patience)


def judge_truncated_image(rng, patience):
    variables = sp.symbols("a:f")[: rng.randint(3, 6)]
    coordinates, parameters = graded_map(rng, len(variables))
    image = Ideal.from_parametrisation(coordinates, variables, degree=rng.randint(2, 5), budget=SECONDS)
    yield check_truncated_image(parameters, coordinates, image, patience)


def judge_roots(rng, patience):
    ideal = Ideal(*square_system(rng), budget=SECONDS)
    yield check_roots(ideal, patience)
    if ideal.dimension == 0:
        yield are_distinct_zeros(ideal, ideal.roots().tolist(), 13)


def trials(count, seed, patience):
    """Each case's name, its answers to come, and its record. Of every sixteen, ten are systems of the ten families."""
    systems = cases(count, seed)
    for index in range(count):
        rng, record, turn = random.Random(f"map {seed} {index}"), {}, index % 16
        if turn < 10:
            name, *system = next(systems)
            yield name, judge_system(*system, patience, record), record
        elif turn == 10:
            yield f"parametrisation-{index}", judge_parametrisation(rng, patience, record), record
        elif turn == 11:
            system = rng.choice([points, binomials, union])(rng)
            yield f"image-{index}", judge_image(*system, rng, patience), record
        elif turn < 14:
            yield f"truncated image-{index}", judge_truncated_image(rng, patience), record
        else:
            yield f"roots-{index}", judge_roots(rng, patience), record


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=0.3, help="CPU seconds for each question to Singular or z3")
    parser.add_argument("--record", type=Path, help="write the answers that were confirmed in full to this JSON file")
    options = parser.parse_args()
    counts, records = defaultdict(Counter), {}
    for name, answers, record in trials(options.cases, options.seed, options.patience):
        try:
            answers = list(answers)
            outcome = (
                "disagree" if False in answers else "confirmed in part" if None in answers else "confirmed in full"
            )
        except BudgetExceeded:
            outcome = "undecided"
        print(name, outcome, file=sys.stderr, flush=True)
        if outcome == "confirmed in full" and record:
            records[name] = record
        for row in (name.partition("-")[0], "all"):
            counts[row].update(["cases", outcome])
    if options.record:
        lines = (f"{json.dumps(name)}: {json.dumps(record)}" for name, record in records.items())
        options.record.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"| family | {' | '.join(COLUMNS)} |\n|---{'|--:' * len(COLUMNS)}|")
    for row in sorted(counts, key=lambda row: row == "all"):
        print(f"| {row} | {' | '.join(str(counts[row][column]) for column in COLUMNS)} |")
    total = counts["all"]
    return int(total["disagree"] > 0 or total["undecided"] > 0.05 * total["cases"])


if __name__ == "__main__":
    sys.exit(main())
