"""Redraw Figures 1 to 4 of Globerson, Livni and Shalev-Shwartz: python benchmarks/learning_curves.py"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from algset import AlgebraicSet, UnionClassifier, datasets, decompose
from algset.theory import HardFamily

VARIANCES = (0, 0.001, 0.01, 0.1)
LABELS = (2, 8, 32, 128, 1024)
COLOURS = np.array(["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000"])
ERM, REFERENCE = "union ERM", "nearest true set"
Scores = dict[str, list[float]]


def decompositions(points: np.ndarray) -> dict:
    return {"default": decompose(points, 4), "ssc": decompose(points, 4, n_components=2, method="ssc")}


def tuned_svm(train: np.ndarray, y: np.ndarray, rest: np.ndarray) -> list[np.ndarray]:
    """Predictions for ``rest`` under each setting. The kernel has a unit diagonal, which keeps high degrees stable."""
    vectors = np.c_[np.ones(len(train) + len(rest)), np.r_[train, rest]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors[: len(train)].T
    kernel, guesses = np.ones_like(cosines), []
    for _ in range(8):
        kernel *= cosines
        models = (SVC(C=penalty, kernel="precomputed").fit(kernel[: len(train)], y) for penalty in (1, 100))
        guesses += [model.predict(kernel[len(train) :]) for model in models]
    return guesses


def tuned_spreading(train: np.ndarray, y: np.ndarray, rest: np.ndarray) -> list[np.ndarray]:
    models = (LabelSpreading("knn", n_neighbors=k, alpha=a, max_iter=200) for k in (7, 15) for a in (0.2, 0.95))
    return [model.fit(train, y).predict(rest) for model in models]


def one_draw(variance: float, seed: int) -> tuple[Scores, np.ndarray, dict]:
    """Each learner's test accuracy for each count of labels, with the training points and their decompositions.

    The rivals are tuned on 500 further labels, which the others never see.
    """
    rng = np.random.default_rng(seed)
    train, tuning, test = (
        datasets.torus_and_cylinder(count, noise=variance**0.5, random_state=rng) for count in (2000, 500, 1000)
    )
    found, scores = decompositions(train.points), defaultdict(list)
    learners = {
        ERM: UnionClassifier(decomposition=found["default"]),
        "linear rule": UnionClassifier(rule="linear", decomposition=found["default"]),
        "paper's pipeline": UnionClassifier(rule="linear", decomposition=found["ssc"]),
    }
    size = np.sqrt(train.points.var(axis=0).sum())
    points, rest = train.points / size, np.r_[tuning.points, test.points] / size
    orders = np.array([rng.permutation(np.flatnonzero(train.labels == c))[: LABELS[-1] // 2] for c in (0, 1)])
    nearest = np.argmin([AlgebraicSet(equations).distances(test.points) for equations in test.equations], axis=0)
    for count in LABELS:
        rows, y = orders[:, : count // 2].ravel(), np.full(len(points), -1)
        y[rows] = train.labels[rows]
        for name, learner in learners.items():
            scores[name].append(learner.fit(train.points, y).score(test.points, test.labels))
        rivals = {
            "polynomial SVM": tuned_svm(points[rows], y[rows], rest),
            "label spreading": tuned_spreading(points, y, rest),
        }
        for name, guesses in rivals.items():
            best = max(guesses, key=lambda guess: np.mean(guess[: len(tuning.labels)] == tuning.labels))
            scores[name].append(np.mean(best[len(tuning.labels) :] == test.labels))
        scores[REFERENCE].append(np.mean(nearest == test.labels))
    return scores, train.points, found


def one_label_each(seed: int) -> float:
    """The test accuracy at noise 0.01, with one random label on the torus and one on the cylinder."""
    rng = np.random.default_rng(seed)
    train, test = (datasets.torus_and_cylinder(noise=0.01, random_state=rng) for _ in range(2))
    y = np.full(len(train.points), -1)
    y[[rng.choice(np.flatnonzero(train.labels == c)) for c in (0, 1)]] = 0, 1
    return UnionClassifier().fit(train.points, y).score(test.points, test.labels)


def scatter(axes: Axes, points: np.ndarray, labels: np.ndarray, title: str) -> None:
    axes.scatter(*points.T, c=np.where(labels < 0, "#aaaaaa", COLOURS[labels % len(COLOURS)]), s=2, linewidths=0)
    axes.set_box_aspect(np.ptp(points, axis=0), zoom=1.3)
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def five_surfaces() -> Figure:
    data, figure = datasets.five_surfaces(), Figure((7, 3.4), layout="constrained")
    found = decompose(data.points, data.degree)
    left, right = figure.subplots(1, 2, subplot_kw={"projection": "3d"})
    scatter(left, data.points, np.full(len(data.points), -1), "the points")
    scatter(right, data.points, found.labels, f"{len(found)} components found")
    return figure


def hard_family() -> Figure:
    family, figure = HardFamily(6), Figure((7, 2.6), layout="constrained")
    member, axes = family.member([1, -1, -1, 1, -1, 1]), figure.subplots()
    x = np.linspace(-1, 1, 400)
    heights = np.polynomial.polynomial.polyval(x, np.array(member.coefficients, float) / float(family.radius))
    for sign, colour in zip((1, -1), COLOURS, strict=False):
        axes.plot(x, sign * heights, color=colour, label=f"label {sign:+}")
        centres = [float(centre[0]) for centre, y in zip(family.centres, member.labels, strict=True) if y == sign]
        axes.vlines(centres, 1, 3, color=colour, linewidth=7, alpha=0.4)
    axes.set(xlabel="x0", ylabel="x1, in radii of the balls")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def clusters(first_draws: list[tuple[np.ndarray, dict]]) -> Figure:
    figure = Figure((9, 4.2), layout="constrained")
    grid = figure.subplots(2, len(VARIANCES), subplot_kw={"projection": "3d"})
    for column, variance, (points, found) in zip(grid.T, VARIANCES, first_draws, strict=True):
        for axes, (name, decomposition) in zip(column, found.items(), strict=True):
            scatter(axes, points, decomposition.labels, f"{name}, σ² = {variance}")
    return figure


def curves(tables: list[dict[str, np.ndarray]]) -> Figure:
    figure = Figure((9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(VARIANCES), sharey=True)
    for axes, variance, table in zip(panels, VARIANCES, tables, strict=True):
        for colour, (name, scores) in zip(COLOURS, table.items(), strict=False):
            style = {"color": "black", "linestyle": ":"} if name == REFERENCE else {"color": colour, "marker": "."}
            # The ERM is drawn wide, so that it shows beneath those that equal it.
            axes.plot(LABELS, scores.mean(axis=0), label=name, linewidth=3.5 if name == ERM else 1.3, **style)
            if name != REFERENCE:
                axes.fill_between(LABELS, *np.quantile(scores, [0.1, 0.9], axis=0), color=colour, alpha=0.15, lw=0)
        axes.set(xscale="log", xlabel="labels", title=f"σ² = {variance}", ylim=(0.4, 1.02))
        axes.set_xticks(LABELS, map(str, LABELS))
        axes.minorticks_off()
    panels[0].set_ylabel("test accuracy")
    figure.suptitle(f"Mean and 10–90% band of {len(tables[0][ERM])} draws", fontsize=10)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False, fontsize=9
    )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    options = parser.parse_args()
    # A failed clustering leaves components without labels. That shows in the accuracy.
    warnings.filterwarnings("ignore", "The class")
    # Label spreading leaves rows that no label reaches at 0 / 0.
    warnings.filterwarnings("ignore", module="sklearn.semi_supervised")
    scores = [one_label_each(seed) for seed in range(options.draws)]
    print(f"One label on each, at noise 0.01: mean accuracy {np.mean(scores):.3f}, least {min(scores):.3f}.\n")
    tables, first_draws = [], []
    print(f"| σ² | learner | {' | '.join(f'{n} labels' for n in LABELS)} |\n{'|---' * (len(LABELS) + 2)}|")
    for variance in VARIANCES:
        draws = [one_draw(variance, seed) for seed in range(options.draws)]
        tables.append({name: np.array([scores[name] for scores, *_ in draws]) for name in draws[0][0]})
        first_draws.append(draws[0][1:])
        for name, table in tables[-1].items():
            print(f"| {variance} | {name} |", *(f"{mean:.3f} |" for mean in table.mean(axis=0)), flush=True)
    figures = {
        "five_surfaces": five_surfaces(),
        "hard_family": hard_family(),
        "noise_clusters": clusters(first_draws),
        "learning_curves": curves(tables),
    }
    options.output.mkdir(parents=True, exist_ok=True)
    for name, figure in figures.items():
        figure.savefig(options.output / f"{name}.png", dpi=90)


if __name__ == "__main__":
    main()
