"""One relation among the columns of a table, and what it can do with rows."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..data.column_noise import ColumnNoise
from ..data.encoding import printable
from ..equations.rounding import shortest_decimals
from ..equations.statements import FittedFormula, Statement
from ..equations.terms import as_sparse
from ..exact.typeset import Formula
from ..polynomials.arrays import Floats
from .coefficients import Coefficients
from .conditions import Condition
from .equation import Equation
from .frames import as_frame, gathered, is_lazy, numbers_of, require_columns, source_of

if TYPE_CHECKING:
    import sympy as sp

    from ..exact import AlgebraicSet


class Grouping(NamedTuple):
    """The ``column`` that names each row's group, and the ``variable`` that stands for an invariant's value in it."""

    column: str
    variable: str


@dataclass(frozen=True, eq=False, repr=False)
class Relation:
    """One polynomial equation among a few columns of a table, with its own precision. ``relations`` returns these.

    Methods that take a table accept any that has the relation's columns, and match them by name.

    Attributes
    ----------
    columns : tuple of str
        The columns in the equation, in the table's order.
    share : float
        The share of the rows that obey it, among those that have its cells.
    count : int
        The number of rows that have its cells.
    rule : int
        The number of its rule. Relations with the same number are regimes, which hold on different rows.
    tolerance : float
        How far a typical row may be from the value that the equation gives to ``column``, in that column's units.
    levels : pandas.Series or None
        For an invariant, the value of ``equation`` in each group. It is None unless ``groups`` was given.

    Examples
    --------
    >>> import algset
    >>> orders = algset.datasets.orders()
    >>> (relation,) = [each for each in algset.relations(orders) if "kg" in each.columns]
    >>> relation
    Relation: freight = kg·freight_per_kg (100% of 1,... rows)
    >>> relation.solve("kg")
    (freight/freight_per_kg,)
    """

    columns: tuple[str, ...]
    share: float
    count: int
    rule: int
    tolerance: float
    levels: pd.Series | None
    _coefficients: Coefficients
    _noise: ColumnNoise
    _condition: Condition | None = None
    _grouping: Grouping | None = None

    @cached_property
    def equation(self) -> "sp.Poly":
        """The polynomial that is zero where the relation holds, with the printed coefficients.

        For an invariant it has no constant, and equals the group's entry of ``levels``.
        """
        import sympy as sp

        left, right = self._sides
        moved = [(-Fraction(value), powers) for value, powers in right.terms]
        terms = right.terms if self._grouping else [*left.terms, *moved]
        table = {tuple(powers.get(name, 0) for name in self.columns): Fraction(value) for value, powers in terms}
        whole = all(value.denominator == 1 for value in table.values())
        numbers = {powers: int(value) if whole else float(value) for powers, value in table.items()}
        return sp.Poly.from_dict(numbers, *map(sp.Symbol, self.columns))

    @property
    def is_exact(self) -> bool:
        """Whether the rows support simple rational coefficients, which ``exact`` then returns."""
        return self._coefficients.slack is None

    @property
    def where(self) -> str | None:
        """The rows in which it holds, as text for ``DataFrame.eval``, if one column tells them; else None."""
        return self._condition.text() if self._condition else None

    @cached_property
    def column(self) -> str:
        """The column in whose units ``tolerance`` and the violations are stated, which the printed form leads with."""
        leading = [name for _, powers in self._sides[0].terms for name in powers]
        degrees = dict(zip(self._variables, self._equation.polynomial.exponents.max(axis=0), strict=True))
        rounded = dict(zip(self._variables, self._noise.step > 0, strict=True))
        return min(leading, key=lambda name: (degrees[name], not rounded[name]))

    def holds(self, table: Any) -> Any:
        """Test which rows of a table obey the relation, within its precision.

        Returns a boolean array with an entry for each row, or for a Dask frame a lazy series. A row that lacks one of
        the relation's cells does not obey it.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> gross = algset.relations(orders)[1]
        >>> gross.holds(orders.assign(gross=0.0)).any()
        np.False_
        """
        return source_of(self._with_level(as_frame(table)), self._variables).map(self._equation.holds)

    def residuals(self, table: Any, column: str | None = None) -> Any:
        """Return each row's cell in a column, less the value that the relation gives it from the other cells.

        The residuals are in that column's units; by default it is ``self.column``. If the equation has several real
        solutions, the nearest is taken. The result is an array, or for a Dask frame a lazy series, with NaN where a
        cell is missing or there is no solution.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> gross = algset.relations(orders)[1]
        >>> gross.residuals({"net": [100], "freight": [5], "gross": [128]}, "gross").round(2)
        array([3.])
        """
        function = partial(_residuals, self._equation, self._place(column))
        return source_of(self._with_level(as_frame(table)), self._variables).map(function)

    def solve(self, column: str) -> "tuple[sp.Expr, ...]":
        """Solve the equation for one of its columns, and return a sympy expression for each solution.

        The expressions of an invariant also have a symbol for its level. A ``ValueError`` is raised if the solutions
        have no closed form.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> gross = algset.relations(orders)[1]
        >>> gross.solve("gross")
        (freight + 1.2*net,)
        """
        import sympy as sp

        unknown = sp.Symbol(self._variables[self._place(column)])
        polynomial = sp.Poly(self._expression(self.equation.as_expr()), unknown)
        rational = sp.Poly(sp.nsimplify(polynomial.as_expr(), rational=True), unknown)
        roots = sp.roots(rational, multiple=True)
        if len(roots) < polynomial.degree():
            raise ValueError(f"The equation has degree {polynomial.degree()} in {column!r}, and no closed solution.")
        if self.equation.domain.is_ZZ:
            return tuple(roots)
        return tuple(sp.nfloat(root).xreplace({sp.Float(1): 1, sp.Float(-1): -1}) for root in roots)

    def exact(self) -> "AlgebraicSet | None":
        """Return the relation as an ``AlgebraicSet`` over the rationals, or None if the rows do not support one.

        The set of an invariant has one more variable, for its level.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> gross = algset.relations(orders)[1]
        >>> gross.exact().dimension
        2
        """
        import sympy as sp

        from ..exact import AlgebraicSet

        if not self.is_exact:
            return None
        symbols = [sp.Symbol(name) for name in self._variables]
        terms = (
            sp.Rational(value) * sp.Mul(*(symbols[c] ** k for c, k in powers))
            for powers, value in self._coefficients.terms.items()
        )
        return AlgebraicSet([self._expression(sp.Add(*terms))], symbols)

    def text(self) -> str:
        """Return the equation as it is printed, with "=" if it is exact and "≈" if its coefficients are fitted."""
        left, right = self._sides
        return f"{left.text()} {'=' if self.is_exact else '≈'} {right.text()}"

    def __repr__(self) -> str:
        where = f", where {self.where}" if self._condition else ""
        return printable(f"Relation: {self.text()} ({percentage(self.share)} of {self.count:,} rows{where})")

    @property
    def _variables(self) -> tuple[str, ...]:
        """Its columns, and for an invariant the level."""
        return (*self.columns, self._grouping.variable) if self._grouping else self.columns

    @cached_property
    def _equation(self) -> Equation:
        """The equation in its variables, in floating point."""
        level = {((len(self.columns), 1),): -1} if self._grouping else {}
        return Equation(as_sparse(self._coefficients.terms | level, len(self._variables)), self._noise)

    @cached_property
    def _formula(self) -> Formula:
        terms, slack = self._coefficients
        monomials = [{self.columns[column]: power for column, power in powers} for powers in terms]
        if slack is None:
            return Formula(list(zip(terms.values(), monomials, strict=True)))
        shares = [slack[powers] for powers in terms]
        rounded, precise = (shortest_decimals(list(terms.values()), each) for each in (shares, [1e-15] * len(shares)))
        return FittedFormula(list(zip(rounded, monomials, strict=True)), {}, precise, shares)

    @cached_property
    def _sides(self) -> tuple[Formula, Formula]:
        """The two sides of the printed equation. A total stands on the left."""
        if self._grouping:
            # The levels belong to one scale of the polynomial, so it is not rearranged.
            return Formula([(Fraction(1), {self._grouping.variable: 1})]), self._formula
        left, right = (
            list(side.terms) for side in Statement(self._formula, "inferred" if self.is_exact else None).sides
        )
        terms = [*left, *((-value, powers) for value, powers in right)]
        positive = [(value, powers) for value, powers in terms if value > 0]
        negative = [(-value, powers) for value, powers in terms if value < 0]
        sides = [side for side in (positive, negative) if any(powers for _, powers in side)]
        shorter = min(sides, key=len)
        # A column that only has the others subtracted from a product is a part of a sum.
        is_part = len(negative) == 1 < len(positive) and all(sum(powers.values()) == 1 for _, powers in positive)
        if is_part and sum(negative[0][1].values()) > 1:
            left, right = negative, positive
        elif not right:
            left, right = shorter, negative if shorter is positive else positive
        return Formula(left), Formula(right)

    def _expression(self, polynomial: "sp.Expr") -> "sp.Expr":
        import sympy as sp

        return polynomial - sp.Symbol(self._grouping.variable) if self._grouping else polynomial

    def _place(self, column: str | None) -> int:
        name = self.column if column is None else str(column)
        if name not in self._variables:
            raise ValueError(
                f"The relation has no column {column!r}. Its columns are {', '.join(map(repr, self.columns))}."
            )
        return self._variables.index(name)

    def _with_level(self, frame: Any) -> Any:
        """Return the frame, and for an invariant a further column with its value in each row's own group."""
        require_columns(frame, self.columns)
        if self._grouping is None:
            return frame
        function = partial(_assign_levels, self._grouping, self._levels_in(frame))
        return frame.map_partitions(function, meta=function(frame._meta)) if is_lazy(frame) else function(frame)

    def _levels_in(self, frame: Any) -> pd.Series:
        """Return the invariant's value in each group of a frame: a mean over the rows, without the stray ones."""
        assert self._grouping is not None
        require_columns(frame, [self._grouping.column])
        totals = gathered(frame, self._level_totals).groupby(level=0, observed=True).sum()
        return (totals["sum"] / totals["count"]).dropna().rename(self._grouping.variable)

    def _level_totals(self, frame: pd.DataFrame) -> pd.DataFrame:
        assert self._grouping is not None
        with np.errstate(all="ignore"):
            values = pd.Series(as_sparse(self._coefficients.terms, len(self.columns))(numbers_of(frame, self.columns)))
        groups = frame[self._grouping.column].reset_index(drop=True)
        gaps = (values - values.groupby(groups, observed=True).transform("median")).abs()
        usual = gaps <= 8 * gaps.groupby(groups, observed=True).transform("median")
        return values.where(usual).groupby(groups, observed=True).agg(["sum", "count"])


def _assign_levels(grouping: Grouping, levels: pd.Series, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**{grouping.variable: levels.reindex(frame[grouping.column]).to_numpy(float)})


def _residuals(equation: Equation, column: int, cells: Floats) -> Floats:
    return cells[:, column] - equation.nearest_root(cells, column)


def percentage(share: float) -> str:
    """Return a share in percent, with enough digits that only all rows make 100%.

    >>> percentage(1.0), percentage(0.99996), percentage(0.408)
    ('100%', '99.996%', '40.8%')
    """
    places = max(-math.floor(math.log10(100 * (1 - share))), 1) if share < 1 else 0
    return f"{100 * share:.{places}f}%"
