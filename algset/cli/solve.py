"""The command ``algset solve``, which prints the finitely many real or complex solutions of some equations."""

import json
import re
import sys
from argparse import Namespace

import sympy as sp

from ..exact import AlgebraicSet, BudgetExceeded
from ..exact.budget import limit
from ..exact.real.numbers import algebraic_numbers
from .polynomials import parse, written
from .status import Status

# A longer exact form is left to --json.
WIDEST = 60


def run(arguments: Namespace) -> Status:
    generators, variables = parse(arguments.equations, arguments.variables)
    names = [variable.name for variable in variables]
    try:
        with limit(arguments.budget):
            zeros = AlgebraicSet(generators, variables)
            solutions = _complex(zeros) if arguments.field == "complex" else _real(zeros)
    except BudgetExceeded as spent:
        print(f"algset: undecided: {str(spent).partition('. ')[0]}. See --budget.", file=sys.stderr)
        return Status.UNDECIDED
    if arguments.json:
        print(json.dumps({"field": arguments.field, "variables": names, "solutions": solutions}, indent=2))
    else:
        noun = "solution" if len(solutions) == 1 else "solutions"
        print(f"{len(solutions) or 'no'} {arguments.field} {noun}")
        for solution in solutions:
            print(", ".join(f"{name} {_shown(number)}" for name, number in zip(names, solution, strict=True)))
    return Status.DONE if solutions else Status.EMPTY


def _real(zeros: AlgebraicSet) -> list[list[dict]]:
    _require_finite(zeros.dimension, "real")
    return [[{"exact": written(x), "decimal": str(sp.N(x, 15))} for x in point] for point in zeros.points()]


def _complex(zeros: AlgebraicSet) -> list[list[dict]]:
    if any(map(algebraic_numbers, zeros.generators)):
        raise ValueError("--field complex needs rational coefficients.")
    ideal = zeros.ideal
    try:
        roots = ideal.roots()
    except ValueError:
        # The dimension is asked only now, since it costs a Gröbner basis and the roots may not.
        _require_finite(ideal.dimension, "complex")
        raise
    return [[{"real": z.real, "imaginary": z.imag} for z in root] for root in roots.tolist()]


def _require_finite(dimension: int, field: str) -> None:
    if dimension > 0:
        raise ValueError(
            f"The {field} solutions have dimension {dimension}, and so are infinitely many. "
            "'algset irreducible' gives their components."
        )


def _shown(number: dict) -> str:
    if "exact" not in number:
        return f"~ {number['real']:.15g}" + (f"{number['imaginary']:+.15g}i" if number["imaginary"] else "")
    exact, decimal = number["exact"], number["decimal"]
    if re.fullmatch(r"[-/\d]+", exact):
        return f"= {exact}"
    return f"= {exact} ~ {decimal}" if len(exact) <= WIDEST else f"~ {decimal}"
