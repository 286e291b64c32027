"""Labels for rows of integers or fractions, by the equations that they satisfy exactly."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..data.sources import ArraySource, Source
from ..equations.integer_rows import BLOCK_CELLS, common_zeros, homogeneous
from ..polynomials.arrays import Integers

if TYPE_CHECKING:
    from ..exact.arithmetic import Polynomial


def exact_labels(source: Source, sets: Sequence[Sequence["Polynomial"]]) -> Integers | None:
    """For each row, the first of the sets whose generators it satisfies; -1 if there is none or the row is not finite.

    The result is None unless the rows are in memory and are all integers or fractions.
    """
    if not isinstance(source, ArraySource):
        return None
    labels = np.full(len(source.array), -1)
    step = max(BLOCK_CELLS // len(source.columns), 1)
    for start in range(0, len(labels), step):
        exact = homogeneous(source.array[start : start + step])
        if exact is None:
            return None
        rows, finite = exact
        places = start + np.flatnonzero(finite)
        for label, generators in enumerate(sets):
            holds = common_zeros(generators, rows)
            labels[places[holds]] = label
            rows, places = rows[~holds], places[~holds]
    return labels
