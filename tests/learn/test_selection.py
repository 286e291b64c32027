import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from algset import LabelledKFold, SafeLeastSquaresClassifier, cross_val_predict

POINTS, TRUTH = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], shuffle=False, random_state=0)
KNOWN, NAMES = np.arange(90) % 6 == 0, np.array(["a", "b", "c"])[TRUTH]
TARGETS = [
    (TRUTH, np.where(KNOWN, TRUTH, -1)),
    (TRUTH, np.where(KNOWN, TRUTH, None)),
    (TRUTH, np.where(KNOWN, TRUTH, np.nan)),
    (NAMES, np.where(KNOWN, NAMES, None).tolist()),
    (NAMES, pd.Series(NAMES, index=range(90, 0, -1)).where(KNOWN)),
]


@pytest.mark.parametrize(("truth", "y"), TARGETS)
def test_model_selection_works_with_every_mark(truth, y):
    model = SafeLeastSquaresClassifier()
    assert cross_val_score(model, POINTS, y, cv=LabelledKFold()).tolist() == [1] * 5
    assert GridSearchCV(model, {"alpha": [1, 2]}, cv=LabelledKFold(3)).fit(POINTS, y).best_score_ == 1
    assert cross_val_predict(model, POINTS, y).tolist() == truth.tolist()
    assert cross_val_predict(model, POINTS, y, method="decision_function").argmax(axis=1).tolist() == TRUTH.tolist()


def test_a_row_is_predicted_without_its_label_and_under_the_pipelines_mark():
    y = np.where(KNOWN, TRUTH + 1, 0)
    model = make_pipeline(StandardScaler(), SafeLeastSquaresClassifier(unlabeled=0))
    scores = cross_val_predict(model, POINTS, y, method="decision_function")
    train, test = next(LabelledKFold(unlabeled=0).split(POINTS, y))
    assert scores[test] == pytest.approx(model.fit(POINTS[train], y[train]).decision_function(POINTS[test]))


def test_only_labels_that_can_be_spared_are_tested():
    y = ["a", "a", "a", "b", None, None]
    assert sorted(int(row) for _, test in LabelledKFold(3).split(y, y) for row in test) == [0, 1, 2]
    with pytest.raises(ValueError, match="there are 3"):
        next(LabelledKFold(4).split(y, y))


def test_a_number_of_folds_keeps_the_estimators_mark():
    y, model = np.where(KNOWN, TRUTH + 1, 0), SafeLeastSquaresClassifier(unlabeled=0)
    counted, given = (
        cross_val_predict(model, POINTS, y, cv=cv, method="decision_function")
        for cv in (3, LabelledKFold(3, unlabeled=0))
    )
    assert counted.tolist() == given.tolist()
