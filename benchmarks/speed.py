"""The time of ``decompose`` and ``fit`` beside their peers, as a Markdown table.

    python benchmarks/speed.py [--only ROW] [--repeats 3]

Times are the best of the repeats by the clock, after one call to warm up, so the machine must be otherwise idle.
The scenes have noise 0.01. Memory is the peak of what numpy and Python allocate, in a run of its own.
"""

import argparse
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import joblib
import numpy as np
import pyransac3d
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import PolynomialFeatures

import algset

NOISE = 0.01
MILLION = 10**6
FIRST_CALL = """
import time
start = time.perf_counter()
import algset
imported = time.perf_counter()
points = algset.datasets.torus_and_cylinder(noise=0.01).points
algset.decompose(points)
first = time.perf_counter()
algset.decompose(points)
print(imported - start, 2 * first - imported - time.perf_counter())
"""


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool | None


@cache
def timed_million(repeats: int) -> tuple[float, str]:
    data = algset.datasets.torus_and_cylinder(MILLION, noise=NOISE)
    return timed_decomposition(data.points, data.labels, 4, repeats)


def timed(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def timed_decomposition(points: np.ndarray, truth: np.ndarray, degree: int, repeats: int) -> tuple[float, str]:
    """The seconds, and the same in words with the accuracy. A wrong answer takes for ever, so it meets no target."""
    algset.decompose(points[:20_000], degree)
    seconds, result = timed(partial(algset.decompose, points, degree), repeats)
    agreement = adjusted_rand_score(truth[:MILLION], result.labels[:MILLION])
    right = len(result) == truth.max() + 1 and agreement > 0.8
    words = f"{seconds:.3g} s, ARI {agreement:.2f}" + ("" if right else f", wrong with {len(result)} components")
    return seconds if right else np.inf, words


def peak_bytes(work: Callable[[], Any]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def ransac(points: np.ndarray, shapes: list[type]) -> None:
    """Fit the shapes one after another, each to the points that the earlier ones leave."""
    random.seed(0)
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    for shape in shapes:
        points = np.delete(points, shape().fit(points, thresh=3 * NOISE, maxIteration=1000).inliers, axis=0)


def round_points(rng: np.random.Generator, count: int, centre: list[float]) -> np.ndarray:
    directions = rng.normal(size=(count, len(centre)))
    return centre + directions / np.linalg.norm(directions, axis=1, keepdims=True)


def against_ransac(work: str, pieces: list[np.ndarray], shapes: list[type], repeats: int) -> list[Row]:
    truth = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    points = np.random.default_rng(1).normal(np.vstack(pieces), NOISE)
    ours, words = timed_decomposition(points, truth, 4, repeats)
    peer = timed(partial(ransac, points, shapes), repeats)[0]
    work, theirs = f"`decompose`, {work}, {len(points):,} points", f"pyransac3d, told the shapes: {peer:.3g} s"
    return [Row(work, words, theirs, f"{ours / peer:.2f}", "ratio ≤ 1", ours <= peer)]


def torus_and_cylinder(repeats: int) -> list[Row]:
    data = algset.datasets.torus_and_cylinder(noise=NOISE)
    ours, words = timed_decomposition(data.points, data.labels, 4, repeats)
    peer = timed(partial(ransac, data.points, [pyransac3d.Cylinder]), repeats)[0]
    work, theirs = "`decompose`, torus and cylinder, 2,000 points", f"pyransac3d, the cylinder alone: {peer:.3g} s"
    return [Row(work, words, theirs, f"{ours / peer:.2f}", "ratio ≤ 0.1, under 0.5 s", ours <= min(peer / 10, 0.5))]


def two_circles(repeats: int) -> list[Row]:
    rng = np.random.default_rng(0)
    pieces = [round_points(rng, 300, [0, 0]), round_points(rng, 300, [1, 0])]
    return against_ransac("two circles", pieces, [pyransac3d.Circle] * 2, repeats)


def sphere_plane_line(repeats: int) -> list[Row]:
    rng = np.random.default_rng(0)
    plane = np.column_stack([rng.uniform(-2, 2, (800, 2)), np.full(800, 0.3)])
    pieces = [round_points(rng, 800, [0, 0, 0]), plane, rng.uniform(-2, 2, (200, 1)) * [0.48, 0.6, 0.64]]
    shapes = [pyransac3d.Sphere, pyransac3d.Plane, pyransac3d.Line]
    return against_ransac("sphere, plane and line", pieces, shapes, repeats)


def five_surfaces(repeats: int) -> list[Row]:
    data = algset.datasets.five_surfaces(noise=NOISE)
    ours, words = timed_decomposition(data.points, data.labels, 6, repeats)
    return [Row("`decompose`, five surfaces, degree 6, 5,000 points", words, "", "", "under 5 s", ours < 5)]


def depth_frame(repeats: int) -> list[Row]:
    """A floor, two walls and a ball, whose depths come from whole disparities."""
    across, down = (each.ravel() for each in np.meshgrid(np.linspace(-0.6, 0.6, 578), np.linspace(-0.45, 0.45, 433)))
    rays, centre = np.c_[across, down, np.ones_like(down)], np.array([-0.4, 0.3, 2.2])
    squares, along = (rays**2).sum(axis=1), rays @ centre
    with np.errstate(invalid="ignore"):
        ball = np.nan_to_num(squares / (along - np.sqrt(along**2 - squares * (centre @ centre - 0.4**2))))
    nearness = np.c_[rays @ np.array([[0, 1 / 0.8, 0], [0.03, 0, 1 / 4], [1 / 1.3, 0, 0]]).T, ball]
    disparities = np.rint(np.random.default_rng(0).normal(350 * nearness.max(axis=1), 0.3))
    ours, words = timed_decomposition(rays * (350 / disparities)[:, None], nearness.argmax(axis=1), 2, repeats)
    return [Row("`decompose`, a depth frame, degree 2, 250,000 points", words, "", "", "under 5 s", ours < 5)]


def clutter(repeats: int) -> list[Row]:
    """What outliers add to a scene, and what no structure at all costs."""
    scene = algset.datasets.torus_and_cylinder(noise=NOISE)
    peer, rows = timed_decomposition(scene.points, scene.labels, 4, repeats)[0], []
    clouds = {
        "torus and cylinder with 10% of outliers": (
            algset.datasets.torus_and_cylinder(noise=NOISE, outliers=0.1).points,
            2,
        ),
        "a Gaussian cloud of 2,000 points": (np.random.default_rng(0).normal(size=(2000, 3)), 1),
    }
    for name, (points, most) in clouds.items():
        ours, theirs = timed(partial(algset.decompose, points), repeats)[0], f"the scene alone: {peer:.3g} s"
        ratio = ours / peer
        rows.append(
            Row(f"`decompose`, {name}", f"{ours:.3g} s", theirs, f"{ratio:.2f}", f"ratio ≤ {most}", ratio <= most)
        )
    return rows


def fit_million(repeats: int) -> list[Row]:
    data = algset.datasets.torus_and_cylinder(2 * MILLION, noise=NOISE)
    points = data.points[data.labels == 0]
    algset.fit(points[:20_000])
    ours, fitted = timed(partial(algset.fit, points), repeats)
    assert fitted.shape.kind == "torus"
    matrix = PolynomialFeatures(4, order="F").fit_transform(points)
    peer, peak = timed(partial(np.linalg.qr, matrix, mode="r"), repeats)[0], peak_bytes(partial(algset.fit, points))
    work, theirs = (
        "`fit`, torus, degree 4, 1,000,000 points",
        f"`numpy.linalg.qr` of its monomials, R only: {peer:.3g} s",
    )
    share, size = peak / matrix.nbytes, f"that matrix: {matrix.nbytes / 1e6:.0f} MB"
    return [
        Row(work, f"{ours:.3g} s", theirs, f"{ours / peer:.2f}", "ratio ≤ 1.5", ours <= 1.5 * peer),
        Row("its memory", f"{peak / 1e6:.0f} MB", size, f"{share:.2f}", "ratio ≤ 0.25", share <= 0.25),
    ]


def million(repeats: int) -> list[Row]:
    ours, words = timed_million(repeats)
    points = algset.datasets.torus_and_cylinder(MILLION, noise=NOISE).points
    peer = timed(partial(KMeans(8, n_init=10, random_state=0).fit, points), repeats)[0]
    work, theirs = "`decompose`, torus and cylinder, 1,000,000 points", f"`KMeans(8, n_init=10)`: {peer:.3g} s"
    return [Row(work, words, theirs, f"{ours / peer:.2f}", "ratio ≤ 1, under 5 s", ours <= min(peer, 5))]


def ten_million(repeats: int) -> list[Row]:
    data, peer = algset.datasets.torus_and_cylinder(10 * MILLION, noise=NOISE), timed_million(repeats)[0]
    ours, words = timed_decomposition(data.points, data.labels, 4, repeats)
    peak, size = peak_bytes(partial(algset.decompose, data.points)), data.points.nbytes
    work, ratio = "`decompose`, torus and cylinder, 10,000,000 points", ours / peer
    total, share = f"{(size + peak) / 1e6:.0f} MB", 1 + peak / size
    return [
        Row(work, words, f"a million: {peer:.3g} s", f"{ratio:.2f}", "ratio ≤ 12", 0 < ratio <= 12),
        Row(
            "its memory, with the input",
            total,
            f"the input: {size / 1e6:.0f} MB",
            f"{share:.2f}",
            "ratio ≤ 3",
            share <= 3,
        ),
    ]


def start(repeats: int) -> list[Row]:
    """New processes that share an empty cache of compiled kernels: the first fills it, and the others read it."""
    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.check_output, env=os.environ | {"NUMBA_CACHE_DIR": folder}, text=True)
        cold, *warm = [np.array(run([sys.executable, "-c", FIRST_CALL]).split(), float) for _ in range(1 + repeats)]
    imported, loaded = np.min(warm, axis=0)
    return [
        Row("`import algset`", f"{imported:.2g} s", "", "", "under 0.5 s", imported < 0.5),
        Row("Extra for the first `decompose` of a process (imports)", f"{loaded:.2g} s", "", "", "", None),
        Row("Extra for the first after installing (compilation)", f"{cold[1]:.3g} s", "", "", "", None),
    ]


ROWS = {
    row.__name__.replace("_", "-"): row
    for row in (
        torus_and_cylinder,
        two_circles,
        sphere_plane_line,
        five_surfaces,
        clutter,
        depth_frame,
        fit_million,
        million,
        ten_million,
        start,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=ROWS, help="measure one row")
    parser.add_argument("--repeats", type=int, default=3, help="how often to time each")
    arguments = parser.parse_args()

    print("| Work | algset | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|")
    for name in [arguments.only] if arguments.only else ROWS:
        for *cells, met in ROWS[name](arguments.repeats):
            print("|", " | ".join([*cells, "" if met is None else "yes" if met else "**no**"]), "|", flush=True)
    machine = f"{joblib.cpu_count()} cores of {platform.machine()} {platform.system()}"
    print(f"\nBest of {arguments.repeats} on {machine}, Python {platform.python_version()}, numpy {np.__version__}.")


if __name__ == "__main__":
    main()
