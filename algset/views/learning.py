"""Learning curves: what a few labels are worth once the components are known."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from ..classification.labels import read_labels
from ..classification.rule import UnionRule
from ..data.arguments import generator
from ..polynomials.arrays import Floats, Integers
from ..results import Decomposition
from .scene import as_array
from .static import LITERAL, Picture
from .style import colour

_DRAWS, _MOST_LABELS, _MOST_TESTS = 10, 256, 1000
_FEWEST = 4

# From labelled points and their classes to the predicted classes of some test points.
Predictor = Callable[[Floats, Integers], Integers]


def plot_learning_curve(
    result: Decomposition, points: Any, classes: Any, rivals: Mapping[str, Any], random_state: Any
) -> Picture:
    array, codes = _labelled_points(result, points, classes)
    learners = [partial(_by_components, result), *(partial(_by_rival, rival) for rival in rivals.values())]
    counts, scores = accuracies(learners, array, codes, generator(random_state))
    figure = Picture(figsize=(6.4, 3.6), layout="constrained")
    axes, lines = figure.add_subplot(), []
    for place, own in enumerate(scores):
        lines += axes.plot(counts, own.mean(axis=0), "o-", color=colour(place), markersize=4)
        axes.fill_between(counts, *np.quantile(own, [0.1, 0.9], axis=0), color=colour(place), alpha=0.2, linewidth=0)
    axes.set(xscale="log", xlabel="labels, drawn from each class in turn", ylabel="accuracy")
    axes.set_title(f"Mean and 10–90% band of {_DRAWS} draws", fontsize="medium", loc="left")
    axes.set_xticks(counts, list(map(str, counts)))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(lines, ["union of components", *map(str, rivals)], loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set(**LITERAL)
    return figure


def accuracies(
    learners: Sequence[Callable[[Floats], Predictor]], points: Floats, codes: Integers, rng: np.random.Generator
) -> tuple[list[int], Floats]:
    """Doubling counts of labels, from one for each class, and the (learners, draws, counts) test accuracies.

    A learner takes the test points first, so that it can prepare them once for all counts of labels.
    """
    kinds = int(codes.max()) + 1
    counts = [
        kinds * 2**power for power in range(8) if not power or kinds * 2**power <= min(len(codes) // 2, _MOST_LABELS)
    ]
    scores = np.empty((len(learners), _DRAWS, len(counts)))
    for draw in range(_DRAWS):
        halves = [np.array_split(rng.permutation(np.flatnonzero(codes == code)), 2) for code in range(kinds)]
        pools, tests = zip(*halves, strict=True)
        turns = np.concatenate([np.arange(len(pool)) for pool in pools])
        order = np.concatenate(pools)[np.argsort(turns, kind="stable")]
        test = rng.permutation(np.concatenate(tests))[:_MOST_TESTS]
        for place, learner in enumerate(learners):
            predictor = learner(points[test])
            for column, count in enumerate(counts):
                # With so few labels some components have none. The curve is there to show what that costs.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    predicted = predictor(points[order[:count]], codes[order[:count]])
                scores[place, draw, column] = np.mean(predicted == codes[test])
    return counts, scores


def _by_components(result: Decomposition, tests: Floats) -> Predictor:
    memberships = result.memberships(tests)

    def predictor(points: Floats, codes: Integers) -> Integers:
        return UnionRule.fit(result, points, codes, np.random.default_rng(0)).predict(tests, memberships)

    return predictor


def _by_rival(rival: Any, tests: Floats) -> Predictor:
    return lambda points, codes: clone(rival).fit(points, codes).predict(tests)


def _labelled_points(result: Decomposition, points: Any, classes: Any) -> tuple[Floats, Integers]:
    array = as_array(points, result.columns)
    names, codes = read_labels(classes, len(array), None)
    usable = (codes >= 0) & np.isfinite(array).all(axis=1)
    if len(names) < 2 or np.bincount(codes[usable], minlength=len(names)).min() < _FEWEST:
        raise ValueError(f"A learning curve needs two or more classes, with at least {_FEWEST} finite points in each.")
    return array[usable], codes[usable]
