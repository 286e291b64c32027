"""One long FLINT call, as a script that its parent can kill. It imports nothing from algset, to start quickly."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

Value = fmpq_mpoly | fmpq_mat
Encoded = dict[str, Any]


def encode(value: Value) -> Encoded:
    """Plain data. Python limits the length of decimal integers, but not of hexadecimal ones."""
    shape: Encoded
    if isinstance(value, fmpq_mat):
        numbers, shape = value.entries(), {"rows": value.nrows(), "columns": value.ncols()}
    else:
        monomials = [list(map(int, monomial)) for monomial in value.monoms()]
        numbers, shape = value.coeffs(), {"variables": value.context().nvars(), "monomials": monomials}
    return {"numbers": [(hex(int(c.p)), hex(int(c.q))) for c in numbers], **shape}


def decode(data: Encoded) -> Any:
    numbers = [fmpq(int(p, 16), int(q, 16)) for p, q in data["numbers"]]
    if "rows" in data:
        return fmpq_mat(data["rows"], data["columns"], numbers)
    ring = fmpq_mpoly_ctx.get(("x", data["variables"]), "degrevlex")
    return ring.from_dict(dict(zip(map(tuple, data["monomials"]), numbers, strict=True)))


def perform(task: str, operands: Sequence[Any], variable: int) -> list[Any]:
    if task == "factor":
        return [factor for factor, _ in operands[0].factor()[1]]
    if task == "discriminant":
        return [operands[0].discriminant(variable)]
    if task == "resultant":
        return [operands[0].resultant(operands[1], variable)]
    return [operands[0].rref()[0]]


if __name__ == "__main__":
    task, operands, variable = json.load(sys.stdin)
    json.dump([encode(result) for result in perform(task, list(map(decode, operands)), variable)], sys.stdout)
