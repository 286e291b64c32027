"""Rows as the search for laws reads them: the logarithms and signs of scaled columns, and what chance would give."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..polynomials.arrays import Floats, Integers, Mask
from .marginals import IndependentColumns
from .prices import NO_SURCHARGE, Surcharge

# A cell of zero is read as this share of its column's scale, so that it has a logarithm.
_NEARLY_ZERO = 1e-15
# A correlation is beyond chance at this many standard errors.
_BEYOND_CHANCE = 4.5
# Arithmetic may enlarge the errors of stored cells by this factor. Cells that are coarser than the second number, as a
# share of their size, were rounded on purpose, and a further term may still fit them better.
_ARITHMETIC, _COARSEST = 10, 1e-6


@dataclass(frozen=True, eq=False)
class LogTable:
    """A table whose columns are divided by their ``scales``, and never centred, since a law depends on the origin.

    ``logs``, ``negative``, ``chance`` and ``widths`` are (columns, rows). They hold each scaled cell's log size, its
    sign, its density in its own column, and the width of the interval that it was rounded from. ``usable[o, j]`` says
    whether an equation that gives column o may contain column j; if ``usable[o, o]`` is false, none may give it.
    An equation must save its ``surcharge`` on each row, beyond its price.
    """

    scales: Floats
    logs: Floats
    negative: Mask
    chance: Floats
    widths: Floats
    usable: Mask
    surcharge: Surcharge = NO_SURCHARGE

    @classmethod
    def of(cls, points: Floats, background: IndependentColumns, usable: Mask | None = None) -> "LogTable":
        """Prepare some finite (points, columns) rows. By default an equation may use any columns that vary."""
        sizes = np.abs(points)
        scales = np.array([np.median(column[column > 0]) if column.any() else 1.0 for column in sizes.T])
        logs = np.log(np.where(sizes > 0, sizes / scales, _NEARLY_ZERO))
        chance = np.exp(background.of_cells(points) + np.log(scales)) + 1e-300
        widths = background.cell_widths(points) / scales
        varies = np.ptp(points, axis=0) > 0
        usable = np.outer(varies, varies) if usable is None else usable & np.outer(varies, varies)
        return cls(scales, logs.T.copy(), points.T < 0, chance.T.copy(), widths.T.copy(), usable)

    def __len__(self) -> int:
        return self.logs.shape[1]

    @property
    def columns(self) -> int:
        return len(self.scales)

    @property
    def outputs(self) -> Integers:
        """The columns that an equation may give."""
        return np.flatnonzero(self.usable.diagonal())

    @cached_property
    def highest_powers(self) -> Integers:
        """The highest useful power of each column. On k distinct values, a k-th power is a sum of lower ones."""
        ordered = np.sort(np.where(self.negative, -self.sizes, self.sizes), axis=1)
        return np.count_nonzero(np.diff(ordered, axis=1), axis=1)

    @cached_property
    def correlated(self) -> Mask:
        """The columns whose sizes have a rank correlation with those of another that is beyond chance."""
        ranks = self.logs.argsort(axis=1, kind="stable").argsort(axis=1) - (len(self) - 1) / 2
        products = np.abs(ranks @ ranks.T) / (ranks[0] @ ranks[0])
        np.fill_diagonal(products, 0)
        return products.max(axis=1) * np.sqrt(len(self)) > _BEYOND_CHANCE

    @cached_property
    def exact_level(self) -> float:
        """The relative size of the residuals that storing the cells and computing with them would leave."""
        return min(_ARITHMETIC * float(np.median(self.widths, axis=1).max()), _COARSEST)

    @cached_property
    def sizes(self) -> Floats:
        """The (columns, rows) absolute values of the scaled cells."""
        return np.exp(self.logs)

    def take(self, rows: Integers | slice) -> "LogTable":
        """Return the table of some of the rows."""
        fields = ("logs", "negative", "chance", "widths")
        return replace(self, **{name: getattr(self, name)[:, rows].copy() for name in fields})

    def head(self, count: int) -> "LogTable":
        """Return the table of the first ``count`` rows."""
        return self.take(slice(count))

    def restricted(self, usable: Mask) -> "LogTable":
        """Return the table in which equations are also held to another rule of ``usable`` columns."""
        return replace(self, usable=self.usable & usable)

    def terms(self, exponents: Integers) -> Floats:
        """Evaluate (..., terms, columns) exponents to (..., terms, rows) monomials, each row's largest of size one."""
        logs = self._products(exponents, self.logs)
        logs -= logs.max(axis=-2, keepdims=True)
        return self._signed(exponents, np.exp(np.maximum(logs, -250, out=logs), out=logs))

    def monomials(self, exponents: Integers) -> Floats:
        """Evaluate (terms, columns) exponents, which may be negative, to (terms, rows) monomials."""
        return self._signed(exponents, np.exp(np.clip(self._products(exponents, self.logs), -150, 150)))

    def _products(self, exponents: Integers, cells: Floats) -> Floats:
        flat = exponents.reshape(-1, self.columns).astype(float) @ cells
        return flat.reshape(*exponents.shape[:-1], len(self))

    def _signed(self, exponents: Integers, sizes: Floats) -> Floats:
        if self._negative_counts is not None:
            odd = self._products(exponents, self._negative_counts).astype(np.int8) & 1
            sizes *= 1 - 2 * odd
        return sizes

    @cached_property
    def _negative_counts(self) -> Floats | None:
        return self.negative.astype(float) if self.negative.any() else None
