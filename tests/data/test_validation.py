import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import algset
from algset.data.validation import open_points

ANGLES = np.linspace(0, 6, 60)
ELLIPSE = np.column_stack([2 * np.cos(ANGLES), np.sin(ANGLES)])
FRAME = pd.DataFrame(ELLIPSE, columns=["u", "v"])


def floats(points):
    return open_points(points).map(lambda block: block)


@pytest.mark.parametrize("verb", [algset.fit, algset.decompose])
@pytest.mark.parametrize(
    ("points", "error", "cause"),
    [
        ("scan.ply", TypeError, "read_points"),
        (Path("scan.ply"), TypeError, "read_points"),
        (None, TypeError, "array or a data frame, not a NoneType"),
        ({"x": [1, 2], "y": [3, 4]}, TypeError, "array or a data frame, not a dict"),
        (sparse.eye(3), TypeError, "sparse matrix"),
        ([[1, 2], [3]], ValueError, "rows differ in length"),
        (ELLIPSE * 1j, TypeError, "complex"),
        ([["1", "2"]], TypeError, "they are text"),
        (np.zeros((3, 2), "datetime64[s]"), TypeError, "of type datetime64"),
        (np.zeros(3, [("x", float), ("y", float)]), TypeError, "structured_to_unstructured"),
        (FRAME.assign(name="a"), TypeError, "column 'name' holds 'a'"),
        (FRAME.assign(when=pd.Timestamp(0)), TypeError, "column 'when' holds"),
        (FRAME[["u", "u"]], ValueError, "Several columns are named 'u'"),
        ([[10**400, 1], [2, Fraction(1, 3)]], ValueError, "Column 'x0' holds a number too large"),
        (ANGLES, ValueError, r"shape \(points, columns\), not \(60,\)"),
        (np.zeros((4, 4, 3)), ValueError, r"not \(4, 4, 3\)"),
        (np.zeros((0, 3)), ValueError, "the input is empty"),
        (ELLIPSE[:, :1], ValueError, "at least 2 columns"),
        (np.full((5, 2), np.nan), ValueError, "every row has a missing or infinite value"),
        (ELLIPSE * 1e200, ValueError, "Rescale it"),
        (np.broadcast_to(0.0, (3, 10**9)), ValueError, "above the limit of 2,000.*transpose"),
        (np.broadcast_to(np.array(None), (10**9, 2001)), ValueError, "above the limit of 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_point_cloud_is_refused_with_its_cause(verb, points, error, cause):
    with pytest.raises(error, match=cause):
        verb(points)


@pytest.mark.parametrize(
    "points",
    [
        [[1, None], [0, Fraction(1, 2)]],
        np.ma.masked_equal([[1, 9], [0, 0.5]], 9),
        pd.DataFrame({"a": [True, False], "b": pd.array([None, 0.5], "Float64")}),
        pd.DataFrame({"a": [1, 0], "b": [pd.NA, 0.5]}),
    ],
)
def test_every_kind_of_missing_value_is_nan(points):
    assert np.array_equal(floats(points), [[1, np.nan], [0, 0.5]], equal_nan=True)


def test_rows_that_are_not_finite_are_counted_and_keep_their_place():
    points = np.insert(ELLIPSE, [0, 30], [[np.nan, 0], [0, np.inf]], axis=0)
    with pytest.warns(UserWarning, match="2 rows have a missing or infinite value") as caught:
        result = algset.decompose(points)
    assert caught[0].filename == __file__
    assert np.flatnonzero(result.labels).tolist() == [0, 31]
    assert result.memberships(points)[[0, 31]].tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize("dtype", [float, object])
def test_the_input_is_only_read(dtype):
    points = ELLIPSE.astype(dtype)
    points.flags.writeable = False
    result = algset.decompose(points, noise=[1e-3, 1e-4])
    assert not result.predict(points).any()
    assert np.allclose(result[0].project(points), ELLIPSE)
    assert not np.shares_memory(algset.fit(points)._points, points)


def test_new_points_are_matched_by_name_and_refused_if_they_do_not_match():
    fitted = algset.fit(FRAME)
    assert fitted.distances(FRAME.assign(note="a")[["note", "v", "u"]]).max() < 1e-9
    assert fitted.distances(np.empty((0, 2))).shape == (0,)
    with pytest.raises(ValueError, match="no column 'v'"):
        fitted.distances(FRAME[["u"]])
    with pytest.raises(ValueError, match="3 columns, but the fit used 2"):
        fitted.distances(np.zeros((4, 3)))
    with pytest.raises(ValueError, match=r"For a single point, pass \[point\]"):
        fitted.distances([1, 2])


def test_heavy_libraries_load_only_when_they_are_used():
    script = """
import sys, algset
assert "numpy" not in sys.modules
import numpy as np
angles = np.linspace(0, 6, 60)
assert len(algset.decompose(np.column_stack([np.cos(angles), np.sin(angles)]))) == 1
print(*{"sympy", "sklearn", "pandas", "matplotlib", "plotly", "dask", "networkx"} & set(sys.modules), end="")
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == ""
