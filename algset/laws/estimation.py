"""The careful fit of one equation whose terms are known: its coefficients, its noise, and the rows that obey it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..data.column_noise import ColumnNoise
from ..fitting.neighbours import nearest
from ..fitting.noise import log_density_across, residual_pattern
from ..polynomials.arrays import Floats, Integers, Mask
from ..polynomials.sparse import SparsePolynomial
from .candidates import Candidate, sheet_entropies
from .law import Law
from .marginals import IndependentColumns
from .noise_models import noise_models
from .prices import NO_SURCHARGE, Surcharge, repetition_discount, terms_price
from .table import LogTable

# The degrees of freedom of Student's t that a law's residuals may have. The last is Gaussian for practical purposes.
_TAILS = (4.0, 8.0, 100.0)
# A residual is compared with those of this many neighbours.
_NEIGHBOURS = 6
# Noise may be isotropic unless another kind saves this many nats, and this many more for each row.
_ISOTROPY_NATS, _ISOTROPY_RATE = 6.0, 0.01


@dataclass(frozen=True, eq=False)
class Rows:
    """Finite (points, columns) rows in random order, with all that is known of them before a law is sought.

    ``background`` is what chance would give, and ``usable`` and ``surcharge`` are as in ``LogTable``.
    """

    points: Floats
    rounding: ColumnNoise
    declared: ColumnNoise | None
    background: IndependentColumns
    usable: Mask
    surcharge: Surcharge = NO_SURCHARGE

    def __len__(self) -> int:
        return len(self.points)

    def take(self, chosen: Mask) -> "Rows":
        """Return some of the rows, with the background of their own shuffled columns."""
        if chosen.all():
            return self
        points = self.points[chosen]
        return replace(self, points=points, background=IndependentColumns.of(points, self.rounding))

    @cached_property
    def table(self) -> LogTable:
        return replace(LogTable.of(self.points, self.background, self.usable), surcharge=self.surcharge)

    @cached_property
    def chance(self) -> Floats:
        """The (points, columns) log density of each cell in its own column."""
        return self.background.of_cells(self.points)

    @cached_property
    def widths(self) -> Floats:
        return self.background.cell_widths(self.points)

    @cached_property
    def spreads(self) -> Floats:
        return np.ptp(np.quantile(self.points, [0.05, 0.95], axis=0), axis=0)

    def odds(self, law: Law) -> Floats:
        """Return how many times as likely each row is under a law as by chance."""
        logs = law.log_density(self.points, self.widths[:, law.output]) - self.chance[:, law.output]
        return np.exp(np.minimum(logs, 200))


class Estimate(NamedTuple):
    """A law with each row's ``odds`` against chance, the ``share`` of rows that obey it, and its ``price`` in nats.

    It is ``isotropic`` if one level of noise for all its columns would fit about as well, as in a scan.
    """

    law: Law
    odds: Floats
    share: float
    price: float
    isotropic: bool = True

    @property
    def evidence(self) -> float:
        """The nats that the law saves over chance, after its price."""
        return float(np.log(self.share * self.odds + 1 - self.share).sum()) - self.price

    @property
    def memberships(self) -> Floats:
        """The probability that each row obeys the law, if the others are chance."""
        return _memberships(self.odds, self.share, 1.0)


def from_candidate(rows: Rows, candidate: Candidate) -> Estimate | None:
    """Fit an equation of the search in the user's units, or return None if floats cannot hold its coefficients."""
    table, exponents, output = rows.table, candidate.exponents, candidate.output
    with np.errstate(divide="ignore"):
        logs = np.log(np.abs(candidate.coefficients)) - exponents @ np.log(table.scales)
    if not np.ptp(logs) < 650:
        return None
    polynomial = SparsePolynomial(exponents, np.sign(candidate.coefficients) * np.exp(logs - logs.mean()))
    used, none = np.where(exponents.any(axis=0), 1.0, 0.0), np.zeros(table.columns)
    alone = np.arange(table.columns) == output
    if candidate.relative:
        noise = ColumnNoise(rows.rounding.step * alone, none, used * candidate.level)
    else:
        noise = ColumnNoise(rows.rounding.step * alone, alone * candidate.level * table.scales, used * 1e-14)
    start = Law(polynomial, noise, _TAILS[0], output, 0.0, np.zeros((len(exponents),) * 2))
    return refit(rows, start, candidate.share)


def refit(rows: Rows, law: Law, share: float, others: Floats | float = 1.0, rounds: int = 3) -> Estimate | None:
    """Improve a law by some rounds of EM, or return None if too few rows obey it.

    ``others`` are each row's odds against chance under the rest of the mixture. A round projects the rows onto the
    equation, takes a step of Gauss and Newton on the coefficients, and chooses the output and the noise. All slopes
    are taken at the feet of the rows, where they do not depend on the residuals.
    """
    odds = rows.odds(law)
    with np.errstate(all="ignore"):
        for _ in range(rounds):
            members = _memberships(odds, share, others)
            share = (members.sum() + 0.5) / (len(rows) + 1)
            if members.sum() < len(law.polynomial) + 2:
                return None
            local = _Tangents.of(rows.points, law)
            law, local = _with_better_coefficients(law, local, members * local.reached)
            law = _with_best_output(rows, law, local, members * local.reached)
            estimate = _with_best_noise(rows, law, local, share, others, members)
            law, odds = estimate.law, estimate.odds
    coefficients = law.polynomial.coefficients
    if not (coefficients.all() and np.isfinite(coefficients).all() and np.isfinite(law.covariance).all()):
        return None
    odds = rows.odds(law)
    share = (_memberships(odds, share, others).sum() + 0.5) / (len(rows) + 1)
    return Estimate(law, odds, share, law_price(law, len(rows)) + estimate.price, estimate.isotropic)


