"""Read the argument ``noise=``, and turn it into units in which the noise is alike in all columns."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..data.column_noise import ColumnNoise
from ..data.columns import in_column_order
from ..data.spreads import column_spreads
from ..polynomials.arrays import Floats

# Where relative errors make the noise vary, structure counts down to the noise of this share of the cells.
_QUIET_SHARE = 0.1


class DeclaredNoise(NamedTuple):
    """The noise that the user gave for each column, and whether it was given as one level for them all."""

    columns: ColumnNoise
    is_one_level: bool

    @property
    def is_constant(self) -> bool:
        """Whether every column has noise, and it does not depend on the values."""
        return not self.columns.relative.any() and (self.is_one_level or bool(self.columns.absolute.all()))

    def level_and_units(self, points: Floats) -> tuple[float, Floats]:
        """Return the least noise that counts once the columns are divided by the units, and those units.

        A column's unit is its typical noise on these points. A column without noise gets the unit in which it is as
        wide as the widest of the others.
        """
        if self.is_one_level:
            return float(self.columns.absolute[0]), np.ones(points.shape[1])
        deviations = self.columns.deviations(points)
        units = np.median(deviations, axis=0)
        noisy = units > 0
        if not noisy.any():
            return 0.0, np.ones(len(units))
        spreads = column_spreads(points)
        widest = max((spreads[noisy] / units[noisy]).max(), 1)
        units[~noisy] = np.where(spreads > 0, spreads, 1)[~noisy] / widest
        return float(np.quantile(deviations[:, noisy] / units[noisy], _QUIET_SHARE)), units


def declared_noise(noise: Any, columns: Sequence[str]) -> DeclaredNoise | None:
    """Check the user's ``noise``: a number, a percentage such as "1%", or one of either for each column."""
    if noise is None:
        return None
    entries = _by_column(noise, columns) if isinstance(noise, Mapping) else in_column_order(noise, columns)
    entries = np.asarray(entries, object)
    if entries.ndim > 1 or (entries.ndim == 1 and len(entries) != len(columns)):
        raise ValueError(f"noise has {entries.size} values, but the points have {len(columns)} columns.")
    parts = np.array([_absolute_and_relative(entry, noise) for entry in entries.ravel()])
    if not (np.isfinite(parts).all() and (parts >= 0).all()):
        raise ValueError(f"noise must be finite and not negative, not {noise!r}.")
    absolute, relative = np.broadcast_to(parts, (len(columns), 2)).T.copy()
    is_one_level = not relative.any() and (entries.ndim == 0 or not absolute.any())
    return DeclaredNoise(ColumnNoise(np.zeros(len(columns)), absolute, relative), is_one_level)


def _by_column(noise: Mapping, columns: Sequence[str]) -> list[Any]:
    named = {str(name): entry for name, entry in noise.items()}
    if set(named) != set(columns):
        raise ValueError(f"noise has values for {', '.join(named)}, but the columns are {', '.join(columns)}.")
    return [named[name] for name in columns]


def _absolute_and_relative(entry: Any, noise: Any) -> tuple[float, float]:
    if isinstance(entry, Real) and not isinstance(entry, bool):
        return float(entry), 0.0
    try:
        if isinstance(entry, str) and entry.strip().endswith("%"):
            return 0.0, float(entry.strip()[:-1]) / 100
    except ValueError:
        pass
    raise TypeError(f'noise must be a number, a percentage such as "1%", or one for each column, not {noise!r}.')
