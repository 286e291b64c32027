"""Minors of Jacobian matrices."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from .arithmetic import Polynomial, distinct, primitive
from .flint_ideal import FlintIdeal


def jacobian_minors(
    equations: Sequence[Polynomial], variables: Sequence[int], size: int, modulo: FlintIdeal
) -> list[Polynomial]:
    """The nonzero minors of this size, at least 1, by Laplace expansion in the quotient ring."""
    jacobian = [{variable: f.derivative(variable) for variable in variables} for f in equations]

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        entries = jacobian[rows[0]]
        if len(rows) == 1:
            return entries[columns[0]]
        expansion = (
            (-1) ** place * entries[column] * minor(rows[1:], columns[:place] + columns[place + 1 :])
            for place, column in enumerate(columns)
            if not entries[column].is_zero()
        )
        return modulo.basis.normal_form(sum(expansion, start=equations[0] * 0))

    choices = ((r, c) for r in combinations(range(len(equations)), size) for c in combinations(variables, size))
    return distinct(primitive(minor(rows, columns)) for rows, columns in choices)
