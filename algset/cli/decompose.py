"""``algset decompose``."""

from argparse import Namespace

import pandas as pd

from .. import datasets
from ..files.points import reading
from ..files.table import named
from ..pipeline import decompose
from . import inputs
from .outputs import check_paths, reporter, write_labels
from .show import printed
from .status import Status


def run(arguments: Namespace) -> Status:
    check_paths([arguments.file], [arguments.labels, arguments.save, arguments.report])
    write_report = reporter(arguments.report)
    if arguments.example:
        inputs.refuse(arguments, ("columns", *inputs.READING), "on an example")
        example = getattr(datasets, arguments.example.replace("-", "_"))()
        points, defaults = named(pd.DataFrame(example.points)), {"degree": example.degree}
    else:
        with reading(arguments.file):
            points, defaults = inputs.table(arguments).points(arguments.columns), {}

    result = decompose(points, **defaults | inputs.search_options(arguments, list(points)))
    # Files come first, so that a reader who closes the pipe early loses none.
    if arguments.save:
        result.save(arguments.save)
    if arguments.labels:
        write_labels(arguments.labels, points, "component", result.labels)
    write_report(result, points)
    print(printed(result, arguments))
    return Status.DONE
