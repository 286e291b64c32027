"""A result as plain data: what its repr, its HTML view and the command line's JSON are made from."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..data.progress import working
from ..equations.notation import exact_formulas, fitted_formulas
from ..equations.statements import Statement
from ..exact.budget import BudgetExceeded, counting
from ..exact.typeset import Formula
from .decomposition import Decomposition
from .fitted_set import FittedSet
from .quantities import shape_to_show

# The arithmetic operations, about a second's worth, that may go into the decimal equations of one summary.
_MOST_WORK = 1e10
# The steps, about two seconds' worth, for exact forms and verdicts. A clock would make a table differ between runs.
_MOST_STEPS = 20_000


@dataclass(frozen=True)
class Row:
    """One set. ``shape`` is the kind of its named shape, and ``measures`` that shape in words.

    ``equations`` has significant digits only. ``exact`` and its ``verdict`` on irreducibility over the reals are None
    if there is no exact form, and so is its ``basis``: "checked" on every row, or "inferred" from floats.
    ``column_noise`` has the step, the absolute and the relative noise of each column, if the search described those.
    """

    component: int
    points: int
    dimension: int
    degrees: tuple[int, ...]
    noise: float | tuple[float, ...]
    evidence: float | None
    shape: str | None
    measures: str | None
    equations: tuple[Formula, ...]
    exact: tuple[Formula, ...] | None
    verdict: str | None
    basis: str | None
    notes: tuple[str, ...]
    column_noise: dict[str, dict[str, float]] | None = None
    complete_up_to: int | None = None

    @property
    def statements(self) -> tuple[Statement, ...]:
        """The equations to show, as people write them: the exact ones if there are any, and else the fitted ones."""
        return tuple(Statement(formula, self.basis) for formula in self.exact or self.equations)


@dataclass(frozen=True)
class Summary:
    """``outliers`` is None for a single fitted set, which has none."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    outliers: int | None
    notes: tuple[str, ...]
    prior: str | None = None


@working("Working out the equations")
def summarise(result: Decomposition | FittedSet, steps: int = _MOST_STEPS) -> Summary:
    """Return the summary of a result. Exact forms and verdicts get ``steps`` in all, and one set at most half."""
    sets = [result] if isinstance(result, FittedSet) else list(result)
    rows, work, left = [], 0.0, steps
    for index, fitted in enumerate(sets):
        notes, equations, origin = list(fitted.notes), tuple[Formula, ...](), {}
        if work + fitted._work <= _MOST_WORK:
            work += fitted._work
            equations, origin = fitted_formulas(fitted._decimals, fitted.columns), fitted._decimals.origin
        else:
            notes.append("The equations take too long to show here; see .equations.")

        share = max(left, 0) // min(len(sets) - index, 2)
        with counting(share) as counter:
            try:
                exact, verdict = _exact(fitted, origin)
            except BudgetExceeded:
                exact, verdict = None, None
                notes.append("An exact form takes too long to look for here; see .exact().")
        left -= share - max(counter.left, 0)

        shape = shape_to_show(fitted)
        rows.append(
            Row(
                component=index,
                points=int(fitted.count),
                dimension=int(fitted.dimension),
                degrees=tuple(map(int, fitted.degrees)),
                noise=tuple(fitted.noise.tolist()) if np.ndim(fitted.noise) else float(fitted.noise),
                evidence=None if fitted.evidence is None else float(fitted.evidence),
                shape=None if shape is None else shape.kind,
                measures=None if shape is None else str(shape),
                equations=equations,
                exact=exact,
                verdict=verdict,
                basis=None if exact is None else fitted._basis,
                notes=tuple(notes),
                column_noise=_noise_by_column(fitted),
                complete_up_to=fitted.complete_up_to,
            )
        )
    if isinstance(result, FittedSet):
        return Summary(result.columns, tuple(rows), None, ())
    return Summary(result.columns, tuple(rows), int(result.outliers), result.notes, result.prior)


def _noise_by_column(fitted: FittedSet) -> dict[str, dict[str, float]] | None:
    if fitted._column_noise is None:
        return None
    parts = vars(fitted._column_noise)
    return {name: {part: float(parts[part][j]) for part in parts} for j, name in enumerate(fitted.columns)}


def _exact(fitted: FittedSet, origin: dict[int, Decimal]) -> tuple[tuple[Formula, ...] | None, str | None]:
    exact = fitted.exact()
    if exact is None:
        return None, None
    return exact_formulas(exact, origin), exact.irreducibility().status
