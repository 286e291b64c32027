"""The literature's methods beside the default, told the number of components: python benchmarks/methods.py"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from scipy.linalg import orth
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import PolynomialFeatures

from algset import datasets, decompose
from algset.baselines import gpca, greedy, ssc
from algset.baselines.subspaces import Kernel, homogeneous, unit_rows

DRAWS = 3
Method = Callable[[np.ndarray, int, int, np.random.Generator], np.ndarray]


def flats(dimensions: list[int], columns: int, noise: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """200 points on each of some random flats that pass near the origin."""
    rng = np.random.default_rng(seed)
    pieces = [
        rng.normal(0, 0.3, columns) + rng.uniform(-2, 2, (200, d)) @ orth(rng.normal(size=(columns, d))).T
        for d in dimensions
    ]
    points = np.vstack(pieces)
    return points + rng.normal(0, noise, points.shape), np.repeat(range(len(pieces)), 200)


def sampled(generator: Callable) -> Callable[[float, int], tuple[np.ndarray, np.ndarray]]:
    def draw(noise: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        data = generator(noise=noise, random_state=seed)
        return data.points, data.labels

    return draw


def monomials(points: np.ndarray, degree: int) -> np.ndarray:
    vectors = homogeneous(points)
    return PolynomialFeatures(degree).fit_transform(vectors[:, 1:] / vectors[:, :1])


def on_features(method, features: Callable[[np.ndarray], np.ndarray]) -> Method:
    """A kernel method on some function of the plain monomials."""
    return lambda points, degree, k, rng: method.cluster_kernel(
        Kernel(unit_rows(features(monomials(points, degree))), 1), k, rng
    )


def on_wider_kernel(method, scale: float) -> Method:
    """A kernel method on (1 + scale²·⟨x, x′⟩)^degree."""
    return lambda points, degree, k, rng: method.cluster_kernel(
        Kernel(unit_rows(homogeneous(points) * np.r_[1, [scale] * points.shape[1]]), degree), k, rng
    )


def through_decompose(method: str) -> Method:
    return lambda points, degree, k, rng: (
        decompose(points, degree, n_components=k, method=method, random_state=rng).labels
    )


SCENES = {
    "5 flats in R³⁰": (lambda noise, seed: flats([2, 3, 4, 5, 6], 30, noise, seed), 1),
    "3 planes in R³": (lambda noise, seed: flats([2, 2, 2], 3, noise, seed), 1),
    "2 graphs": (sampled(datasets.graphs), 3),
    "torus, cylinder": (sampled(datasets.torus_and_cylinder), 4),
}
METHODS = {f'`method="{name}"`': through_decompose(name) for name in ("auto", "ssc", "greedy", "gpca")}
# The clusters themselves, before any set is fitted to them.
VARIANTS: dict[str, Method] = {
    "ssc": ssc.cluster,
    "ssc, plain monomials": on_features(ssc, np.asarray),
    "ssc, whitened monomials": on_features(ssc, orth),
    "ssc, points × ½": on_wider_kernel(ssc, 0.5),
    "ssc, points × 2": on_wider_kernel(ssc, 2),
    "greedy": greedy.cluster,
    "greedy, whitened monomials": on_features(greedy, orth),
    "gpca": gpca.cluster,
}


def accuracy(truth: np.ndarray, labels: np.ndarray) -> float:
    """The share of points in the right cluster, under the best pairing. An outlier's label is wrong."""
    counts = confusion_matrix(truth, labels, labels=range(max(truth.max(), labels.max()) + 1))
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / len(truth)


def mean_accuracy(method: Method, draw: Callable, degree: int, noise: float) -> str:
    scores = []
    for seed in range(DRAWS):
        points, truth = draw(noise, seed)
        try:
            labels = method(points - points.mean(axis=0), degree, truth.max() + 1, np.random.default_rng(seed))
        except ValueError as error:
            if "monomials" not in str(error):
                raise
            return "refused"
        scores.append(accuracy(truth, labels))
    return f"{np.mean(scores):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", action="store_true", help="score the bare clusters, under other fair settings")
    methods = VARIANTS if parser.parse_args().variants else METHODS
    print(f"Mean accuracy over {DRAWS} draws, at noise 0 / 0.01.\n")
    print(f"| method | {' | '.join(SCENES)} | CPU seconds for the row |\n{'|---' * (len(SCENES) + 2)}|")
    for name, method in methods.items():
        start = time.process_time()
        cells = [" / ".join(mean_accuracy(method, *scene, noise) for noise in (0, 0.01)) for scene in SCENES.values()]
        print(f"| {name} | {' | '.join(cells)} | {time.process_time() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main()
