"""What a fit may be."""

from dataclasses import dataclass

from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from .prices import NO_SURCHARGE, Prices
from .spectrum import Solver, svd_spectrum

# A dense singular value decomposition of this order takes some seconds; higher degrees are not tried.
MOST_MONOMIALS = 2500
# Each term beyond so many needs two points: a fit that large is slow, and products of sparse columns vanish by chance.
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
    """How many polynomials an equation of this degree may combine."""
    terms = frame.terms_up_to(degree)
    return monomial_count(frame.span, degree) if terms is None else terms.shape[1]


def fewest_points(terms: int) -> int:
    return terms + 2 + max(terms - _MANY_TERMS, 0)


def affordable(span: int, degree: int, count: int, terms: int | None = None) -> bool:
    """Whether there are enough points for this degree: with as few as there are monomials, anything vanishes."""
    size = monomial_count(span, degree)
    return size <= MOST_MONOMIALS and count >= fewest_points(size if terms is None else terms)


def hull_parameters(frame: Frame) -> int:
    """The freedom of an affine subspace."""
    return (len(frame.origin) - frame.span) * (frame.span + 1)


def parameter_count(system: System) -> int:
    """The freedom of a general set: its frame, and for each normal direction the functions that can displace it.

    That is exact for flats and complete intersections, and an upper bound where equations outnumber the codimension.
    """
    span, degrees = system.frame.span, system.degrees
    if system.frame.terms is not None:
        return sum(max(term_count(system.frame, d) - len(degrees), 1) for d in degrees[: system.rank])
    freedoms = {
        degree: monomial_count(span, degree) - sum(monomial_count(span, degree - other) for other in degrees)
        for degree in set(degrees)
    }
    return hull_parameters(system.frame) + sum(max(freedoms[degree], span + 1) for degree in degrees[: system.rank])
