"""A zero set in other units of its columns."""

from dataclasses import replace

import numpy as np
from scipy.linalg import qr, solve_triangular

from .arrays import Floats
from .system import Frame, System


def rescaled(system: System, factors: Floats) -> System:
    """The set of the points times one factor for each column.

    With sorted rows and pivoted columns, a QR decomposition keeps the digits of each row (Cox and Higham 1998), so
    the factors may differ by any amount.
    """
    frame, order = system.frame, np.argsort(-factors)
    if not frame.span:
        return replace(system, frame=replace(frame, origin=frame.origin * factors))
    stretched = factors[:, None] * frame.axes * frame.scales
    axes, triangle, pivots = qr(stretched[order], mode="economic", pivoting=True)
    scales = np.abs(triangle.diagonal())
    forms = np.zeros((frame.span, frame.span + 1))
    forms[pivots, 1:] = solve_triangular(triangle / scales[:, None], np.eye(frame.span))
    coefficients = system.monomials.substitution(forms) @ system.coefficients
    moved = Frame(frame.origin * factors, axes[np.argsort(order)], scales)
    return System(moved, coefficients, system.degrees, system.rank)
