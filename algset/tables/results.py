"""The relations of one table, as a result that prints, works on rows, and is saved."""

import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd

from ..data.encoding import printable
from ..exact import typeset
from ..exact.names import text_name
from . import repairs
from .frames import as_frame, each_partition, like
from .relation import Relation, percentage
from .repairs import ColumnProfile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH = 110


@dataclass(frozen=True, eq=False, repr=False)
class Relations(Sequence[Relation]):
    """The relations that ``relations`` found in a table: a sequence of ``Relation``, complete and short ones first.

    Attributes
    ----------
    rows : int
        The number of rows of the table.
    notes : tuple of str
        What the search left out, or could not decide.

    Examples
    --------
    >>> import algset
    >>> orders = algset.datasets.orders()
    >>> found = algset.relations(orders)
    >>> [relation.where for relation in found if "price" in relation.columns]
    ["customer == 'retail'", "customer == 'trade'"]
    >>> int(orders.gross.isna().sum()) > int(found.impute(orders).gross.isna().sum())
    True
    """

    rows: int
    notes: tuple[str, ...]
    _relations: tuple[Relation, ...]
    _complete: frozenset[int]
    _profiles: Mapping[str, ColumnProfile]
    _sample: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self._relations)

    @overload
    def __getitem__(self, index: int) -> Relation: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Relation]: ...
    def __getitem__(self, index: int | slice) -> Relation | Sequence[Relation]:
        return self._relations[index]

    def violations(self, table: Any) -> Any:
        """List the rows of a table that break a rule, and by how much.

        A row breaks a rule if it has the rule's cells and obeys none of its regimes. Only rules that nine rows in ten
        obeyed when they were found can be broken.

        Returns
        -------
        pandas.DataFrame
            One row for each row and each rule that it breaks, with the table's index. ``relation`` is the position of
            the broken relation and ``equation`` its text. ``value`` is the cell in ``column``, ``expected`` is what
            the other cells give, and ``residual`` is their difference. ``deviations`` is its size in standard
            deviations. Any of the equation's cells may be the wrong one. A Dask frame gives a lazy Dask frame.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> found = algset.relations(orders)
        >>> list(found.violations(orders).index) == orders.attrs["slips"]
        True
        """
        return each_partition(self._with_levels(as_frame(table)), self._violations)

    def _violations(self, frame: pd.DataFrame) -> pd.DataFrame:
        return repairs.violations(self._relations, self._complete, frame)

    def impute(self, table: Any) -> Any:
        """Return a copy of a table, of the same library, with the empty cells that the relations determine.

        A cell is filled if it is the only one of a relation that its row lacks, and the equation has one precise
        solution. A regime fills cells only where its condition is met. Every other cell stays as it is.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> found = algset.relations(orders)
        >>> found.impute(orders.assign(net=None)).net.notna().all()
        np.True_
        """
        frame = as_frame(table)
        filled = each_partition(self._with_levels(frame), partial(repairs.imputed, self._relations, self._profiles))
        return like(table, filled[list(frame.columns)], {name for relation in self for name in relation.columns})

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each relation, with its text, its attributes, and whether its coefficients are exact.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> algset.relations(orders).to_frame().rule.tolist()
        [0, 1, 2, 2]
        """
        names = ("columns", "share", "count", "rule", "where", "column", "tolerance")
        rows = [(each.text(), *(getattr(each, name) for name in names), each.is_exact) for each in self]
        return pd.DataFrame(rows, columns=["equation", *names, "exact"]).rename_axis("relation")

    def export(self, format: str) -> str:
        """Return the equations as "latex" for math mode, or as a "singular" or "macaulay2" script.

        A script defines ``ring0`` and ``ideal0`` for the first relation, and so on. Comments say which are exact.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> print(algset.relations(orders).export("latex"))
        \\begin{aligned}
        ...
        \\end{aligned}
        """
        typeset.check_format(format)
        comment = typeset.COMMENTS[format]
        if not self:
            return f"{comment} There are no relations.\n" + (r"\emptyset" if format == "latex" else "")
        if format == "latex":
            return "\\begin{aligned}\n" + " \\\\\n".join(map(_latex, self)) + "\n\\end{aligned}"
        return "\n".join(_script(relation, number, format) for number, relation in enumerate(self))

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the relations to a file that ``algset.load`` opens. It holds none of the table's rows.

        It does hold the values that ``where`` names, and for invariants the name and level of each group. An existing
        file is replaced only if it is a saved result, or if ``overwrite`` is set.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     algset.relations(orders).save(f"{folder}/orders.algset")
        ...     len(algset.load(f"{folder}/orders.algset"))
        4
        """
        from ..files.relation_records import save_relations

        save_relations(self, path, overwrite)

    def plot_residuals(self, table: Any = None) -> "Figure":
        """Draw each relation's residuals against its expected values, with its tolerance. It needs the extra ``plot``.

        By default the rows are the sample that was searched. A loaded result has none, and needs a ``table``.

        Examples
        --------
        >>> import algset
        >>> orders = algset.datasets.orders(300)
        >>> len(algset.relations(orders).plot_residuals().axes)
        4
        """
        from ..views.relations import plot_residuals

        if table is None and self._sample is None:
            raise ValueError("These relations were loaded from a file, which holds no rows. Pass a table to draw.")
        return plot_residuals(self, self._with_levels(as_frame(self._sample if table is None else table)))

    def _with_levels(self, frame: Any) -> Any:
        for relation in self:
            frame = relation._with_level(frame)
        return frame

    @property
    def _heading(self) -> str:
        groups = next((each._grouping.column for each in self if each._grouping), None)
        noun = ("invariant" if groups else "relation") + ("" if len(self) == 1 else "s")
        return f"{len(self) or 'No'} {noun}{f' of each {text_name(groups)}' if groups else ''} in {self.rows:,} rows"

    def _lines(self) -> Iterator[dict[str, str]]:
        """Yield the cells of the printed table."""
        for number, relation in enumerate(self):
            is_regime = number > 0 and self[number - 1].rule == relation.rule
            tolerance = np.format_float_positional(relation.tolerance, 2, fractional=False, trim="-")
            yield {
                "": str(number),
                "share": percentage(relation.share),
                "within": tolerance
                if not 0 < relation.tolerance < 1e-5 and relation.tolerance < 1e7
                else f"{relation.tolerance:.0e}",
                "equation": ("or " if is_regime else "") + relation.text(),
                "where": relation.where or "",
            }

    def __repr__(self) -> str:
        lines, rows = [self._heading], list(self._lines())
        if rows:
            titles = [title for title in rows[0] if any(row[title] for row in rows)]
            rows.insert(0, {title: title for title in titles})
            # One long equation does not push the conditions of the others aside.
            widths = {
                title: max(len(row[title]) for row in rows if title != "equation" or row.get("where") or row is rows[0])
                for title in titles
            }
            for row in rows:
                cells = (
                    row[t].ljust(widths[t]) if t in ("equation", "where") else row[t].rjust(widths[t]) for t in titles
                )
                lines.append("  ".join(cells).rstrip())
        lines += [textwrap.fill(f"Note: {note}", _WIDTH, subsequent_indent="      ") for note in self.notes]
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        from ..views.relation_table import html_table

        return html_table(self._heading, list(self._lines()), self.notes)


def _latex(relation: Relation) -> str:
    left, right = relation._sides
    sign = "=" if relation.is_exact else r"\approx"
    return f"{left.latex()} &{sign} {right.latex()}"


def _script(relation: Relation, number: int, format: str) -> str:
    is_exact = relation.is_exact
    level = [(Fraction(-1), {relation.column: 1})] if relation._grouping else []
    formula = typeset.Formula([*relation._formula.terms, *level])
    script = typeset.script([formula], relation._variables, format, not is_exact, number)
    kind = "exact" if is_exact else "fitted decimals, not exact"
    return f"{typeset.COMMENTS[format]} Relation {number}: {kind}.\n{script}"