def law_price(law: Law, rows: int) -> float:
    """Return the nats that it takes to state a law's equation, fitted to so many rows."""
    discount = repetition_discount(law.polynomial.coefficients, law.covariance, rows)
    return terms_price(law.polynomial.exponents, law.output, rows) - discount


def _memberships(odds: Floats, share: float, others: Floats | float) -> Floats:
    return share * odds / (share * odds + (1 - share) * others + 1e-300)


class _Tangents(NamedTuple):
    """An equation made linear at the ``feet`` of the rows, with each row scaled so that its ``values`` are distances.

    ``terms`` is (points, terms) and ``gradients`` is (points, columns). Rows that have not ``reached`` the equation are
    far from it.
    """

    feet: Floats
    values: Floats
    terms: Floats
    gradients: Floats
    reached: Mask

    @classmethod
    def of(cls, points: Floats, law: Law) -> "_Tangents":
        feet, distances = law.project(points)
        terms, gradients, _ = law.polynomial.scaled_terms(feet)
        lengths = np.linalg.norm(gradients * law.noise.deviations(feet), axis=1)[:, None]
        terms, gradients = terms / lengths, gradients / lengths
        values = terms.sum(axis=1) + np.einsum("pc,pc->p", gradients, points - feet)
        reached = np.isfinite(distances + values)
        terms[~reached], gradients[~reached], values[~reached] = 0, 0, 1e30
        return cls(feet, values, terms, gradients, reached)


def _with_better_coefficients(law: Law, local: _Tangents, members: Floats) -> tuple[Law, _Tangents]:
    """Take one robust step on the relative changes of the coefficients. That of the largest term stays at 1."""
    weights = members * (law.tails + 1) / (law.tails + local.values**2)
    weighted = local.terms * np.sqrt(weights)[:, None]
    lengths = np.linalg.norm(weighted, axis=0) + 1e-300
    # A term that holds the output is preferred, since the law is then read as solved for it.
    anchor = int((lengths * np.where(law.polynomial.exponents[:, law.output], 1, 1e-3)).argmax())
    free = np.arange(len(lengths)) != anchor
    changes, covariance = np.zeros(len(lengths)), np.zeros((len(lengths),) * 2)
    if free.any():
        inverse = np.linalg.pinv(np.nan_to_num(weighted[:, free] / lengths[free])) / lengths[free, None]
        changes[free] = -inverse @ (np.sqrt(weights) * local.values)
        covariance[np.ix_(free, free)] = inverse @ inverse.T * (law.tails + 3) / (law.tails + 1)
    coefficients = law.polynomial.coefficients * (1 + changes)
    polynomial = SparsePolynomial(law.polynomial.exponents, coefficients / coefficients[anchor])
    law = replace(law, polynomial=polynomial, covariance=covariance / np.outer(1 + changes, 1 + changes))
    return law, local._replace(values=local.values + local.terms @ changes)


def normal_equations(law: Law, points: Floats) -> Floats:
    """Return the sums that one more step of a law's fit needs from some of its rows. Those of several blocks add up."""
    with np.errstate(all="ignore"):
        local = _Tangents.of(points, law)
    design = np.column_stack([local.terms, local.values])[local.reached]
    return (design.T * ((law.tails + 1) / (law.tails + design[:, -1] ** 2))) @ design


def stepped(law: Law, sums: Floats) -> Law:
    """Return the law after the step that its ``normal_equations`` ask for, with the covariance of those rows."""
    free = np.flatnonzero(law.covariance.diagonal() > 0)
    lengths = np.sqrt(sums[free, free])
    if not len(free) or not lengths.all() or not np.isfinite(sums).all():
        return law
    inverse = np.linalg.pinv(sums[np.ix_(free, free)] / np.outer(lengths, lengths)) / np.outer(lengths, lengths)
    coefficients, covariance = law.polynomial.coefficients.copy(), np.zeros_like(law.covariance)
    coefficients[free] *= 1 - inverse @ sums[free, -1]
    covariance[np.ix_(free, free)] = inverse * (law.tails + 3) / (law.tails + 1)
    return replace(law, polynomial=SparsePolynomial(law.polynomial.exponents, coefficients), covariance=covariance)


