"""How widely each column varies, and the units in which all vary alike."""

import numpy as np

from ..polynomials.arrays import Floats, Mask

# Spreads differ widely if one is this many times another.
_WIDELY = 12.0
_ROUNDING = 1e-14
# A magnitude varies by at least this share of its size.
_VARIED = 0.2


def column_spreads(points: Floats) -> Floats:
    """The range of each column without its extremes; zero where that is only rounding."""
    low, high = np.quantile(np.clip(points, -1e300, 1e300), [0.02, 0.98], axis=0, method="nearest")
    spreads = high - low
    # A coordinate that was computed to be zero, as by a rotation, keeps the rounding of the others. That has either
    # sign, or follows them linearly, where a quantity in tiny units does neither.
    tiny = (spreads < min(_ROUNDING * spreads.max(), 1e-12)) & (spreads > 1e-4 * _ROUNDING * spreads.max())
    if tiny.any():
        others, own = np.c_[np.ones(len(points)), points[:, ~tiny] / spreads.max()], points[:, tiny] / spreads[tiny]
        tiny[tiny] = (np.sign(low) * np.sign(high) <= 0)[tiny] | (_misfits(others, own) < 1e-6)
    return np.where(tiny | (spreads < _ROUNDING * np.abs(high)), 0, spreads)


def are_magnitudes(points: Floats) -> Mask:
    """Return whether each column keeps its sign and varies by much of its size, as a mass or a price does.

    Noise about a constant does not, so such a column holds information however small its numbers are.
    """
    low, high = np.quantile(points, [0.02, 0.98], axis=0, method="nearest")
    return (np.sign(low) * np.sign(high) > 0) & (high - low > _VARIED * np.maximum(np.abs(low), np.abs(high)))


def _misfits(design: Floats, values: Floats) -> Floats:
    design, values = np.clip(design, -1e100, 1e100), np.clip(values, -1e100, 1e100)
    return np.median(np.abs(values - design @ np.linalg.lstsq(design, values)[0]), axis=0)


def standard_units(points: Floats, ratio: float = _WIDELY) -> Floats | None:
    """A power of two near each column's spread, which costs no digits; None unless the spreads differ by this ratio."""
    spreads = column_spreads(points)
    if spreads.max() <= ratio * spreads[spreads > 0].min(initial=np.inf):
        return None
    constant = np.maximum(np.abs(np.median(points, axis=0)), spreads.max())
    return 2.0 ** np.rint(np.log2(np.where(spreads > 0, spreads, constant)))
