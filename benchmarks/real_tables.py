"""Learning curves on ordinary tables, beside graph methods and supervised ones: python benchmarks/real_tables.py"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from algset import Decomposition, UnionClassifier

LABELS = (1, 5, 25)
LEARNERS = ("UnionClassifier", "Poisson learning", "label spreading", "SVM", "logistic regression")
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#999999")
NEIGHBOURS = 10


def tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "iris", *datasets.load_iris(return_X_y=True)
    for name, bunch in {"wine": datasets.load_wine(), "breast cancer": datasets.load_breast_cancer()}.items():
        yield name, scale(bunch.data), bunch.target
    yield "digits", *datasets.load_digits(return_X_y=True)
    yield "moons", *datasets.make_moons(400, noise=0.15, random_state=11)
    # The classes overlap: a patient's disease progresses more or less than the median.
    patients, progression = datasets.load_diabetes(return_X_y=True)
    yield "diabetes", scale(patients), (progression > np.median(progression)).astype(int)


def poisson_learning(points: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Calder, Cook, Thorpe and Slepčev (2020), by 300 Jacobi steps on a graph with self-tuning Gaussian weights."""
    edges = kneighbors_graph(points, NEIGHBOURS, mode="distance")
    radii = np.repeat(edges.max(axis=1).toarray().ravel(), NEIGHBOURS)
    edges.data = np.exp(-4 * (edges.data / radii) ** 2)
    edges += edges.T
    indicators = y[:, None] == np.arange(y.max() + 1)
    sources = indicators - np.outer(y >= 0, indicators[y >= 0].mean(axis=0))
    potentials, degrees = np.zeros_like(sources), np.asarray(edges.sum(axis=1))
    for _ in range(300):
        potentials = (edges @ potentials + sources) / degrees
    return potentials.argmax(axis=1)


def draw_labels(truth: np.ndarray, each: int, seed: int) -> np.ndarray:
    rng, y = np.random.default_rng(seed), np.full(len(truth), -1)
    for label in np.unique(truth):
        y[rng.permutation(np.flatnonzero(truth == label))[:each]] = label
    return y


def accuracies(points: np.ndarray, truth: np.ndarray, y: np.ndarray, found: Decomposition) -> list[float]:
    """Of each learner, on the rows without a label."""
    spreading = LabelSpreading("knn", n_neighbors=NEIGHBOURS, alpha=0.8, max_iter=100)
    answers = [
        UnionClassifier(decomposition=found).fit(points, y).transduction_,
        poisson_learning(points, y),
        spreading.fit(points, y).transduction_,
        *(
            model.fit(points[y >= 0], y[y >= 0]).predict(points)
            for model in (SVC(C=10), LogisticRegression(max_iter=1000))
        ),
    ]
    return [np.mean((answer == truth)[y < 0]) for answer in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images/real_tables.png")
    options, figure = parser.parse_args(), Figure((9, 5.4), layout="constrained")
    # Label spreading leaves rows that no label reaches at 0 / 0, and a draw may leave a component without a label.
    warnings.simplefilter("ignore")
    print(f"| table | labels a class | {' | '.join(LEARNERS)} |\n{'|---' * (len(LEARNERS) + 2)}|")
    seconds = {}
    for axes, (name, points, truth) in zip(figure.subplots(2, 3, sharex=True).flat, tables(), strict=True):
        # The components are searched for once, in the fit that is timed.
        start = time.process_time()
        found = UnionClassifier().fit(points, draw_labels(truth, 1, 0)).decomposition_
        seconds[name], means = time.process_time() - start, []
        for each in LABELS:
            draws = (draw_labels(truth, each, seed) for seed in range(options.draws))
            means.append(np.mean([accuracies(points, truth, y, found) for y in draws], axis=0))
            print(f"| {name} | {each} |", *(f"{mean:.3f} |" for mean in means[-1]), flush=True)
        for learner, colour, curve in zip(LEARNERS, COLOURS, np.transpose(means), strict=True):
            axes.plot(LABELS, curve, ".-", color=colour, label=learner, linewidth=3 if learner == LEARNERS[0] else 1.3)
        axes.set(xscale="log", title=name)
        axes.set_xticks(LABELS, map(str, LABELS))
        axes.minorticks_off()
    print("\nCPU seconds of a default fit:", ", ".join(f"{name} {value:.1f}" for name, value in seconds.items()))
    figure.suptitle(f"Accuracy against the labels for each class, mean of {options.draws} draws", fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False, fontsize=9)
    figure.savefig(options.output, dpi=90)


if __name__ == "__main__":
    main()
