import numpy as np
import pandas as pd
import pytest

from algset.classification.labels import read_labels


@pytest.mark.parametrize(
    ("y", "unlabeled", "classes"),
    [
        ([3, -1, 7], -1, [3, 7]),
        ([-1, 0, 1], 0, [-1, 1]),
        ([-1, np.nan, 1], None, [-1, 1]),
        ([-1, np.nan, 1], np.nan, [-1, 1]),
        (np.ma.masked_equal([3, 5, 7], 5), -1, [3, 7]),
        ([False, None, True], -1, [False, True]),
        (["a", -1, "b"], -1, ["a", "b"]),
        (np.array(["a", -1, "b"]), -1, ["a", "b"]),
        (["a", np.nan, "b"], -1, ["a", "b"]),
        (["a", "", "b"], -1, ["a", "b"]),
        (["a", "?", "b"], "?", ["a", "b"]),
        (pd.Series(["a", None, "b"], dtype="category"), -1, ["a", "b"]),
        (pd.Series(["a", None, "b"], dtype="string"), -1, ["a", "b"]),
        (pd.Series([0, None, 1], dtype="Int64", index=[9, 8, 7]), -1, [0, 1]),
    ],
)
def test_every_way_to_leave_a_row_unlabelled(y, unlabeled, classes):
    labels = read_labels(y, 3, unlabeled)
    assert (labels.classes.tolist(), labels.codes.tolist()) == (classes, [0, -1, 1])


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        ([-1, -1, -1], "No row has a label"),
        ([None, np.nan, pd.NA], "No row has a label"),
        ([0, 1], "3 rows, but y has 2"),
        ([-1, 1, 1], "unlabeled=0"),
        ([-1.0, 1.0, np.nan], "ambiguous"),
        (["-1", "1", "1"], "ambiguous"),
        (["a", 0, "b"], "unlabeled=0"),
        ([0.5, 1.5, -1], "continuous"),
        (None, "y is None"),
    ],
)
def test_bad_labels_are_named(y, cause):
    with pytest.raises(ValueError, match=cause):
        read_labels(y, 3, -1)
