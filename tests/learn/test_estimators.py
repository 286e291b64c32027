import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from algset import (
    ComponentClustering,
    ComponentFeatures,
    SafeLeastSquaresClassifier,
    UnionClassifier,
    datasets,
    decompose,
    union_erm,
)

CROSSING = [0.5, 0.75**0.5]


def circles(centres=(0, 1), noise=0.01, seed=0, each=200):
    """Unit circles along the first axis. Row i is on circle i mod k, and the first rows are far from crossings."""
    rng, truth = np.random.default_rng(seed), np.arange(each * len(centres)) % len(centres)
    angles = np.r_[[np.pi / 2] * len(centres), rng.uniform(0, 2 * np.pi, len(truth) - len(centres))]
    points = np.c_[np.cos(angles) + np.array(centres)[truth], np.sin(angles)]
    return points + noise * rng.normal(size=points.shape), truth


def first_labels(values, count, marker=-1):
    return [*values, *[marker] * (count - len(values))]


@pytest.fixture(scope="module")
def two():
    points, truth = circles()
    return points, truth, decompose(points, 2)


@pytest.fixture(scope="module")
def three():
    points, truth = circles((0, 1, 5))
    return points, truth, decompose(points, 2)


def expected_failures(estimator):
    if isinstance(estimator, UnionClassifier):
        return {"check_classifiers_classes": "It uses the labels -1 and +1, which are ambiguous."}
    return {"check_clustering": "Blobs are no algebraic sets."}


@pytest.mark.filterwarnings("ignore:No component was found", "ignore:The class")
@parametrize_with_checks(
    [ComponentClustering(2), ComponentFeatures(2), UnionClassifier(1), UnionClassifier(1, rule="linear")],
    expected_failed_checks=expected_failures,
)
def test_common_checks(estimator, check):
    check(estimator)


def test_clustering_finds_crossing_circles_and_names_variables(two):
    points, truth, _ = two
    frame = pd.DataFrame(points, columns=["east", "north"])
    model = ComponentClustering(2).fit(frame)
    assert adjusted_rand_score(truth, model.labels_) > 0.93
    assert model.predict(frame).tolist() == model.labels_.tolist()
    assert [variable.name for variable in model.decomposition_[0].variables] == ["east", "north"]


@pytest.mark.parametrize(("kind", "columns"), [("generators", 2), ("distances", 2), ("memberships", 3)])
def test_features_are_named_and_tell_the_components_apart(two, kind, columns):
    points, truth, found = two
    model = ComponentFeatures(kind=kind, decomposition=found).set_output(transform="pandas")
    features = model.fit_transform(points)
    assert features.shape == (400, columns)
    assert features.columns[1].startswith("component1_")
    assert adjusted_rand_score(truth, features.iloc[:, 0] < features.iloc[:, 1]) > 0.93


def test_squared_generators_are_squared_distances_near_a_space_curve_anywhere():
    points = np.c_[circles((0,))[0], np.random.default_rng(1).normal(0, 0.01, 200)] + 1e6
    model = ComponentFeatures(2).fit(points)
    features = model.transform(points)
    assert features.shape == (200, 2)
    assert features.sum(axis=1) == pytest.approx(model.decomposition_.distances(points)[:, 0] ** 2, rel=0.1)


def test_equation_8_separates_two_components_without_labels(two, three):
    points, _, found = two
    assert np.mean((ComponentFeatures(decomposition=found).fit(points).contrast(points) < 0) == found.labels) > 0.98
    with pytest.raises(ValueError, match="there are 3"):
        ComponentFeatures(decomposition=three[2]).fit(points).contrast(points)


@pytest.mark.parametrize("rule", ["erm", "linear"])
@pytest.mark.parametrize(("classes", "marker"), [((0, 1), -1), ((1, -1), 0), (("b", "a"), None)])
def test_one_label_per_component_is_enough(two, rule, classes, marker):
    (points, truth, found), (fresh, answers) = two, circles(seed=1)
    model = UnionClassifier(rule=rule, unlabeled=marker, decomposition=found)
    model.fit(points, first_labels(classes, 400, marker))
    assert model.score(fresh, np.array(classes)[answers]) > 0.97
    assert np.mean(model.transduction_ == np.array(classes)[truth]) > 0.97
    assert model.predict_proba(fresh).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("classes", [(5, 6, 7), (5, 6, 5)])
def test_many_components_and_classes(three, classes):
    points, truth, found = three
    model = UnionClassifier(decomposition=found).fit(points, first_labels(classes, 600))
    assert model.score(points, np.array(classes)[truth]) > 0.98


def test_the_torus_and_cylinder_need_two_labels():
    train, test = (datasets.torus_and_cylinder(noise=0.01, random_state=seed) for seed in (0, 1))
    y = np.full(len(train.points), -1)
    y[[np.argmax(train.labels == 0), np.argmax(train.labels == 1)]] = 0, 1
    assert UnionClassifier().fit(train.points, y).score(test.points, test.labels) >= 0.97


def test_labels_at_a_crossing_do_not_flip_a_component(two):
    points, truth, found = two
    rows = np.r_[[CROSSING], points]
    for label in (0, 1):
        model = UnionClassifier(decomposition=found).fit(rows, first_labels([label, 0, 1, 0, 1], 401))
        assert model.score(points, truth) > 0.97
        union = union_erm(found, rows[:3], [2 * label - 1, -1, 1])
        assert np.mean(union.predict(points) == 2 * truth - 1) > 0.97
        assert 0.2 < union.errors < 0.8


