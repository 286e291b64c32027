"""Verdicts on random systems, judged by Singular and z3, which must be on the PATH."""

import argparse
import sys
import time
from collections import Counter, defaultdict

from exact_cases import cases
from exact_oracles import check_ideal, check_real, status

from algset import AlgebraicSet, BudgetExceeded

SECONDS = 10
COLUMNS = ("cases", "decided in 10 s", "verified", "confirmed in full", "confirmed in part", "disagree")


def judge(generators, variables, patience):
    """The columns in which the case counts, and the seconds that its three verdicts took together."""
    zeros, start = AlgebraicSet(generators, variables), time.perf_counter()
    verdicts = [
        zeros.irreducibility(field, budget=max(start + SECONDS - time.perf_counter(), 0))
        for field in ("rational", "complex", "real")
    ]
    seconds = time.perf_counter() - start
    if any(verdict.status == "undecided" for verdict in verdicts):
        return ["cases"], seconds
    ideal = zeros.ideal
    try:
        verified = all(verdict.verify() for verdict in verdicts)
    except BudgetExceeded:
        verified = None
    answers = [
        verified,
        verdicts[0].status == status(len(ideal.minimal_primes())),
        check_ideal(ideal, verdicts[1].status, patience),
        *check_real(zeros, patience),
    ]
    outcome = "disagree" if False in answers else "confirmed in part" if None in answers else "confirmed in full"
    return ["cases", "decided in 10 s", outcome, *["verified"] * bool(verified)], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=int, default=1, help="CPU seconds for each question to Singular or z3")
    options = parser.parse_args()
    counts, slowest = defaultdict(Counter), Counter()
    for name, generators, variables in cases(options.cases, options.seed):
        columns, seconds = judge(generators, variables, options.patience)
        if "disagree" in columns or "verified" not in columns:
            print(name, columns, generators, file=sys.stderr)
        for row in (name.partition("-")[0], "all"):
            counts[row].update(columns)
            slowest[row] = max(slowest[row], seconds)
    print(f"| family | {' | '.join(COLUMNS)} | slowest, s |\n|---{'|--:' * (len(COLUMNS) + 1)}|")
    for row in sorted(counts, key=lambda row: row == "all"):
        print(f"| {row} | {' | '.join(str(counts[row][column]) for column in COLUMNS)} | {slowest[row]:.2f} |")
    total = counts["all"]
    return int(total["disagree"] > 0 or total["decided in 10 s"] < 0.95 * total["cases"])


if __name__ == "__main__":
    sys.exit(main())
