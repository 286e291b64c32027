"""What a fit may be, and what it costs to describe."""

from dataclasses import dataclass
from math import log

from ..polynomials.arrays import Floats
from ..polynomials.monomials import monomial_count
from ..polynomials.system import Frame, System
from .spectrum import Solver, principal_frame, svd_spectrum

# A dense singular value decomposition of this order takes some seconds; higher degrees are not tried.
MOST_MONOMIALS = 2500


@dataclass(frozen=True)
class Rules:
    """The user's bounds on a fit.

    ``floor`` is the least noise level that counts: the given noise if ``noise_is_known``, else what floating point
    can resolve. ``frame`` holds the user's terms, if there are any; every fit is then made in it. In a ``rough``
    cloud no residuals are taken for mere noise, however they look.
    """

    degree: int
    floor: float
    dimension: int | None = None
    noise_is_known: bool = False
    solver: Solver = svd_spectrum
    frame: Frame | None = None
    rough: bool = False

    def frame_for(self, points: Floats, weights: Floats) -> Frame:
        """The frame in which to fit some weighted points."""
        return self.frame or principal_frame(points, weights / weights.sum())


def term_count(frame: Frame, degree: int) -> int:
    """How many polynomials an equation of this degree may combine."""
    terms = frame.terms_up_to(degree)
    return monomial_count(frame.span, degree) if terms is None else terms.shape[1]


def parameter_count(system: System) -> int:
    """The freedom of a set: its frame, and for each normal direction the functions that can displace it.

    That is exact for flats and complete intersections, and an upper bound where equations outnumber the codimension.
    """
    span, degrees = system.frame.span, system.degrees
    if system.frame.terms is not None:
        return sum(max(term_count(system.frame, d) - len(degrees), 1) for d in degrees[: system.rank])
    freedoms = [
        monomial_count(span, degree) - sum(monomial_count(span, degree - other) for other in degrees)
        for degree in degrees[: system.rank]
    ]
    return (len(system.frame.origin) - span) * (span + 1) + sum(max(freedom, span + 1) for freedom in freedoms)


def description_cost(system: System, noise: float, count: float) -> float:
    """The nats that the parameters cost: each is written as precisely as the noise, or the count, makes useful."""
    return parameter_count(system) * max(log(system.frame.scales[0] / noise), log(max(count, 2)) / 2)