def test_the_erm_on_fitted_sets_has_the_fewest_expected_errors(three):
    points, _, found = three
    rng, picks = np.random.default_rng(0), np.indices((2, 2, 2)).reshape(3, -1)
    for _ in range(10):
        rows, signs = np.r_[points[rng.choice(600, 6)], [CROSSING, [9, 9]]], rng.choice([-1, 1], 8)
        errors = np.abs(found.memberships(rows)[:, :3] @ picks - (signs > 0)[:, None]).sum(axis=0)
        assert union_erm(found, rows, signs).errors == pytest.approx(errors.min(), abs=3e-3)
    union = union_erm(list(found), points[:3], [1, -1, 1])
    assert union.predict([[-1, 0], [2, 0], [6, 0], [9, 9]]).tolist() == [1, -1, 1, -1]


@pytest.mark.parametrize("given", [[0, 1], [0, 1, 0, -1, -1, 1]])
def test_a_component_with_no_label_or_a_tie_is_reported_and_suggested(three, given):
    points, truth, found = three
    y = np.array(first_labels(given, 600))
    with pytest.warns(UserWarning, match="is a guess"):
        model = UnionClassifier(decomposition=found).fit(points, y)
    assert model.undecided_.tolist() == found.predict([[6, 0]]).tolist()
    assert model.predict_proba([[6, 0], [1e6, 1e6]]) == pytest.approx(np.full((2, 2), 0.5), abs=0.01)
    assert truth[model.suggest()].tolist() == [2]
    assert np.bincount(truth[model.suggest(4)]).tolist() == [1, 1, 2]
    assert set(y[model.suggest(1000)]) == {-1}
    y[model.suggest()] = 1
    assert not model.fit(points, y).suggest().size


@pytest.mark.parametrize("rule", ["erm", "linear"])
def test_labelled_outliers_name_the_class_of_outliers(rule):
    points = np.r_[[[0.5, 0], [1, 1]], circles((0,))[0]]
    model = UnionClassifier(2, rule=rule).fit(points, first_labels(["off", "off", "on", "on"], 202))
    assert model.predict([[-1, 0], [0, 0], [0.5, 5]]).tolist() == ["on", "off", "off"]


def test_a_class_that_wins_no_component_is_reported(two):
    points, _, found = two
    with pytest.warns(UserWarning, match=r"classes \[1\] win no component.*unlabeled=-1"):
        UnionClassifier(decomposition=found).fit(points, first_labels([1, -1], 400, marker=0))


@pytest.mark.parametrize("rule", ["erm", "linear"])
def test_exact_equations_replace_the_fitted_ones(rule):
    points, truth = circles(noise=1e-4)
    model = UnionClassifier(2, rule=rule, exact=True).fit(points, first_labels([0, 1], 400))
    assert model.score(points, truth) > 0.99
    assert sorted(model.decomposition_.distances([[4, 0]])[0]) == pytest.approx([2, 3], abs=1e-12)
    with pytest.raises(ValueError, match="no exact form"):
        model.fit(np.pi * points, first_labels([0, 1], 400))


def test_finding_nothing_is_reported():
    points = np.random.default_rng(0).uniform(size=(100, 2))
    with pytest.warns(UserWarning, match="No component"):
        assert set(UnionClassifier(2).fit(points, first_labels([3, 4, 4], 100)).predict(points)) == {4}
    with pytest.warns(UserWarning, match="No component"):
        assert ComponentFeatures(2).fit_transform(points).shape == (100, 0)


def test_a_decomposition_survives_cloning_and_is_not_searched_again(two, monkeypatch):
    points, truth, found = two
    monkeypatch.delattr("algset.learn.estimator.decompose")
    model = clone(UnionClassifier(decomposition=found)).fit(points[:2], [0, 1])
    assert pickle.loads(pickle.dumps(model)).score(points, truth) > 0.97


@pytest.mark.filterwarnings("ignore:No component was found", "ignore:The class")
def test_a_grid_search_over_a_pipeline_finds_the_degree():
    points, truth = circles(noise=0, each=80)
    frame, y = pd.DataFrame(points, columns=["a", "b"]), np.where(np.arange(160) % 10 < 2, truth, -1)
    pipeline = make_pipeline(StandardScaler(), UnionClassifier()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"unionclassifier__degree": [1, 2]}, cv=KFold(2)).fit(frame, y)
    assert search.best_params_ == {"unionclassifier__degree": 2}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize("kind", ["generators", "memberships"])
def test_features_compose_with_the_safe_classifier(two, kind):
    points, truth, found = two
    pipeline = make_pipeline(ComponentFeatures(kind=kind, decomposition=found), SafeLeastSquaresClassifier(alpha=1e-3))
    y = first_labels([0, 1], 400)
    assert pipeline.fit(points, y).score(points, truth) > 0.9 > clone(pipeline[-1]).fit(points, y).score(points, truth)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (UnionClassifier(rule="svm"), "rule must be"),
        (ComponentFeatures(kind="squares"), "kind must be"),
        (UnionClassifier(decomposition=[]), "result of algset.decompose"),
    ],
)
def test_bad_options_are_named(two, model, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        model.fit(*two[:2])


def test_a_decomposition_of_other_columns_is_refused(two):
    with pytest.raises(ValueError, match="3 columns, but the decomposition has 2"):
        ComponentClustering(decomposition=two[2]).fit(np.eye(3))
