"""The verb ``relations``: search a sample of a table, and then check what was found on every row."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..data.arguments import HIGHEST_DEGREE, generator, seconds, whole_number
from ..data.blas import one_blas_thread
from ..data.column_noise import ColumnNoise
from ..data.progress import working
from ..data.quantisation import DOUBLE_PRECISION
from ..equations.statements import primitive
from ..polynomials.arrays import Floats, Integers
from ..search.state import Budget
from .coefficients import Coefficients, coefficients_of, regime_coefficients
from .equation import GATE, with_fitted_noise
from .frames import Sample, as_frame, draw_sample, numbers_of, source_of
from .invariants import find_invariants, highest_degree
from .notes import listed, unread_columns
from .regime import COMPLETE
from .relation import Grouping, Relation
from .repairs import ColumnProfile
from .results import Relations
from .rules import Rule
from .search import find_rules

_FEW_ROWS = 12


def relations(
    table: Any, degree: int = 4, *, groups: str | None = None, random_state: Any = 0, budget: float | None = None
) -> Relations:
    """Find the polynomial relations among the columns of a table, such as ``total = price * quantity + freight``.

    Each relation has a few columns and its own precision, and may have exceptions. None follows from the others, and
    none would hold if the columns were shuffled. A sample of the rows is searched, and every row is checked.

    Parameters
    ----------
    table : data frame
        A pandas, Polars, Arrow or Dask frame with at most 200 numeric columns, which may have gaps. Text, logical and
        date columns take no part in equations, but may tell where a relation holds.
    degree : int
        The highest total degree of an equation.
    groups : str, optional
        A column that names the group of each row, such as its run of an experiment. The result then holds invariants:
        polynomials that are constant within each group.
    random_state : int or numpy.random.Generator
        The seed of the sample and of the search.
    budget : float, optional
        The seconds after which the search ends with what it has found, and with a note. Every row is still checked.

    Returns
    -------
    Relations
        A sequence of ``Relation``, which also lists the rows that break them and fills the cells that they determine.

    Examples
    --------
    >>> import algset
    >>> found = algset.relations(algset.datasets.orders())
    >>> for relation in found:
    ...     print(relation.text())
    freight = kg·freight_per_kg
    gross = 1.2 net + freight
    net = price·quantity
    net = 0.85 price·quantity
    """
    degree = whole_number("degree", degree, 1, HIGHEST_DEGREE)
    rng, allowance = generator(random_state), Budget.of(seconds("budget", budget))
    frame = as_frame(table)
    if groups is not None:
        groups = _group_column(table, frame, groups)
    with one_blas_thread(), working("Finding relations"), np.errstate(all="ignore"):
        sample = draw_sample(frame, rng, groups)
        notes = list(unread_columns(sample))
        if groups is None:
            rules, remarks = find_rules(sample, degree, rng, allowance)
            found = [relation for number, rule in enumerate(rules) for relation in _regimes(rule, number)]
        else:
            found, remarks = _invariants(frame, sample, groups, degree, allowance)
        found = [_with_tolerance(relation, sample) for relation in found]
        rows, found, complete = _checked(frame, sample, found)
    if not found and len(sample.frame) < _FEW_ROWS:
        notes.append(
            f"The table has only {len(sample.frame)} distinct rows, which is too few to tell a law from chance."
        )
    if allowance.spent:
        notes.append(
            f"The budget of {budget:g} s ended the search, so there may be further relations, or shorter ones."
        )
    profiles = {name: _profile(sample, name) for relation in found for name in relation.columns}
    return Relations(rows, (*notes, *remarks), tuple(found), complete, profiles, sample.frame)


def _group_column(table: Any, frame: Any, groups: Any) -> str:
    if not pd.api.types.is_scalar(groups):
        raise TypeError(
            f"groups must be the name of a column, not a {type(groups).__name__}. Add it to the table first."
        )
    name = groups if isinstance(groups, str) else f"x{groups}"
    if name not in frame.columns:
        raise ValueError(f"groups={groups!r} is not a column of the table, which has {listed(list(frame.columns))}.")
    return name


def _regimes(rule: Rule, number: int) -> Iterator[Relation]:
    """Yield the regimes of a rule, the commonest first. Their shares are yet to be counted."""
    coefficients = regime_coefficients(rule)
    for index in np.argsort([-len(members) for members in rule.members], kind="stable"):
        relation = _relation(rule.sample, coefficients[index], rule.regimes[index].noise, number)
        yield replace(relation, _condition=rule.condition(index))


def _relation(sample: Sample, coefficients: Coefficients, noise: ColumnNoise, rule: int) -> Relation:
    """Return a relation in its own columns, from coefficients and noise in all the numeric columns of a sample."""
    own = sorted({column for powers in coefficients.terms for column, _ in powers})
    renamed = {powers: tuple((own.index(column), power) for column, power in powers) for powers in coefficients.terms}
    terms = {renamed[powers]: value for powers, value in coefficients.terms.items()}
    slack = coefficients.slack and {renamed[powers]: value for powers, value in coefficients.slack.items()}
    names = tuple(sample.names[column] for column in own)
    return Relation(names, 0.0, 0, rule, 0.0, None, Coefficients(terms, slack), noise.take(np.array(own)))


def _invariants(
    frame: Any, sample: Sample, groups: str, degree: int, budget: Budget
) -> tuple[list[Relation], list[str]]:
    """Return the invariants of the groups of a sample, and notes on what could not be searched."""
    usable = np.flatnonzero((np.isfinite(sample.numbers).mean(axis=0) > 0.5) & (sample.spreads > 0))
    rows = sample.complete_rows(usable)
    labels = pd.factorize(sample.frame[groups].iloc[rows])[0]
    freedom = len(rows) - len(np.unique(labels))
    highest, notes = highest_degree(len(usable), freedom, degree), []
    if not highest:
        return [], [f"Too few rows share a value of {groups!r} and have all their cells, so no invariant was sought."]
    if highest < degree:
        notes.append(f"With {len(usable)} columns and these rows, invariants were sought up to degree {highest} only.")
    cells = sample.numbers[np.ix_(rows, usable)]
    invariants = list(find_invariants(cells, labels, highest, budget)) if len(usable) > 1 else []
    variables = ["level"] if len(invariants) == 1 else [f"level{number}" for number in range(len(invariants))]
    own = Sample(sample.frame, tuple(sample.names[column] for column in usable))
    found = []
    for number, (invariant, variable) in enumerate(zip(invariants, variables, strict=True)):
        while variable in frame.columns:
            variable += "_"
        coefficients = coefficients_of(invariant.estimate, own.names)
        if coefficients.slack is None:
            coefficients = Coefficients(
                dict(zip(coefficients.terms, primitive(list(coefficients.terms.values())), strict=True)), None
            )
        relation = replace(_relation(own, coefficients, own.rounding, number), _grouping=Grouping(groups, variable))
        found.append(_with_noise_and_levels(relation, frame, sample))
    return found, notes


def _with_noise_and_levels(relation: Relation, frame: Any, sample: Sample) -> Relation:
    cells = numbers_of(relation._with_level(sample.frame), relation._variables)
    cells = cells[np.isfinite(cells).all(axis=1)]
    polynomial = relation._equation.polynomial
    gaps = np.abs(polynomial(cells))
    floor = ColumnNoise(np.zeros(cells.shape[1]), np.zeros(cells.shape[1]), np.full(cells.shape[1], DOUBLE_PRECISION))
    equation = with_fitted_noise(polynomial, cells[gaps <= np.quantile(gaps, 0.8)], floor)
    for _ in range(6):
        equation = with_fitted_noise(polynomial, cells[equation.holds(cells)], floor)
    return replace(relation, _noise=equation.noise, levels=relation._levels_in(frame))


def _with_tolerance(relation: Relation, sample: Sample) -> Relation:
    """Return a relation with its typical tolerance, which is zero if it holds exactly among whole numbers."""
    cells = numbers_of(relation._with_level(sample.frame), relation._variables)
    cells = cells[relation._equation.holds(cells)]
    if relation.is_exact and not relation._noise.step.any() and not np.any(cells % 1):
        exact = replace(relation, _noise=ColumnNoise(*np.zeros((3, cells.shape[1]))))
        if exact._equation.holds(cells).all():
            return exact
    deviations = relation._equation.deviations_in(cells, relation._place(None))
    # In rows where every term is zero the equation has no noise, and often does not give the column at all.
    telling = deviations[np.isfinite(deviations) & (deviations > 1e-250)]
    return replace(relation, tolerance=float(GATE * np.median(telling)) if len(telling) else 0.0)


def _checked(frame: Any, sample: Sample, found: Sequence[Relation]) -> tuple[int, list[Relation], frozenset[int]]:
    """Count in one pass the rows that obey each relation. Return the rows, the relations, and the complete rules."""
    if not found:
        return len(frame), [], frozenset()
    for relation in found:
        frame = relation._with_level(frame)
    names = list(dict.fromkeys(name for relation in found for name in relation._variables))
    places = [np.array([names.index(name) for name in relation._variables]) for relation in found]
    counts = source_of(frame, names).fold(partial(_counts, found, places), operator.add)
    numbers = {rule: number for number, rule in enumerate(dict.fromkeys(relation.rule for relation in found))}
    checked, complete = [], set()
    for relation, (_, present, obeying, rule_present, rule_obeying) in zip(found, counts.tolist(), strict=True):
        checked.append(replace(relation, share=obeying / present, count=present, rule=numbers[relation.rule]))
        if rule_obeying >= COMPLETE * rule_present:
            complete.add(numbers[relation.rule])
    return int(counts[0, 0]), checked, frozenset(complete)


def _counts(found: Sequence[Relation], places: Sequence[Integers], block: Floats) -> Integers:
    """Return for each relation the number of rows, and how many have the cells of and obey it, and its rule."""
    distances = np.abs([relation._equation.scores(block[:, own]) for relation, own in zip(found, places, strict=True)])
    present, obeying = ~np.isnan(distances), distances <= GATE
    rules, counts = np.array([relation.rule for relation in found]), []
    for index, rule in enumerate(rules):
        whole = present[rules == rule].all(axis=0)
        some = whole & obeying[rules == rule].any(axis=0)
        counts.append([len(block), present[index].sum(), obeying[index].sum(), whole.sum(), some.sum()])
    return np.array(counts)


def _profile(sample: Sample, name: str) -> ColumnProfile:
    column = sample.names.index(name)
    cells = sample.numbers[np.isfinite(sample.numbers[:, column]), column]
    sign = 1 if np.mean(cells >= 0) > 0.99 else -1 if np.mean(cells <= 0) > 0.99 else 0
    return ColumnProfile(float(sample.rounding.step[column]), float(f"{sample.spreads[column]:.2g}"), sign)
