"""How the cost of ``decompose`` grows with points, components, columns and degree, as Markdown tables.

    python benchmarks/growth.py [--only AXIS] [--patience 30]

Times are CPU seconds of all threads, from one run each after one to warm up. The power is the exponent of the growth
since the row above. An axis ends early at the first size that takes longer than the patience.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from math import ceil, log, sqrt
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

import algset

NOISE = 0.01


class Scene(NamedTuple):
    points: np.ndarray
    labels: np.ndarray
    degree: int


def scene(pieces: list[np.ndarray], degree: int) -> Scene:
    labels = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    return Scene(np.random.default_rng(1).normal(np.vstack(pieces), NOISE), labels, degree)


def round_points(rng: np.random.Generator, count: int, columns: int) -> np.ndarray:
    directions = rng.normal(size=(count, columns))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def points(count: int) -> Scene:
    """A torus and a cylinder, with degree 4."""
    data = algset.datasets.torus_and_cylinder(count, noise=NOISE)
    return Scene(data.points, data.labels, 4)


def components(count: int) -> Scene:
    """Circles of 200 points on a jittered grid, each crossing its neighbours, with degree 2."""
    rng, side = np.random.default_rng(0), ceil(sqrt(count))
    centres = 1.6 * np.column_stack(np.divmod(np.arange(count), side)) + rng.uniform(-0.1, 0.1, (count, 2))
    return scene([centre + round_points(rng, 200, 2) for centre in centres], 2)


def columns(count: int) -> Scene:
    """Two spheres of 1,000 points, each in a random 3-flat, with degree 2."""
    rng = np.random.default_rng(0)
    flats = [np.linalg.qr(rng.normal(size=(count, 3)))[0].T for _ in range(2)]
    return scene([(round_points(rng, 1000, 3) + shift) @ flat for shift, flat in enumerate(flats)], 2)


def degree(bound: int) -> Scene:
    """A torus and a cylinder of 2,000 points, under a higher bound than they need."""
    return points(2000)._replace(degree=bound)


AXES: dict[Callable[[int], Scene], tuple[int, ...]] = {
    points: (2000, 20_000, 200_000, 2_000_000, 20_000_000),
    components: (3, 10, 30, 100),
    columns: (3, 10, 20, 60, 200),
    degree: (4, 5, 6, 8),
}


def measured(axis: Callable[[int], Scene], patience: float) -> Iterator[str]:
    yield f"\n{axis.__doc__}\n\n| {axis.__name__.title()} | CPU seconds | Power | Found | ARI |\n|---|---|---|---|---|"
    before = None
    for size in AXES[axis]:
        cloud, truth, bound = axis(size)
        start = time.process_time()
        result = algset.decompose(cloud, bound)
        seconds = time.process_time() - start
        power = "" if before is None else f"{log(seconds / before[1]) / log(size / before[0]):.1f}"
        agreement = adjusted_rand_score(truth[:100_000], result.labels[:100_000])
        yield f"| {size:,} | {seconds:.3g} | {power} | {len(result)} of {truth.max() + 1} | {agreement:.2f} |"
        if seconds > patience:
            return
        before = size, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=[axis.__name__ for axis in AXES], help="measure one axis")
    parser.add_argument("--patience", type=float, default=30, help="the CPU seconds after which an axis ends")
    arguments = parser.parse_args()

    algset.decompose(points(20_000).points)
    for axis in AXES:
        if arguments.only in (None, axis.__name__):
            for line in measured(axis, arguments.patience):
                print(line, flush=True)


if __name__ == "__main__":
    main()
