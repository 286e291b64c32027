import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from algset import VanishingFeatures, datasets


@parametrize_with_checks([VanishingFeatures()])
def test_common_checks(estimator, check):
    check(estimator)


def classifier(**options):
    return make_pipeline(VanishingFeatures(**options), StandardScaler(), LogisticRegression())


def test_generators_vanish_on_fresh_points_of_their_class_and_on_no_other():
    train, test = (datasets.torus_and_cylinder(400, random_state=seed) for seed in (0, 1))
    model = VanishingFeatures(tolerance=1e-6).fit(train.points, np.array(["ring", "pipe"])[train.labels])
    assert [degrees.min() for degrees in model.degrees_] == [2, 4]
    features, ring = model.transform(test.points), np.char.startswith(model.get_feature_names_out().astype(str), "ring")
    own = (test.labels == 0)[:, None] == ring
    assert features[own].max() < 1e-6
    assert np.mean(features, axis=0, where=~own).min() > 1e-3


def test_a_linear_classifier_on_them_separates_crossing_surfaces_and_a_wide_table():
    train, test = (datasets.torus_and_cylinder(600, noise=0.01, random_state=seed) for seed in (0, 1))
    assert classifier().fit(train.points, train.labels).score(test.points, test.labels) > 0.95
    points, truth = load_digits(n_class=4, return_X_y=True)
    assert classifier().fit(points[::2], truth[::2]).score(points[1::2], truth[1::2]) > 0.97


def test_a_class_on_which_nothing_vanishes_keeps_its_best_polynomial():
    points = np.random.default_rng(0).normal(size=(200, 2))
    model = VanishingFeatures(2, tolerance=1e-3).fit(points, np.arange(200) % 3 - 1)
    assert [degrees.tolist() for degrees in model.degrees_] == [[2], [2]]


@pytest.mark.parametrize("options", [{"degree": 0}, {"tolerance": 0}, {"tolerance": "small"}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        VanishingFeatures(**options).fit(np.eye(2), [0, 1])
