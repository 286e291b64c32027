"""What each proposer of the search is for, and how little its thresholds matter, as Markdown tables.

    python benchmarks/ablation.py [--draws 4] [--first 0] [--thresholds N]

Each case is drawn several times and decomposed with one proposer left out, or with other thresholds. A draw is
right if the dimensions of its components are, and 85% of its labels.
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
from scipy.optimize import linear_sum_assignment

import algset
from algset.search import propose, thresholds

Case = tuple[np.ndarray, np.ndarray, list[int], dict]
"""Points, their true labels, the dimension of each label, and the arguments of ``decompose``."""


def directions(rng, count, columns):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def union(rng, parts, dimensions, noise, outliers=0, **options) -> Case:
    points = rng.normal(np.vstack(parts), noise)
    clutter = rng.uniform(points.min(axis=0), points.max(axis=0), (outliers, points.shape[1]))
    labels = np.repeat([*range(len(parts)), -1], [*map(len, parts), outliers])
    return np.vstack([points, clutter]), labels, dimensions, options


def catalogued(make, degree=4, **settings) -> Callable[[np.random.Generator], Case]:
    def case(rng):
        data = make(random_state=rng, **settings)
        return data.points, data.labels, list(data.dimensions), {"degree": degree}

    return case


def quartic_graphs(rng):
    along = rng.uniform(-1.5, 1.5, (2, 300))
    return union(
        rng, [np.c_[t, s * (t**4 / 2 - t**2 + t / 2)] for t, s in zip(along, (1, -1), strict=True)], [1, 1], 0.02
    )


def osculating_conics(rng):
    along = rng.uniform(-2, 2, 250)
    parts = [directions(rng, 250, 2) * [1.8, 1], directions(rng, 250, 2), np.c_[along, 1 - along**2 / 2]]
    return union(rng, parts, [1] * 3, 0.01, 100)


def circles_in_clutter(rng):
    parts = [rng.uniform(0.3, 0.7, 2) + radius * directions(rng, 60, 2) for radius in (0.15, 0.25, 0.35, 0.45)]
    return union(rng, parts, [1] * 4, 0.004, 300, degree=2)


def close_circles(rng):
    return union(rng, [radius * directions(rng, 200, 2) for radius in (1, 1.03)], [1, 1], 0.002, degree=2)


def hyperbola(rng):
    along = rng.choice([-1, 1], 300) * np.exp(rng.uniform(-1, 1, 300))
    return union(rng, [np.c_[along, 1 / along]], [1], 0.01, 100)


def tori_on_a_sphere(rng):
    parts = [np.c_[r * directions(rng, 400, 2), np.sqrt(1 - r**2) * directions(rng, 400, 3)] for r in (0.5, 0.8)]
    return union(rng, parts, [3, 3], 0.001, degree=2)


def rotations_in_clutter(rng):
    turns = np.linalg.qr(rng.normal(size=(500, 3, 3)))[0] * rng.choice([-1, 1], (500, 1, 3))
    return union(rng, [(turns * np.linalg.det(turns)[:, None, None]).reshape(-1, 9)], [3], 0.01, 200, degree=2)


def subspaces(rng):
    parts = [rng.normal(size=(150, dimension)) @ rng.normal(size=(dimension, 20)) for dimension in (2, 3, 5)]
    return union(rng, parts, [2, 3, 5], 0.02, degree=1)


def octic(rng):
    along = rng.uniform(-1, 1, 500)
    return union(rng, [np.c_[np.cos(8 * np.arccos(along)), along]], [1], 0, degree=8)


def polyhedron(rng):
    """The faces of a rough solid, which a sphere fits loosely."""
    rays, normals = directions(rng, 3000, 3), np.r_[np.eye(3), -np.eye(3), np.indices((2, 2, 2)).reshape(3, 8).T - 0.5]
    heights = rays @ (normals / np.linalg.norm(normals, axis=1, keepdims=True)).T
    points = rays / heights.max(axis=1, keepdims=True)
    points *= 1 + 0.002 * np.sin(points @ rng.normal(0, 12, (3, 6))).sum(axis=1, keepdims=True) / 2
    return rng.normal(points, 0.0005), heights.argmax(axis=1), [2] * len(normals), {"degree": 2}


CASES: dict[str, Callable[[np.random.Generator], Case]] = {
    "noisy torus": catalogued(algset.datasets.torus_and_cylinder, noise=0.03, outliers=0.1),
    "random union": catalogued(algset.datasets.random_union, noise=0.003, outliers=0.1),
    **{
        case.__name__.replace("_", " "): case
        for case in (
            quartic_graphs,
            osculating_conics,
            circles_in_clutter,
            close_circles,
            hyperbola,
            tori_on_a_sphere,
            rotations_in_clutter,
            subspaces,
            octic,
            polyhedron,
        )
    },
}


def is_right(result, truth: np.ndarray, dimensions: list[int]) -> bool:
    if sorted(component.dimension for component in result) != sorted(dimensions):
        return False
    table = np.zeros((len(result) + 1,) * 2)
    np.add.at(table, (truth, result.labels), 1)
    agreed = table[-1, -1] + table[linear_sum_assignment(table[:-1, :-1], maximize=True)].sum()
    return agreed > 0.85 * len(truth)


def failures(seeds: range) -> tuple[dict[str, int], float]:
    """How many draws of each case are wrong, and the CPU seconds of them all."""
    wrong, start = dict.fromkeys(CASES, 0), time.process_time()
    for name, case in CASES.items():
        for seed in seeds:
            points, truth, dimensions, options = case(np.random.default_rng(seed))
            wrong[name] += not is_right(algset.decompose(points, random_state=seed, **options), truth, dimensions)
    return wrong, time.process_time() - start


@contextmanager
def replaced(changes: dict[str, Callable]) -> Iterator[None]:
    """Some names changed in each module of the search that has imported them."""
    with ExitStack() as stack:
        for path, module in list(sys.modules.items()):
            for name in changes.keys() & vars(module) if path.startswith("algset.search") else ():
                stack.enter_context(patch.object(module, name, changes[name](getattr(module, name))))
        yield


def without_proposers() -> Iterator[tuple[str, dict[str, Callable]]]:
    """A title, and the change to each name."""
    for out in propose.PROPOSERS:
        yield f"`{out.__name__}`", {"PROPOSERS": lambda listed, out=out: tuple(p for p in listed if p is not out)}


def with_other_thresholds(count: int) -> Iterator[tuple[str, dict[str, Callable]]]:
    """Each threshold times a random factor from 2/3 to 3/2. One that is near one has its distance from that changed."""
    numbers = {
        name: value for name, value in vars(thresholds).items() if name.isupper() and isinstance(value, int | float)
    }
    for seed in range(count):
        changes, factors = {}, 1.5 ** np.random.default_rng(seed).uniform(-1, 1, len(numbers))
        for (name, value), factor in zip(numbers.items(), factors, strict=True):
            base = isinstance(value, float) and 0.7 < value < 1.7
            other = float(base + factor * (value - base)) if isinstance(value, float) else max(round(factor * value), 1)
            changes[name] = lambda _, other=other: other
        yield f"all thresholds changed, draw {seed}", changes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(
        "--thresholds", type=int, metavar="N", help="change all the thresholds at random N times instead"
    )
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.draws)
    failures(range(1))
    usual, seconds = failures(seeds)
    print(
        f"| {'With' if arguments.thresholds else 'Without'} | Wrong of {len(CASES) * len(seeds)} | CPU s | Cases lost |"
    )
    print(f"|---|---|---|---|\n| no change | {sum(usual.values())} | {seconds:.0f} | |", flush=True)
    for title, changes in with_other_thresholds(arguments.thresholds) if arguments.thresholds else without_proposers():
        with replaced(changes):
            wrong, seconds = failures(seeds)
        lost = ", ".join(case for case in CASES if wrong[case] > usual[case])
        print(f"| {title} | {sum(wrong.values())} | {seconds:.0f} | {lost} |", flush=True)


if __name__ == "__main__":
    main()
