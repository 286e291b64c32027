"""``algset decompose``."""

from argparse import Namespace

import pandas as pd

from .. import datasets
from ..files.atomic import CSV
from ..files.geometry import LABELLED_POINTS, check_ply_columns, write_points
from ..files.points import reading
from ..files.storage import RESULT
from ..files.table import Table, named
from ..pipeline import decompose
from . import inputs, labelled
from .outputs import check_paths, reporter, shared_outputs
from .show import print_result, write_table
from .status import Status


def run(arguments: Namespace) -> Status:
    if arguments.save_points and not arguments.save:
        raise ValueError("--save-points has no effect without --save.")
    as_ply = arguments.labels and arguments.labels.suffix.lower() == ".ply"
    outputs = [(arguments.labels, LABELLED_POINTS if as_ply else CSV), (arguments.save, RESULT)]
    check_paths([arguments.file], outputs + shared_outputs(arguments), arguments.force)
    # A report gets passed on, so it names the file and not its folders.
    source = arguments.example or arguments.file.name
    options = inputs.flags(arguments, ("columns", *inputs.READING, *inputs.SEARCH, "budget"))
    write_report = reporter(arguments.report, arguments.force, source, options)
    if arguments.example:
        inputs.refuse(arguments, ("columns", *inputs.READING), "on an example")
        example = getattr(datasets, arguments.example.replace("-", "_"))()
        points, defaults = named(pd.DataFrame(example.points)), {"degree": example.degree}
        table = Table(points)
    else:
        with reading(arguments.file):
            table = inputs.table(arguments)
            points, defaults = table.points(arguments.columns), {}

    if as_ply:
        check_ply_columns(points.shape[1])
    else:
        labelled.check_output(arguments.labels, arguments.force, table, labelled.component_column(table))
    if arguments.mesh and points.shape[1] != 3:
        raise ValueError(f"--mesh needs points in 3 columns, and these have {points.shape[1]}.")

    defaults |= inputs.given(arguments, ["budget"])
    result = decompose(points, **defaults | inputs.search_options(arguments, list(points)))
    # Files come first, so that a reader who closes the pipe early loses none. CSV files lead, since they may still be
    # refused, and then no other file has been replaced.
    if arguments.labels and not as_ply:
        labels = pd.Series(result.labels, name=labelled.component_column(table))
        labelled.write(arguments.labels, arguments.force, table, points, labels)
    write_table(result, arguments)
    if arguments.save:
        result.save(arguments.save, points=arguments.save_points, overwrite=arguments.force)
    if as_ply:
        write_points(arguments.labels, points.to_numpy(float), result.labels, arguments.force, result.columns)
    write_report(result, points)
    if arguments.mesh:
        result.write_mesh(arguments.mesh, arguments.force)
    print_result(result, arguments)
    return Status.DONE
