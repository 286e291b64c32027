"""``algset show``."""

import json
import math
from argparse import Namespace
from typing import Any

import numpy as np

from ..equations.notation import as_json
from ..files import load
from ..files.atomic import replacing
from ..files.typed import as_text
from ..results import Decomposition, FittedSet
from ..results.frame import to_frame
from ..results.summary import summarise
from . import inputs
from .outputs import TABLE, check_paths, redirect_as_utf8, reporter, shared_outputs
from .status import Status


def run(arguments: Namespace) -> Status:
    check_paths([arguments.result], shared_outputs(arguments), arguments.force)
    write_report = reporter(arguments.report, arguments.force, arguments.result.name, {})
    result = load(arguments.result)
    if not isinstance(result, Decomposition | FittedSet):
        from .relations import print_relations

        inputs.refuse(arguments, ("table", "mesh", "report"), "on relations")
        print_relations(result, arguments)
        return Status.DONE
    write_table(result, arguments)
    write_report(result, None)
    if arguments.mesh:
        result.write_mesh(arguments.mesh, arguments.force)
    print_result(result, arguments)
    return Status.DONE


def write_table(result: Decomposition | FittedSet, arguments: Namespace) -> None:
    """Write the table of components, if the options ask for it."""
    if arguments.table:
        frame = to_frame(result if isinstance(result, Decomposition) else [result], result.columns)
        frame = frame.assign(**{name: frame[name].map(as_text, na_action="ignore") for name in ("kind", "notes")})
        with replacing(arguments.table, TABLE, overwrite=arguments.force) as file:
            file.write(frame.to_csv(lineterminator="\n").encode())


def print_result(result: Decomposition | FittedSet, arguments: Namespace) -> None:
    """Print the result in the form that the options ask for."""
    if arguments.json:
        print(json.dumps(_document(result), indent=2))
    elif arguments.export:
        redirect_as_utf8()
        print(result.export(arguments.export).rstrip("\n"))
    else:
        print(repr(result))


def _document(result: Decomposition | FittedSet) -> dict[str, Any]:
    """The table's content, with each shape's measurements as numbers."""
    summary = summarise(result)
    components = []
    for row, fitted in zip(summary.rows, result if isinstance(result, Decomposition) else [result], strict=True):
        fields = {name: value for name, value in vars(row).items() if name != "measures"}
        fields["equations"] = [as_json(formula, summary.columns) for formula in row.equations]
        fields["exact"] = row.exact and [as_json(formula, summary.columns) for formula in row.exact]
        shape = fitted.shape and {name: value for name, value in vars(fitted.shape).items() if value is not None}
        components.append(fields | {"shape": shape})
    prior = result.prior if isinstance(result, Decomposition) else None
    whole = {"columns": summary.columns, "prior": prior, "components": components}
    return _plain(whole | {"outliers": summary.outliers, "notes": summary.notes})


def _plain(value: Any) -> Any:
    """The value in JSON's own types, which have no infinity."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