def _with_best_output(rows: Rows, law: Law, local: _Tangents, members: Floats) -> Law:
    """Choose the column about which the law says most, given the others."""
    columns = law.polynomial.columns
    outputs: Integers = columns[rows.usable[columns][:, columns].all(axis=1)]
    slopes = np.abs(local.gradients[:, outputs])
    ceilings = -np.log(rows.rounding.step[outputs])
    sharpness = np.minimum(np.log(slopes / 4 + 1e-300), ceilings) - rows.chance[:, outputs]
    feet, powers = local.feet[:, outputs].T, law.polynomial.exponents[:, outputs].T
    terms = np.broadcast_to(local.terms.T, (len(outputs), *local.terms.T.shape))
    sheets = sheet_entropies(powers, terms, feet < 0, np.abs(feet * slopes.T), members[None])
    best = int((members @ np.maximum(sharpness, -5) / members.sum() - sheets).argmax())
    return replace(law, output=int(outputs[best]), sheets=float(sheets[best]))


def _with_best_noise(
    rows: Rows, law: Law, local: _Tangents, share: float, others: Floats | float, members: Floats
) -> Estimate:
    """Fit the level of every kind of noise, and return the law with the best kind. The price is that of the noise."""
    models = noise_models(law.polynomial.columns, law.output, rows.rounding, rows.spreads, rows.declared)
    fixed, patterns = models.variances(local.feet, local.gradients)
    fixed, squares, members = fixed + 1e-300, local.values**2, members * local.reached
    freedom = members.sum() / max(members.sum() - len(law.polynomial) + 1, 1)
    ceilings = -np.log(rows.widths[:, law.output])
    slopes = np.log(np.abs(local.gradients[:, law.output]))

    def levels_for(kinds: slice | Integers, tails: float, levels: Floats, steps: int) -> Floats:
        for _ in range(steps):
            variances = fixed[kinds] + levels[:, None] * patterns[kinds]
            parts = members * levels[:, None] * patterns[kinds] / variances
            pulls = (tails + 1) * squares / (tails * variances + squares)
            levels = levels * freedom * (parts * pulls).sum(axis=1) / (parts.sum(axis=1) + 1e-300)
        return levels

    def odds_for(kinds: slice | Integers, tails: float, levels: Floats) -> Floats:
        variances = fixed[kinds] + levels[:, None] * patterns[kinds]
        logs = log_density_across(np.sqrt(squares / variances), 1.0, 1, tails) + slopes - np.log(variances) / 2
        return np.nan_to_num(np.exp(np.minimum(np.minimum(logs, ceilings) - rows.chance[:, law.output], 200)))

    def likelihoods(odds: Floats) -> Floats:
        return np.log(share * odds * np.exp(-law.sheets) + (1 - share) * others + 1e-300).sum(axis=-1)

    inside = members >= members.max() / 2
    levels = np.nan_to_num(np.median(squares[inside] / patterns[:, inside], axis=1) / 0.45, posinf=0)
    levels = levels_for(slice(None), law.tails, levels, 3)
    scores = likelihoods(odds_for(slice(None), law.tails, levels))
    kind = np.nanargmax(scores - models.prices, keepdims=True)
    options = [(tails, levels_for(kind, tails, levels[kind], 3)) for tails in _TAILS]
    odds = np.vstack([odds_for(kind, *option) for option in options])
    best = int((likelihoods(odds) + np.log(_TAILS)).argmax())
    tails, level = options[best]
    law = replace(law, noise=models.noise(kind[0], float(np.sqrt(level[0]))), tails=tails)
    isotropic = bool(scores[0] > scores[kind[0]] - _ISOTROPY_NATS - _ISOTROPY_RATE * members.sum())
    if rows.declared is not None:
        isotropic = not rows.declared.relative.any()
    return Estimate(law, odds[best] * np.exp(-law.sheets), share, float(models.prices[kind[0]]), isotropic)


def constant(rows: Rows, column: int, value: float) -> Law:
    """Return the law that a column has a value exactly."""
    count = rows.points.shape[1]
    unit, length = np.eye(count, dtype=np.intp)[column], 2 if value else 1
    polynomial = SparsePolynomial(np.array([unit, 0 * unit])[:length], np.array([1.0, -value])[:length])
    deviation = 1e-15 * max(abs(value), rows.background.marginals[column].scale)
    noise = ColumnNoise(np.zeros(count), unit * deviation, np.zeros(count))
    return Law(polynomial, noise, _TAILS[-1], column, 0.0, np.zeros((length, length)))


def has_misfit(law: Law, points: Floats) -> bool:
    """Test whether rows that are neighbours along a law share their residuals, which noise would not make them do."""
    points = points[np.unique(points[:, law.polynomial.columns], axis=0, return_index=True)[1]]
    if len(law.polynomial.columns) < 2 or len(points) < 4 * _NEIGHBOURS or law.is_exact:
        return False
    feet, distances = law.project(points)
    sides = np.sign(law.polynomial.scaled_terms(points)[0].sum(axis=1))
    ranks = feet[:, law.polynomial.columns].argsort(axis=0).argsort(axis=0).astype(float)
    neighbours = nearest(ranks, ranks, _NEIGHBOURS, np.arange(len(ranks))).indices
    residuals = (sides * np.minimum(distances, 5))[:, None]
    return not residual_pattern(residuals, np.zeros_like(residuals), 1, neighbours).white
