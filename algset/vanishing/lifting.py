"""From equations modulo a prime to equations over Q, for those that hold by more than chance."""

import numpy as np
from flint import fmpq_mat, nmod_mpoly_ctx

from ..equations.integer_rows import monomial_integers
from ..exact.arithmetic import Polynomial, primitive, ring
from ..exact.budget import checkpoint
from ..polynomials.arrays import Integers, Mask
from .modular import FEW_STATES, PRIME, SURPLUS, Echelon, monomial_values, residues, zeros


def beyond_chance(equations: Integers, exponents: Integers, rows: Integers) -> Mask:
    """Whether each of the (equations, monomials) polynomials holds at more places than it has coefficients to choose.

    ``rows`` are residues. Rows that agree in all the columns of an equation are one place, however many they are.
    """
    verdicts = []
    for equation in equations:
        terms = exponents[equation != 0]
        places = len(np.unique(rows[:, np.append(terms.any(axis=0), True)], axis=0))
        verdicts.append(places <= FEW_STATES or places >= len(terms) - 1 + SURPLUS)
    return np.array(verdicts, bool)


def zeros_of_factors(equation: Integers, exponents: Integers, rows: Integers) -> list[Mask]:
    """The rows of residues on each factor of an equation.

    It is factored modulo the prime, since over Q the equation of a union can have very long coefficients.
    """
    checkpoint(len(exponents))
    context = nmod_mpoly_ctx.get(("x", exponents.shape[1]), modulus=PRIME)
    _, factors = context.from_dict(dict(zip(map(tuple, exponents.tolist()), equation.tolist(), strict=True))).factor()
    return [zeros(np.array([list(map(int, f.coeffs()))]), np.array(f.monoms(), np.intp), rows) for f, _ in factors]


def lifted(equations: Integers, exponents: Integers, rows: np.ndarray) -> list[Polynomial]:
    """The polynomials over Q that have the terms of some modular equations in echelon form, and vanish on exact rows.

    Only the terms in use are solved for, on as many rows as determine them, so the caller checks the other rows.
    """
    leads = exponents[[np.flatnonzero(equation)[-1] for equation in equations]]
    tails = exponents[(equations != 0).any(axis=0) & ~(exponents[:, None] == leads).all(axis=2).any(axis=1)]
    coefficients: list[list] = [[] for _ in leads]
    if len(tails):
        chosen = Echelon.of(monomial_values(tails, residues(rows))).pivots
        values = monomial_integers(np.vstack([tails, leads]), rows[chosen].astype(object))
        checkpoint(values.size // 50)
        left, right = (fmpq_mat(part.tolist()) for part in np.hsplit(values, [len(tails)]))
        coefficients = left.solve(-right).transpose().tolist()
    context, monomials = ring(exponents.shape[1]), list(map(tuple, tails.tolist()))
    return [
        primitive(context.from_dict({tuple(lead): 1, **dict(zip(monomials, tail, strict=True))}))
        for lead, tail in zip(leads.tolist(), coefficients, strict=True)
    ]
