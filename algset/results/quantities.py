"""What a result says differently when its columns are quantities, such as area and population, and not coordinates.

The columns' names decide that. They change no equation, label or measurement, only the words beside them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..equations.covariance import RESOLUTION
from ..equations.echelon import extent
from ..fitting.shapes import Shape
from ..fitting.shapes.kinds import KINDS
from .fitted_set import FittedSet

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COORDINATE = re.compile(
    r"[pd]?[xyz]|[uvw]|pc|re|im|real|imag|east(ing)?|north(ing)?|up|elevation|lat(itude)?|lon(gitude)?", re.IGNORECASE
)
# A noisy equation with more terms than this is seldom a law.
_MOST_TERMS = 8
# An equation that takes more operations than this to work out is taken to be long.
_MOST_WORK = 1e9
NO_SHORT_LAW = (
    "No short law was found. An equation with this many terms passes close to almost any smooth relation, so take it "
    "as an approximation that holds within the range of the data."
)


def are_quantities(columns: Sequence[str]) -> bool:
    """Return whether most columns have names that are not those of coordinates.

    >>> are_quantities(["area", "density", "population"]), are_quantities(["X (mm)", "pos_y", "height"])
    (True, False)
    """
    coordinates = [name for name in columns if any(map(_COORDINATE.fullmatch, _WORD.findall(name)))]
    return 2 * len(coordinates) < len(columns)


def shape_to_show(fitted: FittedSet) -> Shape | None:
    """Return a set's shape, unless it only names a type of quadric in a table: a product is no saddle."""
    if fitted.shape is None or (fitted.shape.kind not in KINDS and are_quantities(fitted.columns)):
        return None
    return fitted.shape


def with_approximation_note(fitted: FittedSet) -> FittedSet:
    """Return a set over all monomials with a note, if it relates quantities by a long equation that has noise.

    Any smooth relation has such an equation within its noise, so the residuals cannot tell it from a law.
    """
    system = fitted._density.system
    if not are_quantities(fitted.columns) or system.degree < 2 or system.frame.terms is not None:
        return fitted
    if fitted._noise <= RESOLUTION * extent(system.frame) or shape_to_show(fitted) is not None:
        return fitted
    if any("approximation" in note for note in fitted.notes):
        return fitted
    if fitted._work <= _MOST_WORK:
        curved = fitted._decimals.equations[-len(system.degrees) :]
        if max(len(equation.expanded) for equation in curved) <= _MOST_TERMS or fitted.exact() is not None:
            return fitted
    return replace(fitted, notes=(*fitted.notes, NO_SHORT_LAW))
