"""``algset relations``."""

import json
from argparse import Namespace
from typing import Any

import pandas as pd

from ..equations.notation import as_json
from ..files import load
from ..files.atomic import CSV, replacing
from ..files.storage import RESULT
from ..files.typed import as_text
from ..tables import Relation, Relations, relations
from . import inputs
from .outputs import check_paths, redirect_as_utf8
from .status import Status


def run(arguments: Namespace) -> Status:
    """Find the relations of a file's table, or check the table against saved ones, and write what was asked for."""
    outputs = [(arguments.violations, CSV), (arguments.save, RESULT)]
    check_paths([arguments.file, arguments.result], outputs, arguments.force)
    options = ("degree", "groups", "random_state", "budget")
    if arguments.result:
        inputs.refuse(arguments, options, "with --result")
        found = _saved(arguments)
    frame = inputs.frame(arguments)
    if not arguments.result:
        found = relations(frame, **inputs.given(arguments, options))
    broken = found.violations(frame)
    # Files come first, so that a reader who closes the pipe early loses none.
    if arguments.save:
        found.save(arguments.save, overwrite=arguments.force)
    if arguments.violations:
        texts = {name: broken[name].map(as_text) for name in ("equation", "column")}
        table = broken.assign(**texts).rename_axis(frame.index.name or "row")
        with replacing(arguments.violations, CSV, overwrite=arguments.force) as file:
            file.write(table.to_csv(lineterminator="\n", float_format="%.12g").encode())
    print_relations(found, arguments, broken)
    return Status.DONE


def _saved(arguments: Namespace) -> Relations:
    found = load(arguments.result)
    if not isinstance(found, Relations):
        raise ValueError(f"{arguments.result} holds components, not relations. Use it with 'algset classify'.")
    return found


def print_relations(found: Relations, arguments: Namespace, broken: pd.DataFrame | None = None) -> None:
    """Print relations in the form that the options ask for, with the number of rows that are ``broken``, if known."""
    count = None if broken is None else broken.index.nunique()
    if arguments.json:
        document = {"rows": found.rows, "relations": list(map(_document, found)), "violations": count}
        print(json.dumps(document | {"notes": found.notes}, indent=2, default=str))
    elif arguments.export:
        redirect_as_utf8()
        print(found.export(arguments.export).rstrip("\n"))
    else:
        print(repr(found))
        if count:
            print(f"{count:,} {'row breaks' if count == 1 else 'rows break'} a rule.")


def _document(relation: Relation) -> dict[str, Any]:
    fields = {
        name: getattr(relation, name) for name in ("columns", "share", "count", "rule", "where", "column", "tolerance")
    }
    levels = None if relation.levels is None else {str(name): value for name, value in relation.levels.items()}
    equation = as_json(relation._formula, relation.columns) | {"text": relation.text()}
    return {"equation": equation, "exact": relation.is_exact, **fields, "levels": levels}
