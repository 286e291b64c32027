"""What each proposer of the search is for, and how little its thresholds matter, as Markdown tables.

    python benchmarks/ablation.py [--draws 4] [--unions 60] [--first 0] [--thresholds N]

Each case is drawn several times. The draws in which a proposer had a move taken are decomposed again without it; or
all are, with other thresholds. A draw is right if its components' dimensions and degrees are, and 85% of its labels.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import sympy as sp
from scipy.optimize import linear_sum_assignment

import algset
from algset.pipeline import searching
from algset.scans.priors import PART
from algset.search import loop, thresholds

Case = tuple[np.ndarray, np.ndarray, list[tuple[int, int]], dict]
"""Points, their true labels, the dimension and the highest degree of each label, and the arguments of ``decompose``."""


def directions(rng, count, columns):
    points = rng.normal(size=(count, columns))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def union(rng, parts, kinds, noise, outliers=0, **options) -> Case:
    points = rng.normal(np.vstack(parts), noise)
    clutter = rng.uniform(points.min(axis=0), points.max(axis=0), (outliers, points.shape[1]))
    labels = np.repeat([*range(len(parts)), -1], [*map(len, parts), outliers])
    return np.vstack([points, clutter]), labels, kinds, options


def catalogued(make, degree=4, **settings) -> Callable[[np.random.Generator], Case]:
    def case(rng):
        data = make(random_state=rng, **settings)
        return (
            data.points,
            data.labels,
            list(zip(data.dimensions, map(max, data.degrees), strict=True)),
            {"degree": degree},
        )

    return case


def quartic_graphs(rng):
    along = rng.uniform(-1.5, 1.5, (2, 300))
    return union(
        rng, [np.c_[t, s * (t**4 / 2 - t**2 + t / 2)] for t, s in zip(along, (1, -1), strict=True)], [(1, 4)] * 2, 0.02
    )


def osculating_conics(rng):
    along = rng.uniform(-2, 2, 250)
    parts = [directions(rng, 250, 2) * [1.8, 1], directions(rng, 250, 2), np.c_[along, 1 - along**2 / 2]]
    return union(rng, parts, [(1, 2)] * 3, 0.01, 100)


def circles_in_clutter(rng):
    parts = [rng.uniform(0.3, 0.7, 2) + radius * directions(rng, 60, 2) for radius in (0.15, 0.25, 0.35, 0.45)]
    return union(rng, parts, [(1, 2)] * 4, 0.004, 200, degree=2)


def close_circles(rng):
    return union(rng, [radius * directions(rng, 200, 2) for radius in (1, 1.03)], [(1, 2)] * 2, 0.002, degree=2)


def hyperbola(rng):
    along = rng.choice([-1, 1], 300) * np.exp(rng.uniform(-1, 1, 300))
    return union(rng, [np.c_[along, 1 / along]], [(1, 2)], 0.01, 100)


def tori_on_a_sphere(rng):
    parts = [np.c_[r * directions(rng, 400, 2), np.sqrt(1 - r**2) * directions(rng, 400, 3)] for r in (0.5, 0.8)]
    return union(rng, parts, [(3, 2)] * 2, 0.001, degree=2)


def rotations_in_clutter(rng):
    turns = np.linalg.qr(rng.normal(size=(500, 3, 3)))[0] * rng.choice([-1, 1], (500, 1, 3))
    return union(rng, [(turns * np.linalg.det(turns)[:, None, None]).reshape(-1, 9)], [(3, 2)], 0.01, 200, degree=2)


def subspaces(rng):
    parts = [rng.normal(size=(150, dimension)) @ rng.normal(size=(dimension, 20)) for dimension in (2, 3, 5)]
    return union(rng, parts, [(2, 1), (3, 1), (5, 1)], 0.02, degree=1)


def octic(rng):
    along = rng.uniform(-1, 1, 500)
    return union(rng, [np.c_[np.cos(8 * np.arccos(along)), along]], [(1, 8)], 0, degree=8)


def polyhedron(rng):
    """The faces of a rough solid, which a sphere fits loosely."""
    rays, normals = directions(rng, 3000, 3), np.r_[np.eye(3), -np.eye(3), np.indices((2, 2, 2)).reshape(3, 8).T - 0.5]
    heights = rays @ (normals / np.linalg.norm(normals, axis=1, keepdims=True)).T
    points = rays / heights.max(axis=1, keepdims=True)
    points *= 1 + 0.002 * np.sin(points @ rng.normal(0, 12, (3, 6))).sum(axis=1, keepdims=True) / 2
    return rng.normal(points, 0.0005), heights.argmax(axis=1), [(2, 1)] * len(normals), {"degree": 2}


def figure_of_eight(rng):
    along = rng.uniform(0, 2 * np.pi, 400)
    parts = [np.c_[1.4 * np.cos(along), 0.7 * np.sin(2 * along)], directions(rng, 200, 2)]
    return union(rng, parts, [(1, 4), (1, 2)], 0.025)


def cubic_near_a_quadric(rng):
    dose, level = rng.uniform(0, 8, 400), rng.uniform(0, 10, 400)
    return union(rng, [np.c_[dose, level, 3 * dose**2 / (4 + dose**2) - level / 4]], [(2, 3)], 0.01, degree=3)


def bent_line(rng):
    """Two lines of the user's terms, which differ by little more than the noise."""
    along, (x, y) = rng.uniform(0, 1, (2, 100)), sp.symbols("x0:2")
    parts = [np.c_[sign * t, t / 50] for t, sign in zip(along, (1, -1), strict=True)]
    return union(rng, parts, [(1, 1)] * 2, 0.002, terms=[x, y, 1])


