"""Rational equations at the user's rows, and in a floating-point frame."""

from collections.abc import Sequence
from operator import mul

import numpy as np

from ..exact.arithmetic import Polynomial, ring
from ..polynomials.arrays import Floats, Mask
from ..polynomials.monomials import monomials
from ..polynomials.system import Frame, System
from .echelon import as_fmpq
from .integer_rows import common_zeros, homogeneous


def satisfied(generators: Sequence[Polynomial], rows: np.ndarray) -> Mask:
    """Whether each finite row of integers or fractions is a zero of all the generators."""
    exact = homogeneous(rows)
    assert exact is not None
    return common_zeros(generators, exact[0])


def dense_system(curved: Sequence[Polynomial], dimension: int, frame: Frame, origin: Floats, axes: Floats) -> System:
    """A set in a frame of its affine hull, whose coordinates u stand for the point ``origin + axes @ u``.

    ``curved`` are its generators above degree one, by ascending degree. They are moved to the frame exactly.
    """
    if not curved:
        return System.flat(frame)
    context, degrees = ring(frame.span), tuple(int(f.total_degree()) for f in curved)
    columns = [
        sum(map(mul, map(as_fmpq, slopes), context.gens()), context.constant(as_fmpq(start)))
        for start, slopes in zip(origin, axes, strict=True)
    ]
    exponents = list(map(tuple, monomials(frame.span, degrees[-1]).exponents.tolist()))
    moved = [f.compose(*columns) for f in curved]
    moved = [f / max(map(abs, f.coeffs())) for f in moved]
    coefficients = np.array([[float(f[powers]) for f in moved] for powers in exponents])
    for degree in set(degrees):
        own = np.array(degrees) == degree
        coefficients[:, own] = np.linalg.qr(coefficients[:, own])[0]
    return System(frame, coefficients, degrees, frame.span - dimension)
