"""``algset show``."""

import dataclasses
import json
from argparse import Namespace

from ..decomposition import Decomposition, FittedSet
from ..decomposition.summary import summarise
from ..files import load
from .outputs import check_paths, reporter
from .status import Status


def run(arguments: Namespace) -> Status:
    check_paths([arguments.result], [arguments.report])
    write_report = reporter(arguments.report)
    result = load(arguments.result)
    write_report(result, None)
    print(printed(result, arguments))
    return Status.DONE


def printed(result: Decomposition | FittedSet, arguments: Namespace) -> str:
    """The result in the form that the options ask for."""
    if arguments.json:
        return json.dumps(dataclasses.asdict(summarise(result)), indent=2, allow_nan=False)
    return result.export(arguments.export).rstrip("\n") if arguments.export else repr(result)
