"""One long FLINT call, as a script that its parent can kill. It imports nothing from algset, to start quickly."""

import json
import sys
from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Terms = list[tuple[list[int], str, str]]


def encode(polynomial: fmpq_mpoly) -> Terms:
    """Plain data. Python limits the length of decimal integers, but not of hexadecimal ones."""
    return [(list(map(int, monomial)), hex(int(c.p)), hex(int(c.q))) for monomial, c in polynomial.terms()]


def decode(terms: Terms, count: int) -> fmpq_mpoly:
    ring = fmpq_mpoly_ctx.get(("x", count), "degrevlex")
    return ring.from_dict({tuple(monomial): fmpq(int(p, 16), int(q, 16)) for monomial, p, q in terms})


def perform(task: str, operands: Sequence[fmpq_mpoly], variable: int) -> list[fmpq_mpoly]:
    if task == "factor":
        return [factor for factor, _ in operands[0].factor()[1]]
    if task == "discriminant":
        return [operands[0].discriminant(variable)]
    return [operands[0].resultant(operands[1], variable)]


if __name__ == "__main__":
    task, operands, variable, count = json.load(sys.stdin)
    results = perform(task, [decode(terms, count) for terms in operands], variable)
    json.dump([encode(result) for result in results], sys.stdout)
