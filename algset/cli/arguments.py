"""The grammar of the command line, and its help."""

import csv
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from .. import __version__

EXAMPLES = ("torus-and-cylinder", "five-surfaces", "flange", "graphs", "random-union")
FILE_HELP = "points as text, xlsx, NPY, NPZ, MAT, HDF5, Parquet, PLY, PCD, LAS, OBJ, STL or OFF; - is standard input"
FORCE_HELP = "let an output replace any file but an input, even one that you have edited"
STATUSES = """\
exit status:
  0 done, 1 bad input, 2 a wrong command line, 130 interrupted;
  'algset irreducible' also gives 3 reducible, 4 empty, 5 undecided; 'algset solve' gives 4 and 5"""


def parser() -> ArgumentParser:
    """The parser of ``algset`` and all its commands."""
    top = ArgumentParser(
        prog="algset",
        description="Find the irreducible algebraic sets that a point cloud lies on.",
        epilog=f"start with:\n  algset decompose --example torus-and-cylinder\n\n{STATUSES}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"algset {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND", title="commands")
    for define in (_decompose, _relations, _show, _classify, _irreducible, _solve):
        define(commands)
    return top


def _command(commands: Any, name: str, purpose: str, *examples: str) -> ArgumentParser:
    return commands.add_parser(
        name,
        help=purpose,
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog="\n  ".join(["examples:", *(f"algset {name} {example}" for example in examples)]) + f"\n\n{STATUSES}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _decompose(commands: Any) -> None:
    command = _command(
        commands,
        "decompose",
        "find the components of a point cloud, and print their equations",
        "--example torus-and-cylinder",
        "scan.ply --degree 2 --labels labels.csv --report scan.html",
        "part.ply --shapes plane,cylinder,cone --table faces.csv --mesh faces.ply",
        "events.csv --columns E,px,py,pz --degree 2 --json",
    )
    source = command.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help=FILE_HELP)
    source.add_argument("--example", choices=EXAMPLES, metavar="NAME", help=f"a built-in sample: {', '.join(EXAMPLES)}")
    search = _search_options(command)
    search.add_argument("--budget", type=float, metavar="SECONDS", help="stop then, with the best answer so far")
    _reading_options(command)
    outputs = _output_options(command)
    outputs.add_argument("--labels", type=Path, metavar="FILE", help="write each row and its component, as CSV or .ply")
    outputs.add_argument("--save", type=Path, metavar="RESULT", help="save the result for 'show' and 'classify'")
    outputs.add_argument("--save-points", action="store_true", help="keep a sample of the rows in it, and all labels")


def _relations(commands: Any) -> None:
    command = _command(
        commands,
        "relations",
        "find the equations among the columns of a table, and the rows that break them",
        "orders.csv --violations wrong.csv --save orders.algset",
        "new.csv --result orders.algset --violations wrong.csv",
        "runs.csv --groups run --json",
    )
    command.add_argument(
        "file", type=Path, metavar="FILE", help="a table as text, xlsx or Parquet; - is standard input"
    )
    command.add_argument(
        "--result", type=Path, help="check the rows against a file written by --save, and do not search"
    )
    search = command.add_argument_group("the search")
    search.add_argument("-d", "--degree", type=int, metavar="N", help="the highest degree of an equation (default: 4)")
    search.add_argument("--groups", metavar="NAME", help="find what is constant among rows that share this column")
    search.add_argument("--seed", type=int, dest="random_state", metavar="N", help="the random seed (default: 0)")
    search.add_argument("--budget", type=float, metavar="SECONDS", help="stop then, with the relations found so far")
    _reading_options(command)
    outputs = _printing_options(command)
    outputs.add_argument("--violations", type=Path, metavar="CSV", help="write the rows that break a rule")
    outputs.add_argument("--save", type=Path, metavar="RESULT", help="save the relations, without any rows")
    outputs.add_argument("--force", action="store_true", help=FORCE_HELP)


def _show(commands: Any) -> None:
    command = _command(commands, "show", "print or export a saved result", "scan.algset --export latex")
    command.add_argument("result", type=Path, metavar="RESULT", help="a file written by --save")
    _output_options(command)


def _classify(commands: Any) -> None:
    command = _command(
        commands,
        "classify",
        "label every point, from a few labels or from a saved result",
        "points.csv --label-column species --degree 2",
        "new.csv --result scan.algset --output labels.csv",
    )
    command.add_argument("file", type=Path, metavar="FILE", help=FILE_HELP)
    teacher = command.add_mutually_exclusive_group(required=True)
    teacher.add_argument("--label-column", metavar="NAME", help="a column with the class of a few rows, else blank")
    teacher.add_argument("--result", type=Path, help="a file written by 'decompose --save', whose components to assign")
    command.add_argument("--unlabeled", metavar="VALUE", help="a value in that column, such as -1, that means no label")
    command.add_argument("-o", "--output", type=Path, metavar="CSV", help="write here, and not to standard output")
    command.add_argument("--force", action="store_true", help=FORCE_HELP)
    _search_options(command)
    _reading_options(command)


def _irreducible(commands: Any) -> None:
    command = _command(
        commands,
        "irreducible",
        "prove that the zero set of some equations is irreducible, or that it is not",
        "'y^2 = x^3 - x'",
        "'x^2 + y^2 + z^2 = 1' 'x*y = 0' --json",
        "--field complex -- '-x^2-y^2'",
    )
    _equation_options(command)
    command.add_argument(
        "--field", choices=("real", "complex", "rational"), default="real", help="where to decide it (default: real)"
    )
    command.add_argument("--json", action="store_true", help="print the verdict as JSON")


def _solve(commands: Any) -> None:
    command = _command(
        commands,
        "solve",
        "list the solutions of equations that have finitely many",
        "'x^2 + y^2 = 3' 'x^2 = 2y^2'",
        "'x^3 = x + 1' --field complex --json",
    )
    _equation_options(command)
    command.add_argument(
        "--field", choices=("real", "complex"), default="real", help="real (the default) is exact, complex is rounded"
    )
    command.add_argument("--json", action="store_true", help="print the solutions as JSON")


def _equation_options(command: ArgumentParser) -> None:
    command.add_argument(
        "equations",
        nargs="+",
        metavar="EQUATION",
        help="a polynomial, or two with = between, of numbers, sqrt(2), names, + - * / ^ and brackets",
    )
    command.add_argument("--variables", type=_names, metavar="A,B", help="the coordinates (default: those that occur)")
    command.add_argument("--budget", type=float, default=60, metavar="SECONDS", help="when to give up (default: 60)")


def _search_options(command: ArgumentParser) -> Any:
    group = command.add_argument_group("the search")
    group.add_argument("-d", "--degree", type=int, metavar="N", help="the highest degree of an equation (default: 4)")
    group.add_argument("--n-components", type=int, metavar="N", help="the number of components, if you know it")
    group.add_argument("--dimension", type=int, metavar="N", help="their dimension: 1 for curves, 2 for surfaces")
    group.add_argument(
        "--noise",
        type=_noise,
        metavar="SIGMA",
        help="the standard deviation, as 0.01 or 1%% of each value; or one for each column, with 0 for an exact one",
    )
    group.add_argument(
        "--prior",
        choices=("auto", "general", "scan", "part"),
        help="what the points are: general data, a sensor's scan or a machined part (default: auto)",
    )
    group.add_argument("--terms", type=_names, metavar="P,Q", help="what equations may combine, as 'x^2+y^2,x,y,1'")
    group.add_argument("--shapes", type=_names, metavar="A,B", help="the only kinds to look for, as plane,cylinder")
    group.add_argument("--method", metavar="NAME", help="auto (the default), ssc, greedy or gpca")
    group.add_argument("--seed", type=int, dest="random_state", metavar="N", help="the random seed (default: 0)")
    return group


def _reading_options(command: ArgumentParser) -> None:
    group = command.add_argument_group("reading the file")
    group.add_argument("-c", "--columns", type=_names, metavar="A,B", help="coordinates by name, or position from 0")
    group.add_argument("--variable", metavar="NAME", help="the array of an NPZ, MAT or HDF5 file, or the sheet")
    group.add_argument("--transpose", action=BooleanOptionalAction, help="whether each column is a point")
    group.add_argument("--header", action=BooleanOptionalAction, help="whether the first row names the columns")
    group.add_argument("--header-line", type=int, dest="header", metavar="N", help="the line that names them, from 1")
    group.add_argument("--comments", action=BooleanOptionalAction, help="whether #, %% and // start comments")
    group.add_argument("--delimiter", type=_delimiter, metavar="MARK", help="what separates cells: a mark, or 'tab'")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, '.' or ','")
    group.add_argument("--encoding", metavar="NAME", help="the encoding of text (default: UTF-8)")
    group.add_argument("--format", metavar="SUFFIX", help="such as csv or ply, if the file's name does not say")


def _printing_options(command: ArgumentParser) -> Any:
    group = command.add_argument_group("output")
    printed = group.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print JSON in place of the table")
    printed.add_argument(
        "--export", choices=("latex", "singular", "macaulay2"), help="print the equations in its place"
    )
    return group


def _output_options(command: ArgumentParser) -> Any:
    group = _printing_options(command)
    group.add_argument("--table", type=Path, metavar="CSV", help="write a row of measurements for each component")
    group.add_argument("--mesh", type=Path, metavar="FILE", help="write the trimmed surfaces as .ply, .obj or .stl")
    group.add_argument("--report", type=Path, metavar="HTML", help="write a self-contained page with pictures")
    group.add_argument("--force", action="store_true", help=FORCE_HELP)
    return group


def _names(text: str) -> list[str]:
    """A list with commas between, in which an item that holds a comma is quoted as in CSV."""
    names = [name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]
    if not names or not all(names):
        raise ArgumentTypeError(f"{text!r} should be a list with commas between its items")
    return names


def _noise(text: str) -> float | str | list[float | str]:
    """One noise level, or a list of them. A percentage stays text, as ``noise=`` takes it."""
    levels: list[float | str] = []
    for level in map(str.strip, text.split(",")):
        try:
            number = float(level.removesuffix("%"))
        except ValueError:
            raise ArgumentTypeError(
                f"{text!r} should be a number or a percentage, or one for each column with commas between"
            ) from None
        levels.append(level if level.endswith("%") else number)
    return levels if len(levels) > 1 else levels[0]


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text
