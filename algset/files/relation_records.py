"""The schema of saved relations. The format is described in docs/reference/stored-format.md."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ..equations.terms import Powers
from ..tables import Relation, Relations
from ..tables.coefficients import Coefficients
from ..tables.conditions import COMPARISONS, Clause, Condition, Value
from ..tables.relation import Grouping
from ..tables.repairs import ColumnProfile
from .archive import Fields, Record, write_archive
from .atomic import replacing
from .equation_records import HIGHEST_POWER
from .sparse_records import read_column_noise, write_column_noise
from .storage import RESULT, VERSION


def save_relations(found: Relations, path: str | PathLike[str], overwrite: bool) -> None:
    """Write relations to exactly ``path``, which is replaced whole or not at all."""
    result = {
        "rows": found.rows,
        "notes": found.notes,
        "relations": [_write_relation(relation) for relation in found],
        "complete": sorted(found._complete),
        "profiles": {name: profile._asdict() for name, profile in found._profiles.items()},
    }
    with replacing(Path(path), RESULT, overwrite=overwrite) as file:
        write_archive(file, {"version": VERSION, "kind": "relations", "result": result})


def read_relations(record: Record) -> Relations:
    """Return the relations that ``save_relations`` recorded."""
    found = tuple(_read_relation(item) for item in record["relations"].items())
    profiles = {name: _read_profile(record["profiles"][name]) for relation in found for name in relation.columns}
    complete = frozenset(item.whole() for item in record["complete"].items())
    return Relations(record["rows"].whole(), record["notes"].texts(), found, complete, profiles)


def _write_relation(relation: Relation) -> Fields:
    (terms, slack), condition = relation._coefficients, relation._condition
    return {
        **{name: getattr(relation, name) for name in ("columns", "share", "count", "rule", "tolerance")},
        "terms": [
            [[dict(powers).get(c, 0) for c in range(len(relation.columns))], str(value)]
            for powers, value in terms.items()
        ],
        "slack": slack and [slack[powers] for powers in terms],
        "noise": write_column_noise(relation._noise),
        "condition": condition and {"column": condition.column, "clauses": condition.clauses},
        "groups": relation._grouping and relation._grouping._asdict() | _write_levels(relation.levels),
    }


def _read_relation(record: Record) -> Relation:
    columns = record["columns"].texts()
    pairs = [item.items(2) for item in record["terms"].items()]
    terms = {_read_powers(exponents, len(columns)): value.fraction() for exponents, value in pairs}
    used = {column for powers in terms for column, _ in powers}
    record["terms"].require(
        used and len(used) == len(set(columns)) == len(columns) and all(terms.values()),
        "nonzero, and in all its columns",
    )
    slack = None
    if record["slack"].value is not None:
        slack = dict(zip(terms, (item.real(0) for item in record["slack"].items(len(terms))), strict=True))
    groups, grouping, levels = record["groups"], None, None
    if groups.value is not None:
        grouping = Grouping(groups["column"].text(), groups["variable"].text())
        levels = _read_levels(groups, grouping)
    return Relation(
        columns=columns,
        share=record["share"].real(0),
        count=record["count"].whole(),
        rule=record["rule"].whole(),
        tolerance=record["tolerance"].real(0),
        levels=levels,
        _coefficients=Coefficients(terms, slack),
        _noise=read_column_noise(record["noise"], len(columns) + (1 if grouping else 0)),
        _condition=None if record["condition"].value is None else _read_condition(record["condition"]),
        _grouping=grouping,
    )


def _read_powers(record: Record, columns: int) -> Powers:
    powers = (item.whole(0, HIGHEST_POWER) for item in record.items(columns))
    return tuple((column, power) for column, power in enumerate(powers) if power)


def _read_condition(record: Record) -> Condition:
    clauses = []
    for comparison, value in (item.items(2) for item in record["clauses"].items()):
        comparison.require(comparison.text() in COMPARISONS, "a comparison")
        values = [_read_value(item) for item in value.items()] if comparison.value == "in" else _read_value(value)
        clauses.append(Clause(comparison.text(), values))
    return Condition(record["column"].text(), tuple(clauses))


def _read_value(record: Record) -> Any:
    record.require(isinstance(record.value, Value), "text, a number, true or false")
    return record.value


def _write_levels(levels: Any) -> Fields:
    """Names of groups that JSON has no type for, such as dates, are written as text."""
    names = [name if isinstance(name, Value) else str(name) for name in levels.index.tolist()]
    return {"names": names, "levels": levels.to_numpy(float)}


def _read_levels(record: Record, grouping: Grouping) -> pd.Series:
    names = pd.Index([_read_value(item) for item in record["names"].items()], name=grouping.column)
    return pd.Series(record["levels"].floats(len(names)), names, name=grouping.variable)


def _read_profile(record: Record) -> ColumnProfile:
    return ColumnProfile(record["step"].real(0), record["spread"].real(0), record["sign"].whole(-1, 1))
