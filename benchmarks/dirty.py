"""The error of ``decompose`` on published benchmarks with outliers, as a Markdown table.

    python benchmarks/dirty.py FOLDER [--only NAME]

FOLDER has the subfolders toldo, adelaide_f, adelaide_h, hopkins and scans. Each .npz file in them holds ``points`` and,
but for the scans, ``labels`` that count from 0, with -1 for outliers. The data is other people's, and not included.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import sympy as sp
from scipy.optimize import linear_sum_assignment

import algset

X, Y, U, V = sp.symbols("x0:4")
BILINEAR = [a * b for a in (X, Y, 1) for b in (U, V, 1)]
# Each benchmark's folder, and the hints that it gets, given the number of true components.
BENCHMARKS: dict[str, tuple[str, Callable[[int], dict]]] = {
    "Toldo": ("toldo", lambda _: {"degree": 2}),
    "AdelaideRMF motions": ("adelaide_f", lambda _: {"degree": 2, "dimension": 3, "terms": BILINEAR}),
    "AdelaideRMF planes": ("adelaide_h", lambda _: {"degree": 2, "dimension": 2, "terms": BILINEAR}),
    "Hopkins, with the count": ("hopkins", lambda count: {"degree": 1, "dimension": 3, "n_components": count}),
    "Hopkins, without": ("hopkins", lambda _: {"degree": 1, "dimension": 3}),
}


def error(truth: np.ndarray, found: np.ndarray) -> float:
    """The share of points that the best pairing of labels gets wrong. Outliers pair only with outliers."""
    table = np.zeros((truth.max() + 2, found.max() + 2))
    np.add.at(table, (truth + 1, found + 1), 1)
    pairs = linear_sum_assignment(table[1:, 1:], maximize=True)
    return 1 - (table[0, 0] + table[1:, 1:][pairs].sum()) / len(truth)


def labelled(folder: Path, name: str) -> str:
    subfolder, hints = BENCHMARKS[name]
    errors, counted, start = [], 0, time.process_time()
    for file in sorted((folder / subfolder).glob("*.npz")):
        with np.load(file) as data:
            points, truth = data["points"], data["labels"]
        result = algset.decompose(points, **hints(int(truth.max()) + 1))
        errors.append(error(truth, result.labels))
        counted += len(result) == truth.max() + 1
    if not errors:
        raise SystemExit(f"There are no .npz files in {folder / subfolder}.")
    seconds = (time.process_time() - start) / len(errors)
    return f"| {name} | {len(errors)} | {np.mean(errors):.1%} | {np.median(errors):.1%} | {counted} | {seconds:.1f} |"


def spheres(folder: Path) -> Iterator[str]:
    for file in sorted((folder / "scans").glob("nist_*.npz")):
        with np.load(file) as data:
            result = algset.decompose(data["points"], degree=4)
        yield f"{file.stem}: {len(result)} components; the first is {result[0].shape}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=BENCHMARKS)
    arguments = parser.parse_args()
    print("| Benchmark | Files | Mean error | Median | Right count | CPU seconds each |\n|---|---|---|---|---|---|")
    for name in [arguments.only] if arguments.only else BENCHMARKS:
        print(labelled(arguments.folder, name), flush=True)
    if not arguments.only:
        print("", *spheres(arguments.folder), sep="\n")


if __name__ == "__main__":
    main()
