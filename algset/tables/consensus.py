"""Coefficients for given terms that fit many rows, although other rows follow other coefficients or none.

This is RANSAC with an a contrario score (Moisan and Stival 2004), which chooses the tolerance too: the score is the
improbability that so many rows would come so close by chance.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from ..polynomials.arrays import Floats, Integers, Mask

_HYPOTHESES, _TOLERANCES, _POLISHES = 96, 20, 3


class Consensus(NamedTuple):
    """The ``coefficients``, of which the first is 1, their ``inliers``, and their ``evidence`` in nats.

    An inlier's residual is at most ``level``: in units of the output or, if ``is_relative``, as a share of it.
    """

    coefficients: Floats
    inliers: Mask
    level: float
    is_relative: bool
    evidence: float


@dataclass(frozen=True, eq=False)
class Design:
    """The (rows, terms) ``terms`` of an equation, divided so that its residuals are in the units of one output column.

    ``outputs`` are that column's cells, and ``widths`` the intervals to which they are rounded. By chance, a cell comes
    within t of a value with the probability ``ties + 2 t densities``.
    """

    terms: Floats
    outputs: Floats
    widths: Floats
    ties: Floats
    densities: Floats

    @classmethod
    def of(cls, terms: Floats, outputs: Floats, widths: Floats) -> "Design":
        """Estimate chance from the distribution of the outputs themselves."""
        values, places, counts = np.unique(outputs, return_inverse=True, return_counts=True)
        reach = max(len(values) // 20, 1)
        low, high = np.maximum(places - reach, 0), np.minimum(places + reach, len(values) - 1)
        densities = (high - low) / len(values) / np.maximum(values[high] - values[low], widths)
        return cls(terms, outputs, widths, (counts[places] - 1) / len(outputs), densities)

    def __len__(self) -> int:
        return len(self.outputs)

    def take(self, rows: Integers) -> "Design":
        return Design(*(field[rows] for field in vars(self).values()))

    def tolerances(self, level: Floats | float, is_relative: bool) -> Floats:
        """Return the largest residual that each row may have, which is never less than its rounding."""
        return np.maximum(level * (np.abs(self.outputs) if is_relative else 1), 0.6 * self.widths)

    def within(self, tolerances: Floats) -> "Design":
        """Return the design in which chance already puts each output within its tolerance of the equation."""
        return replace(self, densities=np.maximum(self.densities, 1 / tolerances))


def best_consensus(
    design: Design, rng: np.random.Generator, known: Floats | None = None, widest: float = np.inf
) -> Consensus:
    """Return the coefficients with the most evidence, for residuals that are either absolute or relative.

    The ``known`` coefficients of another regime add hypotheses that differ from them in one place. The typical
    tolerance is at most ``widest``.
    """
    hypotheses = _hypotheses(design.terms, rng, known)
    found = []
    for is_relative in (False, True):
        ladder = _Ladder.of(design, is_relative, widest)
        best = ladder.best(hypotheses)
        for _ in range(_POLISHES):
            weights = best.inliers / design.tolerances(best.level, is_relative)
            polished = ladder.best(least_squares(design.terms * weights[:, None])[None])
            if polished.evidence <= best.evidence:
                break
            best = polished
        found.append(best)
    return max(found, key=lambda each: each.evidence)


def least_squares(terms: Floats) -> Floats:
    """Return the coefficients, the first of them 1, that make the sums of some (..., rows, terms) terms least."""
    terms = np.nan_to_num(terms, posinf=0, neginf=0)
    sizes = np.abs(terms).max(axis=-2, keepdims=True)
    sizes[sizes == 0] = 1
    scaled = terms / sizes
    others = -(np.linalg.pinv(scaled[..., 1:], rcond=1e-13) @ scaled[..., :1])[..., 0]
    return np.concatenate([np.ones((*others.shape[:-1], 1)), others], axis=-1) * (sizes[..., :1] / sizes)[..., 0, :]


def triangle_of(matrices: np.ndarray) -> Floats:
    """Return the factor R of the QR decomposition of one matrix, or of each of a stack."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def _hypotheses(terms: Floats, rng: np.random.Generator, known: Floats | None) -> Floats:
    """Return (hypotheses, terms) coefficients: those of least squares, and those that fit a few rows exactly.

    Half of the draws are of rows with similar residuals, which tend to be of one regime.
    """
    count, free = len(terms), terms.shape[1] - 1
    overall = least_squares(terms)
    draws = rng.integers(count, size=(_HYPOTHESES, free))
    window = min(max(count // 8, 3 * free), count)
    nearby = rng.integers(count - window + 1, size=(_HYPOTHESES // 2, 1)) + draws[::2] % window
    draws[::2] = np.argsort(terms @ overall)[nearby]
    hypotheses = [overall[None], least_squares(terms[draws])]
    if known is not None:
        rows, places = terms[rng.integers(count, size=_HYPOTHESES)], 1 + np.arange(_HYPOTHESES) % free
        changed = np.tile(known, (_HYPOTHESES, 1))
        changed[np.arange(_HYPOTHESES), places] -= rows @ known / rows[np.arange(_HYPOTHESES), places]
        hypotheses.append(changed[np.isfinite(changed).all(axis=1)])
    return np.vstack(hypotheses)


@dataclass(frozen=True, eq=False)
class _Ladder:
    """The (levels, rows) ``tolerances``, from the rounding up to the spread, and the ``surprises`` of meeting each."""

    terms: Floats
    levels: Floats
    is_relative: bool
    tolerances: Floats
    surprises: Floats

    @classmethod
    def of(cls, design: Design, is_relative: bool, widest: float) -> "_Ladder":
        scales = np.maximum(np.abs(design.outputs), design.widths) if is_relative else 1
        finest = np.median(design.widths / scales) / 2
        coarsest = max(np.median(np.fmin(0.25 / design.densities, widest) / scales), finest)
        levels = np.geomspace(finest, coarsest, int(np.clip(np.log2(coarsest / finest) + 1, 1, _TOLERANCES)))
        tolerances = design.tolerances(levels[:, None], is_relative)
        chances = np.minimum(np.maximum(design.ties, 2 * tolerances * design.densities), 1)
        return cls(design.terms, levels, is_relative, tolerances, -np.log(chances))

    def best(self, hypotheses: Floats) -> Consensus:
        rows, free = len(self.terms), self.terms.shape[1] - 1
        inside = np.abs(hypotheses @ self.terms.T) <= self.tolerances[:, None]
        weights = np.stack([self.surprises, np.ones_like(self.surprises)], axis=2).astype(np.float32)
        surprises, counts = (inside.astype(np.float32) @ weights).astype(float).transpose(2, 0, 1)
        counts = np.maximum(counts, free)
        # As many rows as there are free coefficients fit by construction. The choice of the inliers has its price too.
        choices = gammaln(rows + 1) - gammaln(rows - counts + 1) - gammaln(counts - free + 1) - gammaln(free + 1)
        evidence = surprises * (1 - free / counts) - choices
        level, index = np.unravel_index(evidence.argmax(), evidence.shape)
        return Consensus(
            hypotheses[index], inside[level, index], float(self.levels[level]), self.is_relative, float(evidence.max())
        )
