"""The CPU time of every public call, through each interface, beside the work that the call must do.

    python benchmarks/calls.py [PATTERN] [--seed 0] [--top 25]

Each call runs on a small and on a ten times larger input, both drawn from the seed. PATTERN is a regular expression
that picks calls by their name and input, such as 'plot|save' or 'Dask'. The ratios are printed worst first, and then
the public names that no call covers. The exit status is 1 if a ratio is over three. Set OMP_NUM_THREADS=1, since idle
threads of BLAS count as CPU time.
"""

import argparse
import inspect
import re
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import chdir
from types import ModuleType

import call_algebra
import call_clouds
import call_files
import call_tables
import numpy as np
from call_timing import BOUND, Call, ratio
from tqdm import tqdm

import algset
from algset.cli.arguments import parser as command_parser
from algset.learn.erm import Union

SIZES = {"small": 1, "large": 10}
GROUPS = (*call_clouds.GROUPS, *call_files.GROUPS, *call_tables.GROUPS, *call_algebra.GROUPS)


def all_calls(seed: int) -> Iterator[tuple[str, Call]]:
    """Each call with the name of its input. Nothing is searched or written until a call is timed."""
    for group in GROUPS:
        for size, scale in SIZES.items():
            for source, call in group(scale, np.random.default_rng(seed)):
                yield f"{source}, {size}", call


def public_names() -> set[str]:
    """The functions, methods, properties and commands that the manual's reference lists."""
    names = {f"algset-{command}" for command in re.findall(r"^ {4}(\w+)", command_parser().format_help(), re.M)}
    exported = [(name, getattr(algset, name)) for name in algset.__all__] + [("Union", Union)]
    for name, item in exported:
        if isinstance(item, ModuleType):
            exported += [(f"{name}.{member}", getattr(item, member)) for member in item.__all__]
        elif inspect.isclass(item):
            names |= {f"{name}.{member}" for member in _members(item)}
        else:
            names.add(name)
    return names


def _members(cls: type) -> Iterator[str]:
    """The public methods and properties that algset defines for a class, without plain fields."""
    for base in cls.__mro__:
        if base.__module__.startswith("algset."):
            for name, member in vars(base).items():
                is_code = inspect.isroutine(member) or isinstance(member, property)
                # scikit-learn adds methods named set_... to each estimator.
                if is_code and not name.startswith(("_", "set_")):
                    yield name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--top", type=int, default=25, help="the number of rows to print")
    arguments = parser.parse_args()

    calls = list(all_calls(arguments.seed))
    chosen = [(source, call) for source, call in calls if re.search(arguments.pattern, f"{call.name} {source}")]
    if not chosen:
        parser.error(f"no call matches {arguments.pattern!r}")
    rows = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(action="ignore"):
        # The kernels are compiled or loaded before anything is timed.
        str(algset.decompose(algset.datasets.torus_and_cylinder(noise=0.01, outliers=0.1).points))
        for source, call in tqdm(chosen, disable=None, leave=False):
            seconds, work = call.timed()
            reference = " + ".join(each.name for each in call.work)
            cells = f"`{call.name}` | {source} | {seconds:.3f} s | {reference} | {work:.3f} s"
            rows.append((ratio(seconds, work), cells))

    rows.sort(reverse=True)
    print("| Ratio | Call | Input | CPU | The work that it must do | CPU |\n|---|---|---|---|---|---|")
    for value, cells in rows[: arguments.top]:
        print(f"| {value:.1f} | {cells} |")
    over = sum(value > BOUND for value, _ in rows)
    uncovered = public_names() - {call.name.split()[0] for _, call in calls}
    print(f"\n{over} of {len(rows)} timings are over {BOUND} times their work.")
    print(f"Public names that no call covers: {', '.join(sorted(uncovered)) or 'none'}.")
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main())
