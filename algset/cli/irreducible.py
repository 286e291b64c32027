"""``algset irreducible``."""

import json
from argparse import Namespace

from ..exact import AlgebraicSet, BudgetExceeded
from .polynomials import parse, written
from .status import Status

STATUSES = {
    "irreducible": Status.DONE,
    "reducible": Status.REDUCIBLE,
    "empty": Status.EMPTY,
    "undecided": Status.UNDECIDED,
}


def run(arguments: Namespace) -> Status:
    generators, variables = parse(arguments.equations, arguments.variables)
    zeros = AlgebraicSet(generators, variables, budget=arguments.budget)
    verdict = zeros.irreducibility(arguments.field)
    parts = _components(zeros, arguments.field) if verdict.status == "reducible" else None
    names = [variable.name for variable in variables]
    if arguments.json:
        answer = {"status": verdict.status, "field": verdict.field, "reason": verdict.reason, "variables": names}
        print(json.dumps(answer | {"components": parts}, indent=2))
    else:
        print(f"{verdict}\nvariables: {', '.join(names)}")
        for index, part in enumerate(parts or ()):
            print(f"component {index}: {', '.join(f'{f} = 0' for f in part)}")
    return STATUSES[verdict.status]


def _components(zeros: AlgebraicSet, field: str) -> list[list[str]] | None:
    """The generators of each component. None over the complex numbers, or when they take longer than the budget."""
    if field == "complex":
        return None
    try:
        parts = zeros.components() if field == "real" else zeros.ideal.minimal_primes()
        return [list(map(written, part.generators)) for part in parts]
    except BudgetExceeded:
        return None
