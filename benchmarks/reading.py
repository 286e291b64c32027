"""The CPU time that ``read_points`` takes for text, beside ``pandas.read_csv`` when that is told the file's dialect.

python benchmarks/reading.py [--rows 1000000]
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from algset import read_points


def seconds(work: Callable[[], object]) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=10**6)
    rows = parser.parse_args().rows
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 3)).round(6), columns=list("xyz"))
    files = {
        "Commas": (points, {}),
        "Semicolons and decimal commas": (points, {"sep": ";", "decimal": ","}),
        "Spaces, with gaps": (points.mask(points > 2), {"sep": " "}),
        "A name for each row": (points.assign(name=[f"p{row}" for row in range(rows)]), {}),
    }
    print(f"| {rows:,} rows | `read_points` | `pandas.read_csv` |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder) / "points.csv"
        for name, (table, dialect) in files.items():
            table.to_csv(path, index=False, na_rep="nan", **dialect)
            ours, theirs = seconds(partial(read_points, path)), seconds(partial(pd.read_csv, path, **dialect))
            print(f"| {name} | {ours:.2f} s | {theirs:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
