"""``algset show``."""

import json
import math
from argparse import Namespace
from typing import Any

import numpy as np

from ..equations.notation import as_json
from ..files import load
from ..results import Decomposition, FittedSet
from ..results.summary import summarise
from .outputs import REPORT, check_paths, redirect_as_utf8, reporter
from .status import Status


def run(arguments: Namespace) -> Status:
    check_paths([arguments.result], [(arguments.report, REPORT)], arguments.force)
    write_report = reporter(arguments.report, arguments.force, arguments.result.name, {})
    result = load(arguments.result)
    write_report(result, None)
    print_result(result, arguments)
    return Status.DONE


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
    return _plain(
        {"columns": summary.columns, "components": components, "outliers": summary.outliers, "notes": summary.notes}
    )


def _plain(value: Any) -> Any:
    """The value in JSON's own types, which have no infinity."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
