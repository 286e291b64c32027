"""The files that the commands write, and the checks that come before their work."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

from ..files.atomic import FileKind, check_writable, csv_kind, replacing, signed, signed_kind
from ..files.geometry import MESH, check_mesh_path

_REPORT_MARK = "report by algset"
REPORT = signed_kind("a report", _REPORT_MARK)
TABLE = csv_kind("component,")


def check_paths(inputs: Iterable[Path | None], outputs: Iterable[tuple[Path | None, FileKind]], force: bool) -> None:
    """Raise unless every output can be written, is no input and no other output, and may replace what is there."""
    sources, targets = list(filter(None, inputs)), [(path, kind) for path, kind in outputs if path]
    for target, kind in targets:
        if any(_is_same(source, target) for source in sources):
            raise ValueError(f"{target} is an input, and would be overwritten. Choose another name for the output.")
        check_writable(target, kind, overwrite=force)
    for (first, _), (second, _) in combinations(targets, 2):
        if _is_same(first, second):
            raise ValueError(f"Two outputs would both be written to {first}.")


def shared_outputs(arguments: Namespace) -> list[tuple[Path | None, FileKind]]:
    """The files that both ``decompose`` and ``show`` may write."""
    if arguments.mesh:
        check_mesh_path(arguments.mesh)
    return [(arguments.report, REPORT), (arguments.table, TABLE), (arguments.mesh, MESH)]


def reporter(path: Path | None, force: bool, source: str, options: dict[str, Any]) -> Callable[[Any, Any], None]:
    """What writes the report of a result and its points, if one is wanted. A missing extra shows now, not then."""
    if path is None:
        return lambda result, points: None
    from ..views.report import report

    def write(result: Any, points: Any) -> None:
        page = report(result, points, source=source, options=options)
        # The first tag is the document type, which must stay first.
        marked = page.replace(">", f"><!-- {_REPORT_MARK} -->", 1)
        with replacing(path, REPORT, overwrite=force) as file:
            file.write(signed(marked.encode(), _REPORT_MARK))

    return write


def redirect_as_utf8() -> None:
    """What other programs will read is UTF-8, though Windows gives a redirected stream the local code page."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")


def _is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
