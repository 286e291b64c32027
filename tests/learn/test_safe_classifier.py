from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from algset import SafeLeastSquaresClassifier


@parametrize_with_checks(
    [SafeLeastSquaresClassifier()],
    expected_failed_checks=lambda _: {
        "check_classifiers_classes": "It uses the labels -1 and +1, which are ambiguous."
    },
)
def test_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_no_labelling_makes_it_worse_than_ridge(classes, offset):
    rng, gains = np.random.default_rng(0), []
    for _ in range(8):
        rows = np.r_[rng.normal(size=(6, 2)), 5 * rng.normal(size=(4, 2))] + offset
        known = np.arange(6) % classes
        safe = SafeLeastSquaresClassifier(alpha=0.5).fit(rows, np.r_[known, [-1] * 4])
        ridge = RidgeClassifier(alpha=0.5).fit(rows[:6], known)
        guesses = np.array([np.r_[known, guess] for guess in product(range(classes), repeat=4)])
        targets = np.where(guesses[..., None] == ([1] if classes == 2 else range(classes)), 1, -1)
        before, after = (
            ((model.decision_function(rows).reshape(10, -1) - targets) ** 2).sum(axis=(1, 2))
            + 0.5 * np.sum(model.coef_**2)
            for model in (ridge, safe)
        )
        assert np.all(before - after >= safe.gain_.sum() - 1e-6)
        gains.append(safe.gain_.sum())
    assert max(gains) > 1


def test_the_score_leaves_out_unlabelled_rows():
    rows, y = [[-1], [1], [2], [-2]], [0, 1, -1, -1]
    model = SafeLeastSquaresClassifier().fit(rows, y)
    assert model.score(rows, y) == 1
    assert model.score(rows, [0, -1, 0, -1], sample_weight=[3, 9, 1, 9]) == 0.75
