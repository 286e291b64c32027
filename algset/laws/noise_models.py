"""The kinds of noise among which an equation chooses: which columns are noisy, and in what way."""

from typing import NamedTuple

import numpy as np

from ..data.column_noise import ColumnNoise
from ..data.quantisation import DOUBLE_PRECISION
from ..polynomials.arrays import Floats, Integers

# The nats that it takes to state a level of noise, and to single out a column other than the output.
_LEVEL_PRICE, _COLUMN_PRICE = 4.0, 1.5


class NoiseModels(NamedTuple):
    """Several kinds of noise, each a fixed part plus a fitted level times a pattern.

    ``fixed`` is (kinds, 3, columns), with the step, the absolute and the relative part of each column, and
    ``patterns`` is (kinds, 2, columns), with the absolute and the relative part. ``prices`` are in nats.
    """

    fixed: Floats
    patterns: Floats
    prices: Floats

    def variances(self, points: Floats, gradients: Floats) -> tuple[Floats, Floats]:
        """Return the (kinds, points) variances of a function with these gradients: fixed, and for a level of one."""
        absolute, relative = gradients.T**2, (gradients * points).T ** 2
        constants = self.fixed[:, 0] ** 2 / 12 + self.fixed[:, 1] ** 2
        fixed = constants @ absolute + self.fixed[:, 2] ** 2 @ relative
        return fixed, self.patterns[:, 0] ** 2 @ absolute + self.patterns[:, 1] ** 2 @ relative

    def noise(self, kind: int, level: float) -> ColumnNoise:
        """Return one kind of noise at a level."""
        return ColumnNoise(self.fixed[kind, 0], *np.hypot(self.fixed[kind, 1:], level * self.patterns[kind]))


def noise_models(
    columns: Integers, output: int, rounding: ColumnNoise, spreads: Floats, declared: ColumnNoise | None = None
) -> NoiseModels:
    """List the kinds of noise for an equation in some ``columns`` of a table.

    The cells may be exact, or only rounded, or noisy: all alike, all in proportion to their ``spreads`` or to their
    values, or in one column alone. Whole numbers may be counts, so they are also tried as exact. Noise that the user
    has ``declared`` is the only kind, but its level rises if the residuals demand it.
    """
    units = np.eye(len(spreads))
    used, none = units[columns].sum(axis=0), np.zeros(len(spreads))
    storage = np.maximum(rounding.relative, 4 * DOUBLE_PRECISION) * used
    kinds = []

    def add(rounded: Floats, absolute: Floats, relative: Floats, price: float) -> None:
        kinds.append(([rounding.step * rounded, none, storage], [absolute, relative], price))

    if declared is not None:
        pattern = [declared.absolute * used, declared.relative * used]
        noisy = (pattern[0] > 0) | (pattern[1] > 0)
        fixed = [np.maximum(declared.step, rounding.step * noisy) * used, pattern[0], np.hypot(pattern[1], storage)]
        kinds = [(fixed, [none, none], 0.0), (fixed, pattern, 3 * _LEVEL_PRICE)]
    else:
        # The order matters only in that the first kind is the isotropic one.
        add(none, used, none, _LEVEL_PRICE + 0.2)
        add(none, none, none, 0.0)
        fractional = used * (rounding.step < 1)
        for group in [used, fractional] if 1 < fractional.sum() < len(columns) else [used]:
            add(group, none, none, 1.0)
            add(group, none, group, _LEVEL_PRICE + 0.3)
            add(group, group * spreads, none, _LEVEL_PRICE + 0.4)
        for column in columns:
            # Where kinds tie, as they do for a linear law, noise in the output gives the most precise coefficients.
            unit, naming = units[column], 0.0 if column == output else _COLUMN_PRICE
            add(unit, none, none, 1 + naming)
            add(unit, unit, none, _LEVEL_PRICE + naming)
            add(unit, none, unit, _LEVEL_PRICE + naming)
    return NoiseModels(*map(np.array, zip(*kinds, strict=True)))
