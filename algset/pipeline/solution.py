"""What the steps for rows without noise are asked, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..data.sources import Source
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet


@dataclass(frozen=True)
class Question:
    """The rows, the bound on the degree and the seed of the sample.

    With ``split`` the irreducible components are wanted, and otherwise one set that holds every row.
    """

    source: Source
    degree: int
    seed: int
    split: bool


class Solution(NamedTuple):
    """The sets with the largest first, each row's label, how many labels are -1, and a sample of the outliers."""

    sets: Sequence[FittedSet]
    labels: Any
    outliers: int
    strays: Floats


def undecided_degrees(complete: int, bound: int, cause: str) -> tuple[str, ...]:
    """The note that names the degrees above the last complete one, if there are any within the bound."""
    if complete >= bound:
        return ()
    degrees = f"degree {bound}" if complete + 1 == bound else f"degrees {complete + 1} to {bound}"
    return (f"Further equations of {degrees} were not ruled out: {cause}.",)