def grooved_plate(rng):
    centres, angles = np.arange(-12, 13, 6), rng.uniform(0, np.pi, (5, 60))
    plate = rng.uniform([-16, 0, 0], [16, 30, 0], (3000, 3))
    parts = [plate[np.abs(plate[:, :1] - centres).min(axis=1) > 0.5], rng.uniform([16, 0, -10], [16, 30, 0], (900, 3))]
    for centre, own in zip(centres, angles, strict=True):
        parts.append(np.c_[centre + np.cos(own) / 2, rng.uniform(0, 30, 60), -np.sin(own) / 2])
    return union(rng, parts, [(2, 1)] * 2 + [(2, 2)] * 5, 0.01)


def small_beside_large(rng):
    parts = [directions(rng, 2000, 2), 0.3 * directions(rng, 40, 2) + (1.1, 0)]
    return union(rng, parts, [(1, 2)] * 2, 0.03, degree=2)


CASES: dict[str, Callable[[np.random.Generator], Case]] = {
    "noisy torus": catalogued(algset.datasets.torus_and_cylinder, noise=0.03, outliers=0.1),
    "random union": catalogued(algset.datasets.random_union, noise=0.01),
    "flange": catalogued(algset.datasets.flange, noise=0.05),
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
            figure_of_eight,
            cubic_near_a_quadric,
            bent_line,
            grooved_plate,
            small_beside_large,
        )
    },
}


class Run(NamedTuple):
    """Whether a draw came out right, the proposers that had a move taken, and the CPU seconds."""

    right: bool
    used: set[str]
    seconds: float


def is_right(result, truth: np.ndarray, kinds: list[tuple[int, int]]) -> bool:
    if sorted((component.dimension, max(component.degrees)) for component in result) != sorted(kinds):
        return False
    table = np.zeros((len(result) + 1,) * 2)
    np.add.at(table, (truth, result.labels), 1)
    agreed = table[-1, -1] + table[linear_sum_assignment(table[:-1, :-1], maximize=True)].sum()
    return agreed > 0.85 * len(truth)


def run(name: str, seed: int, without: str | None = None) -> Run:
    def watched(proposer):
        def moves(state):
            for move in proposer(state) if proposer.__name__ != without else ():
                before = state.mixture.components
                yield move
                used.update([proposer.__name__] * (state.mixture.components != before))

        return moves

    used, (points, truth, kinds, options) = set(), CASES[name](np.random.default_rng(seed))
    progress = loop.progress

    def watched_progress(state, proposers):
        return progress(state, tuple(map(watched, proposers)))

    with patch.object(loop, "progress", watched_progress), patch.object(searching, "progress", watched_progress):
        start = time.process_time()
        result = algset.decompose(points, random_state=seed, **options)
    return Run(is_right(result, truth, kinds), used, time.process_time() - start)


@contextmanager
def replaced(changes: dict[str, Callable]) -> Iterator[None]:
    """Some names changed in each module of the search that has imported them."""
    with ExitStack() as stack:
        for path, module in list(sys.modules.items()):
            for name in changes.keys() & vars(module) if path.startswith("algset.search") else ():
                stack.enter_context(patch.object(module, name, changes[name](getattr(module, name))))
        yield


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


def counted(draws: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in Counter(name for name, _ in draws).most_common()) or "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--unions", type=int, default=60, help="the draws of a random union, each of which is another")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--thresholds", type=int, metavar="N", help="change all the thresholds N times instead")
    arguments = parser.parse_args()
    counts = dict.fromkeys(CASES, arguments.draws) | {"random union": arguments.unions}
    draws = [(name, arguments.first + index) for name, count in counts.items() for index in range(count)]
    usual = {draw: run(*draw) for draw in draws}
    right = [draw for draw in draws if usual[draw].right]
    print(
        f"{len(right)} of {len(draws)} are right. Wrong: {counted(d for d in draws if d not in right)}.\n", flush=True
    )
    if arguments.thresholds:
        print("| Thresholds | Right | Lost |\n|---|---|---|")
        for title, changes in with_other_thresholds(arguments.thresholds):
            with replaced(changes):
                now = [draw for draw in draws if run(*draw).right]
            print(f"| {title} | {len(now)} | {counted(draw for draw in right if draw not in now)} |", flush=True)
        return
    print("| Without | Draws that used it | CPU, as a multiple | Draws lost |\n|---|---|---|---|")
    for name in (proposer.__name__ for proposer in PART.proposers):
        again = {draw: run(*draw, without=name) for draw in right if name in usual[draw].used}
        ratio = np.divide(*np.sum([(again[d].seconds, usual[d].seconds) for d in again] or [(1, 1)], axis=0))
        lost = counted(draw for draw, each in again.items() if not each.right)
        print(f"| `{name}` | {len(again)} | {ratio:.1f} | {lost} |", flush=True)


if __name__ == "__main__":
    main()
