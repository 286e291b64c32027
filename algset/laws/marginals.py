"""The density of a table whose columns are independent, as they would be after shuffling each of them."""

from dataclasses import dataclass

import numpy as np

from ..data.column_noise import ColumnNoise
from ..polynomials.arrays import Floats

# A histogram has at most this many bins, and about this many rows or more in each.
_MOST_BINS, _BIN_ROWS = 24, 16
# A value is popular if at least this many rows share it, and this share of them.
_POPULAR_ROWS, _POPULAR_SHARE = 5, 0.004
# No cell counts as known to better than this relative precision. Equations that hold more closely are all exact, and
# the shortest of them wins, rather than one with a further term that follows the errors of arithmetic.
_FINEST = 1e-11


@dataclass(frozen=True, eq=False)
class Marginal:
    """The density of one column: a histogram with heavy tails, and a probability for each value that many rows share.

    The histogram is of ``arcsinh(x / scale)``, so that it suits columns of any sign and any number of decades. Its
    ``edges`` are averages of several cells. ``masses`` are the probabilities of the lower tail, the bins and the upper
    tail. Each of the ``popular`` values has its entry of ``popular_masses``, spread over the width of one cell, which
    follows from the rounding ``step`` and the ``relative`` precision.
    """

    scale: float
    edges: Floats
    masses: Floats
    popular: Floats
    popular_masses: Floats
    step: float
    relative: float

    @classmethod
    def of(cls, column: Floats, step: float, relative: float) -> "Marginal":
        """Estimate the density of some finite numbers, which are rounded as ``step`` and ``relative`` say."""
        values, counts = np.unique(column, return_counts=True)
        popular = counts >= max(_POPULAR_ROWS, _POPULAR_SHARE * len(column))
        sizes = np.abs(column[column != 0])
        scale = float(np.quantile(sizes, 0.05)) if len(sizes) else 1.0
        scale = float(f"{scale:.0e}")
        others = np.repeat(values[~popular], counts[~popular])
        edges, masses = _histogram(np.arcsinh((others if len(others) else column) / scale))
        total = len(column) + 1
        masses = masses * (len(others) + 1) / total
        return cls(scale, edges, masses, values[popular], counts[popular] / total, float(step), float(relative))

    def cell_widths(self, column: Floats) -> Floats:
        """Return the width of the interval of numbers that are rounded to each value."""
        return np.maximum(self.step, np.sqrt(12) * self.relative * np.maximum(np.abs(column), self.scale))

    def __call__(self, column: Floats) -> Floats:
        """Return the log density at some values."""
        places = np.arcsinh(column / self.scale)
        bins = np.searchsorted(self.edges, places)
        widths = np.diff(self.edges)
        widths = np.r_[widths[0], widths, widths[-1]][bins]
        beyond = np.maximum(np.maximum(self.edges[0] - places, places - self.edges[-1]), 0)
        logs = np.log(self.masses[bins] / widths) - 2 * np.log1p(beyond / widths) - np.log(np.hypot(column, self.scale))
        cells = self.cell_widths(column)
        if len(self.popular):
            nearest = np.searchsorted((self.popular[1:] + self.popular[:-1]) / 2, column)
            shared = np.abs(column - self.popular[nearest]) <= cells / 2
            logs[shared] = np.log(self.popular_masses[nearest[shared]] / cells[shared])
        return np.minimum(logs, -np.log(cells))


def _histogram(places: Floats) -> tuple[Floats, Floats]:
    """Return the edges of bins with about equal counts of some sorted numbers, and the masses of tails and bins."""
    count = int(np.clip(len(places) // _BIN_ROWS, 1, _MOST_BINS))
    ranks = np.linspace(0, len(places) - 1, count + 1)[:, None] + np.arange(-2, 3)
    edges = np.unique(np.interp(ranks, np.arange(len(places)), places).mean(axis=1))
    if len(edges) < 2:
        edges = edges[0] + np.array([-1.0, 1.0])
    counts = np.bincount(np.searchsorted(edges, places), minlength=len(edges) + 1) + 0.5
    return edges, counts / counts.sum()


@dataclass(frozen=True, eq=False)
class IndependentColumns:
    """The background against which laws are judged: the product of the densities of the columns.

    It reads like ``mixture.background.Background``, with a single density.
    """

    marginals: tuple[Marginal, ...]

    @classmethod
    def of(cls, points: Floats, rounding: ColumnNoise) -> "IndependentColumns":
        """Estimate each column's density from some finite (points, columns) rows with a known ``rounding``."""
        return cls(tuple(map(Marginal.of, points.T, rounding.step, np.maximum(rounding.relative, _FINEST))))

    def __len__(self) -> int:
        return 1

    def of_cells(self, points: Floats) -> Floats:
        """Return the (points, columns) log density of each cell in its own column."""
        return np.column_stack([marginal(column) for marginal, column in zip(self.marginals, points.T, strict=True)])

    def cell_widths(self, points: Floats) -> Floats:
        """Return the (points, columns) widths of the intervals that the rounded cells stand for."""
        pairs = zip(self.marginals, points.T, strict=True)
        return np.column_stack([marginal.cell_widths(column) for marginal, column in pairs])

    def log_densities(self, points: Floats) -> Floats:
        """Return the (1, points) log density of each row."""
        return self.of_cells(points).sum(axis=1)[None]
