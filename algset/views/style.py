"""The colours and names that tie a component in one view to the same component in another."""

from ..results import Decomposition, FittedSet

Result = Decomposition | FittedSet

# Okabe and Ito's colours, which colour-blind readers can tell apart, and then five of Paul Tol's. None is too light
# for a white page or too dark for a black one.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#999933", "#aa4499", "#44aa99", "#cc6677", "#7766cc"),
)
GREY = "#8a8a8a"


def colour(label: int) -> str:
    """The colour of a component, or that of the outliers for −1."""
    return GREY if label < 0 else _COLOURS[label % len(_COLOURS)]


def class_colour(place: int) -> str:
    """Classes start further along the colours, so that they are not taken for the first components."""
    return colour((5, 2, 10, 3, 4, 6, 7, 8, 9, 1, 0)[place % len(_COLOURS)])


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
