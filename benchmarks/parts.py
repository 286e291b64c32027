"""Machined parts, beside CGAL's efficient RANSAC: python benchmarks/parts.py FOLDER [--noise SHARE]

Each NPZ file of the folder has ``points``, their ``labels`` (−1 on an edge) and the ``kinds`` of the labelled surfaces.
algset gets no hints. CGAL is told the five kinds and gets normals, and the best of three tolerances counts for each
part, with only that run's time. A surface is found if a component overlaps it by half, and named if its kind is right.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from CGAL.CGAL_Point_set_3 import Point_set_3
from CGAL.CGAL_Point_set_processing_3 import pca_estimate_normals
from CGAL.CGAL_Shape_detection import efficient_RANSAC

import algset

# As shares of the part's diagonal.
TOLERANCES = (0.0003, 0.001, 0.003)
FEWEST, NORMAL_NEIGHBOURS = 30, 12


class Run(NamedTuple):
    labels: np.ndarray
    kinds: list[str | None]
    seconds: float


def ours(points: np.ndarray) -> Run:
    start = time.process_time()
    result = algset.decompose(points)
    return Run(result.labels, [each.shape and each.shape.kind for each in result], time.process_time() - start)


def ransac(points: np.ndarray, tolerance: float) -> Run:
    cloud = Point_set_3()
    cloud.insert_range(points.ravel().tolist())
    cloud.add_normal_map()
    labels, start = cloud.add_int_map("shape", -1), time.process_time()
    pca_estimate_normals(cloud, NORMAL_NEIGHBOURS)
    kinds = dict.fromkeys(("planes", "spheres", "cylinders", "cones", "tori"), True)
    shapes = efficient_RANSAC(cloud, labels, min_points=FEWEST, epsilon=tolerance, cluster_epsilon=1e9, **kinds)
    seconds = time.process_time() - start
    return Run(np.array([labels.get(row) for row in range(len(points))]), [s.split()[1] for s in shapes], seconds)


def score(run: Run, truth: np.ndarray, kinds: np.ndarray) -> tuple[int, int]:
    """How many surfaces are found and named, and how many are found."""
    table = np.zeros((len(kinds), len(run.kinds) + 1))
    np.add.at(table, (truth[truth >= 0], run.labels[truth >= 0]), 1)
    sizes, table = table.sum(axis=1, keepdims=True), table[:, :-1]
    pairs = np.argwhere((2 * table > sizes + table.sum(axis=0) - table) & (sizes >= FEWEST))
    return sum(run.kinds[component] == kinds[surface] for surface, component in pairs), len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--noise", type=float, default=0, help="as a share of each part's diagonal")
    arguments, rng, rows = parser.parse_args(), np.random.default_rng(0), []
    if not (files := sorted(arguments.folder.glob("*.npz"))):
        parser.error(f"{arguments.folder} holds no NPZ files")
    ours(algset.datasets.flange(noise=0.02).points)  # Compiles and loads the kernels.
    print(
        "| Part | Points | Surfaces | algset: named | found | CPU s | CGAL: named | found | CPU s |\n"
        + "|---" * 9
        + "|"
    )
    for file in files:
        with np.load(file) as part:
            points, truth, kinds = part["points"], part["labels"], part["kinds"]
        size = float(np.linalg.norm(np.ptp(points, axis=0)))
        points = rng.normal(points, arguments.noise * size) if arguments.noise else points
        peers = [ransac(points.astype(float), share * size) for share in TOLERANCES]
        row: list[float] = [len(points), np.sum(np.bincount(truth[truth >= 0]) >= FEWEST)]
        for run in (ours(points), max(peers, key=lambda peer: score(peer, truth, kinds))):
            row += [*score(run, truth, kinds), run.seconds]
        rows.append(row)
        print(line(file.stem, row), flush=True)
    print(line("All", np.sum(rows, axis=0)))


def line(name: str, row: list[float]) -> str:
    return f"| {name} | " + " | ".join(f"{round(value, 2):,g}" for value in row) + " |"


if __name__ == "__main__":
    main()
