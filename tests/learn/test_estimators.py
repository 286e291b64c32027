import pickle
import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

from algset import (
    ComponentClustering,
    ComponentFeatures,
    SafeLeastSquaresClassifier,
    UnionClassifier,
    VanishingFeatures,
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


def test_the_only_label_of_a_class_goes_to_the_crossing_set_that_has_no_other(two):
    points, truth, found = two
    model = UnionClassifier(decomposition=found).fit(np.r_[[CROSSING], points], first_labels([1, 0], 401))
    assert not model.undecided_.size
    assert model.score(points, truth) > 0.97


def test_the_erm_on_fitted_sets_has_the_fewest_expected_errors(three):
    points, _, found = three
    rng, picks = np.random.default_rng(0), np.indices((2, 2, 2)).reshape(3, -1)
    for _ in range(10):
        rows, signs = np.r_[points[rng.choice(600, 6)], [CROSSING, [9, 9]]], rng.choice([-1, 1], 8)
        errors = np.abs(found.memberships(rows)[:, :3] @ picks - (signs > 0)[:, None]).sum(axis=0)
        labelled = np.isin(range(3), found.predict(rows[:6]))
        union = union_erm(found, rows, signs)
        assert union.errors == pytest.approx(errors[np.isin(range(3), union.chosen) @ np.array([4, 2, 1])])
        assert union.errors <= errors[~picks[~labelled].any(axis=0)].min() + 1e-9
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


def test_where_nothing_is_found_the_fallback_decides_and_says_so():
    points = np.random.default_rng(0).uniform(size=(100, 2))
    y = np.where(np.arange(100) < 20, points[:, 0] > 0.5, -1)
    with warnings.catch_warnings(action="error"):
        model = UnionClassifier(2).fit(points, y)
    assert model.score(points, (points[:, 0] > 0.5).astype(int)) > 0.8
    assert len(model.fallback_rows_) == 100
    assert sum(model.fallback_weights_.values()) == pytest.approx(1)
    with pytest.warns(UserWarning, match="No component"):
        assert ComponentFeatures(2).fit_transform(points).shape == (100, 0)


@pytest.mark.parametrize("rule", ["erm", "linear"])
def test_many_labels_near_a_crossing_give_no_class_to_a_component_without_any(three, rule):
    points, truth, found = three
    with pytest.warns(UserWarning, match="is a guess"):
        model = UnionClassifier(rule=rule, decomposition=found).fit(points, truth - 1)
    assert model.undecided_.tolist() == found.predict([[-1, 0]]).tolist()
    assert np.median(model.predict_proba(points[truth == 0]).max(axis=1)) < 0.51
    union = union_erm(found, points[truth > 0], np.where(truth[truth > 0] == 1, 1, -1))
    assert union.chosen == tuple(found.predict([[2, 0]]))


@pytest.mark.parametrize("seed", range(3))
def test_nor_does_the_fallback_when_two_classes_cross_it(seed):
    points, truth = circles((0, 1, -1), noise=0.02, seed=seed)
    with pytest.warns(UserWarning, match="is a guess"):
        model = UnionClassifier(2).fit(points, truth - 1)
    assert np.median(model.predict_proba(points[truth == 0]).max(axis=1)) < 0.51


@pytest.mark.parametrize("rule", ["erm", "linear"])
@pytest.mark.parametrize("outliers", [[], [[3, 2]], [[3, 2], [-3, 2], [900, 900]]])
def test_far_rows_get_even_odds_whatever_outliers_have_labels(two, rule, outliers):
    points, _, found = two
    rows, y = np.r_[np.reshape(outliers, (-1, 2)), points], [2] * len(outliers) + [0, 1, 0, 1]
    with warnings.catch_warnings(action="ignore"):
        model = UnionClassifier(rule=rule, decomposition=found).fit(rows, first_labels(y, len(rows)))
    assert np.ptp(model.predict_proba([[1e3, 1e3], [900, 900], [0, -30]])) < 0.01


def test_a_component_of_two_classes_is_split_and_one_wrong_label_splits_none(three):
    points, truth, found = three
    classes, known = np.where((truth == 2) & (points[:, 1] > 0), 0, np.minimum(truth, 1)), np.arange(600) < 60
    y = np.where(known, classes, -1)
    y[0] = 1
    model = UnionClassifier(decomposition=found).fit(points, y)
    assert model.score(points, classes) > 0.95
    assert np.mean(truth[model.fallback_rows_] == 2) > 0.95


def test_labels_ask_for_as_many_components_as_classes(monkeypatch):
    rng, asked = np.random.default_rng(0), []
    x, truth = rng.uniform(-1, 1, 400), np.arange(400) % 2
    points = np.c_[x, (0.04 * truth - 0.02) * (x + 0.5) + rng.normal(0, 1e-3, 400)]
    points[:2] = [1, -0.03], [1, 0.03]
    points = points @ [[1, 1], [-1, 1]]

    def coarse_unless_told(rows, degree, n_components, **options):
        asked.append(n_components)
        return decompose(rows, 1, n_components=n_components or 1, noise=None if n_components else 0.02)

    monkeypatch.setattr("algset.learn.estimator.decompose", coarse_unless_told)
    assert UnionClassifier().fit(points, first_labels([0, 1], 400)).score(points, truth) > 0.9
    assert asked == [None, 2]


def test_the_levels_of_a_category_are_no_classes():
    points, truth = make_classification(300, 4, n_redundant=0, n_clusters_per_class=1, class_sep=3, random_state=1)
    points, y = np.c_[points, np.arange(300) % 2], np.full(300, -1)
    for code in (0, 1):
        y[np.argmax((truth == code) & (points[:, -1] == code))] = code
    assert len(UnionClassifier(1).fit(points, y).fallback_rows_) == 300


def test_a_wide_table_is_classified_with_the_default_degree():
    points, truth = load_digits(n_class=3, return_X_y=True)
    model = UnionClassifier().fit(points, first_labels(truth[:3], len(truth)))
    assert model.score(points, truth) > 0.9


@pytest.mark.parametrize("names", [["x", "y"], [2019, 2020], ["x0", "x1"]], ids=str)
def test_an_array_has_the_training_order_and_a_frame_goes_by_name(names):
    points, truth = circles((0, 3), each=60)
    frame = pd.DataFrame(points, columns=names)
    swapped = frame.iloc[:, ::-1]
    for model in (UnionClassifier(decomposition=decompose(frame, 2)), SafeLeastSquaresClassifier()):
        model.fit(swapped, truth)
        with warnings.catch_warnings(action="ignore"):
            assert model.score(swapped.to_numpy(), truth) == model.score(frame, truth) == 1


def test_a_mask_is_never_read_through(two):
    points, truth, found = two
    masked = np.ma.masked_greater(points, 1.9)
    for model in (UnionClassifier(decomposition=found), SafeLeastSquaresClassifier()):
        with pytest.raises(ValueError, match="masked"):
            model.fit(masked, truth)
        with pytest.raises(ValueError, match="masked"):
            model.fit(points, truth).predict(masked)


def test_fractions_are_solved_exactly():
    radius = Fraction(1234567, 7654321)
    rows = [
        [radius * (1 - t * t) / (1 + t * t), radius * 2 * t / (1 + t * t)] for t in np.arange(-40, 40) * Fraction(1, 13)
    ]
    assert (0, radius) in ComponentClustering(2, exact=True).fit(rows).decomposition_[0].exact()


def test_no_random_state_means_numpys_global_one(two, monkeypatch):
    points, _, found = two
    draws = []
    monkeypatch.setattr(
        "algset.learn.estimator.decompose", lambda *_, random_state, **__: draws.append(random_state.random()) or found
    )
    for seed in (1, 1, 2):
        np.random.seed(seed)  # noqa: NPY002
        ComponentClustering(random_state=None).fit(points)
    assert draws[0] == draws[1] != draws[2]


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


@pytest.mark.parametrize(
    "model",
    [
        UnionClassifier(2),
        ComponentClustering(2),
        ComponentFeatures(2),
        SafeLeastSquaresClassifier(),
        VanishingFeatures(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_failed_fit_leaves_the_estimator_unfitted(model):
    points, truth = circles(each=60)
    model.fit(points, truth)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.full_like(points, np.nan), truth)
    with pytest.raises(NotFittedError):
        check_is_fitted(model)


def test_the_prior_reaches_the_search(two):
    assert ComponentClustering(2, prior="general").fit(two[0]).decomposition_.prior == "general"
    with pytest.raises(ValueError, match="prior"):
        UnionClassifier(2, prior="unheard of").fit(*two[:2])


def test_no_fallback_is_fitted_where_the_equations_decide_every_row(two, monkeypatch):
    points, _, found = two
    monkeypatch.delattr("algset.classification.rule.Fallback")
    on = points[found.memberships(points)[:, -1] < 0.001]
    model = UnionClassifier(decomposition=found).fit(on, first_labels([0, 1], len(on)))
    assert model.decided_by_ == {"equations": len(on), "fallback": 0, "guess": 0}


def test_without_components_the_suggested_rows_lie_between_the_classes():
    points = np.random.default_rng(0).normal(np.repeat([[0, 0, 0, 0], [4, 0, 0, 0]], 200, axis=0))
    model = UnionClassifier(1).fit(points, np.r_[0, np.full(398, -1), 1])
    assert model.decided_by_["fallback"] == 400
    rows = model.suggest(5)
    assert len(set(rows) - {0, 399}) == 5
    assert np.abs(points[rows, 0] - 2).mean() < 1.2
    assert sorted(model.suggest(1000)) == list(range(1, 399))


def test_one_label_is_enough_for_each_regime_of_a_law_among_unrelated_columns_and_categories():
    rng, regime = np.random.default_rng(0), np.arange(900) % 3
    table = pd.DataFrame(rng.lognormal(2, 0.5, (900, 11)).round(2)).add_prefix("c")
    table["shop"] = rng.integers(3, size=900)
    table["total"] = table["c0"] * table["c1"] ** 2 * np.array([1, 1.5, 2])[regime]
    model = UnionClassifier().fit(table[:600], first_labels([0, 1, 2], 600))
    assert model.decided_by_["equations"] > 590
    assert model.score(table[600:], regime[600:]) > 0.99
