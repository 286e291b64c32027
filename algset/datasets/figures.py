"""Fixed unions: a torus and a cylinder, five surfaces, and graphs of polynomials."""

from collections.abc import Sequence
from fractions import Fraction

from .catalogue import CYLINDER, HEART, graph, torus
from .dataset import Dataset, Seed, draw
from .piece import Rational

# Quarter turns, as quaternions, that lay the last axis along the first and along the second.
ALONG_X0 = (1, 0, 1, 0)
ALONG_X1 = (1, 1, 0, 0)
HALF = Fraction(1, 2)
EQUAL_WEIGHT = 1000


def torus_and_cylinder(
    count: int = 2000, *, noise: float = 0.0, outliers: float = 0.0, random_state: Seed = 0
) -> Dataset:
    """A ring torus of radii 3 and 1, and a pipe of radius 3/2 that crosses both sides of the ring.

    >>> data = torus_and_cylinder()
    >>> data
    <Dataset of 2,000 points in 3 columns: torus, cylinder>
    >>> data.degrees, data.equations[1][0].as_expr()
    (((4,), (2,)), 4*x1**2 + 4*x2**2 - 9)
    """
    pieces = [torus(3, 1), CYLINDER.moved(scale=(3 * HALF, 3 * HALF, 5), turn=ALONG_X0)]
    return draw(pieces, [EQUAL_WEIGHT] * 2, count, noise, outliers, random_state)


def five_surfaces(count: int = 5000, *, noise: float = 0.0, outliers: float = 0.0, random_state: Seed = 0) -> Dataset:
    """Two tori, two cylinders and Taubin's sextic heart, each of which crosses others, in a box of side 8."""
    pieces = [
        torus(2, 3 * HALF**2).moved(shift=(-1, 0, 0)),
        torus(2, HALF).moved(turn=ALONG_X0, shift=(1, 0, HALF)),
        CYLINDER.moved(scale=(1, 1, 3)).moved(shift=(-2, 1, 0)),
        CYLINDER.moved(scale=(HALF, HALF, 4), turn=ALONG_X1, shift=(3 * HALF, 0, 1)),
        HEART.moved(scale=2, shift=(1, 0, 0)),
    ]
    return draw(pieces, [EQUAL_WEIGHT] * 5, count, noise, outliers, random_state)


def graphs(
    count: int = 600,
    *,
    coefficients: Sequence[Sequence[Rational]] = ((-2, 0, 1), (HALF, -HALF)),
    noise: float = 0.0,
    outliers: float = 0.0,
    random_state: Seed = 0,
) -> Dataset:
    """Graphs x1 = α₁·x0 + … + αₖ·x0ᵏ over −2 ≤ x0 ≤ 2. Each is irreducible, and all meet at the origin.

    ``coefficients`` holds α₁, …, αₖ for each curve, as integers or fractions.

    >>> [equation.as_expr() for (equation,) in graphs().equations]
    [x0**3 - 2*x0 - x1, x0**2 - x0 + 2*x1]
    """
    curves = [tuple(Fraction(str(alpha)) for alpha in alphas) for alphas in coefficients]
    if not curves or len(set(curves)) < len(curves) or not all(alphas and alphas[-1] for alphas in curves):
        raise ValueError(
            "coefficients must list one or more distinct curves, each with a last coefficient other than 0."
        )
    pieces = [graph(alphas, reach=2) for alphas in curves]
    return draw(pieces, [EQUAL_WEIGHT] * len(pieces), count, noise, outliers, random_state)
