"""The colours and names that tie a component in one view to the same component in another."""

import textwrap
from functools import cache
from itertools import product

import numpy as np

from ..results import Decomposition, FittedSet

Result = Decomposition | FittedSet

# Okabe and Ito's colours, which colour-blind readers can tell apart, and then five of Paul Tol's. None is too light
# for a white page or too dark for a black one.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7766cc"),
)
GREY = "#8a8a8a"
_CLASS_ORDER = (5, 2, 10, 3, 4, 6, 7, 8, 9, 1, 0)
_MOST_COLOURS = 1000
# In characters: a line of an axis's title in the plane, a whole title in space, and a line of the key to those.
_PLANE_LINE, _SPACE_TITLE, _KEY_LINE = 44, 14, 80
_LONGEST_NAME = 160


def colour(label: int) -> str:
    """The colour of a component, or that of the outliers for −1."""
    if label < len(_COLOURS):
        return GREY if label < 0 else _COLOURS[label]
    return _further_colours()[(label - len(_COLOURS)) % _MOST_COLOURS]


def class_colour(place: int) -> str:
    """Classes start further along the colours, so that they are not taken for the first components."""
    return colour(_CLASS_ORDER[place] if place < len(_CLASS_ORDER) else place)


@cache
def _further_colours() -> list[str]:
    """Each is the muted colour of middling lightness that is farthest from all before it."""
    grid = np.array(list(product(range(32, 225, 12), repeat=3)))
    grid = grid[np.abs(grid @ [0.3, 0.59, 0.11] - 125) < 45]

    def distances(code: str) -> np.ndarray:
        # The eye is keenest for green.
        return (grid - list(bytes.fromhex(code[1:]))) ** 2 @ [3, 4, 2]

    found, gaps = [], np.min([distances(code) for code in (GREY, *_COLOURS)], axis=0)
    for _ in range(_MOST_COLOURS):
        found.append(f"#{bytes(grid[gaps.argmax()].tolist()).hex()}")
        gaps = np.minimum(gaps, distances(found[-1]))
    return found


def shortened(text: str, most: int) -> str:
    """The text on one line, without its middle if it is too long. Names often differ only at their ends.

    >>> shortened("acceleration_x", 9)
    'acce…on_x'
    """
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def axis_title(name: str, position: int, width: int) -> tuple[list[str], list[str]]:
    """The lines of an axis's title in a picture of ``width`` dimensions, and the lines of a key to it.

    In space a long title would run into the others as the picture turns, so it is short there, and whole in the key.

    >>> axis_title("Field strength along the beam", 0, 3)
    (['Field…beam (1)'], ['(1) Field strength along the beam'])
    """
    name = shortened(name, _LONGEST_NAME)
    if width == 2 or len(name) <= _SPACE_TITLE:
        return textwrap.wrap(name, _PLANE_LINE), []
    number = f"({position + 1})"
    return [f"{shortened(name, _SPACE_TITLE - 4)} {number}"], textwrap.wrap(f"{number} {name}", _KEY_LINE)


def sets_of(result: Result) -> tuple[FittedSet, ...]:
    return (result,) if isinstance(result, FittedSet) else tuple(result)


def caption(label: int, fitted: FittedSet) -> str:
    """A component's number and what it is, such as "0: torus" or "1: curve of degree 3"."""
    if not fitted.degrees:
        return f"{label}: no equation"
    if fitted.shape is not None:
        return f"{label}: {fitted.shape.kind}"
    curved = [degree for degree in fitted.degrees if degree > 1]
    nouns = ("points", "curve", "surface", "set") if curved else ("point", "line", "plane", "flat")
    if fitted.dimension > 2:
        return f"{label}: {nouns[3]} of dimension {fitted.dimension}"
    # Only a hypersurface of its flat has the degree of its equation.
    return f"{label}: {nouns[fitted.dimension]}" + (f" of degree {curved[0]}" if len(curved) == 1 else "")
