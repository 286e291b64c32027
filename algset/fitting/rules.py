"""The bounds on a fit, and the counts of terms and parameters that are held against them."""

from dataclasses import dataclass

from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from .prices import NO_SURCHARGE, Prices
from .spectrum import Solver, svd_spectrum

# A dense singular value decomposition of this order takes some seconds; higher degrees are not tried.
MOST_MONOMIALS = 2500
# Each term beyond this number needs two points, since a fit that large is slow, and products of sparse columns vanish
# by chance.
_MANY_TERMS = 500


@dataclass(frozen=True)
class Rules:
    """The user's bounds on a fit, in coordinates in which the cloud is of size one.

    ``floor`` is the least noise level that counts: the given noise if ``noise_is_known``, else what floating point
    can resolve. ``frame`` holds the user's terms, if there are any; every fit is then made in it. ``shapes`` are the
    only kinds allowed, if any are named. ``prices`` are the surcharges of the prior.
    """

    degree: int
    floor: float
    dimension: int | None = None
    noise_is_known: bool = False
    solver: Solver = svd_spectrum
    frame: Frame | None = None
    shapes: frozenset[str] = frozenset()
    prices: Prices = NO_SURCHARGE
    highest_dimension: int = 2**31
    most_noise: float = float("inf")
    most_parameters: float = float("inf")
    # The share of a set's points that a fit is made to.
    sampled: float = 1.0
    # The time on the monotonic clock after which no slow family is tried.
    deadline: float = float("inf")


def term_count(frame: Frame, degree: int) -> int:
    """Return how many terms an equation of this degree may combine in a frame."""
    terms = frame.terms_up_to(degree)
    return monomial_count(frame.span, degree) if terms is None else terms.shape[1]


def fewest_points(terms: int) -> int:
    """Return the least number of points on which an equation with this many terms can be tested."""
    return terms + 2 + max(terms - _MANY_TERMS, 0)


def affordable(span: int, degree: int, count: int, terms: int | None = None) -> bool:
    """Return whether a degree in ``span`` variables is small enough to fit, and ``count`` points can test it.

    On as few points as there are terms, some equation always vanishes. ``terms`` is their number, by default that of
    all monomials.
    """
    size = monomial_count(span, degree)
    return size <= MOST_MONOMIALS and count >= fewest_points(size if terms is None else terms)


def hull_parameters(frame: Frame) -> int:
    """Return the number of parameters that fix a frame's affine subspace in the whole space."""
    return (len(frame.origin) - frame.span) * (frame.span + 1)


def parameter_count(system: System) -> int:
    """Return the number of parameters of a general set.

    They are those of its hull and, for each normal direction, the functions that can displace the set. The count is
    exact for flats and complete intersections, and an upper bound where equations outnumber the codimension.
    """
    span, degrees = system.frame.span, system.degrees
    if system.frame.terms is not None:
        return sum(max(term_count(system.frame, d) - len(degrees), 1) for d in degrees[: system.rank])
    freedoms = {
        degree: monomial_count(span, degree) - sum(monomial_count(span, degree - other) for other in degrees)
        for degree in set(degrees)
    }
    return hull_parameters(system.frame) + sum(max(freedoms[degree], span + 1) for degree in degrees[: system.rank])
