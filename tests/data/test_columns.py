import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sympy as sp
import xarray as xr

import algset

ANGLES = np.linspace(0, 6, 60)
ELLIPSE = np.column_stack([2 * np.cos(ANGLES), np.sin(ANGLES)])
TABLES = {
    "pandas": lambda frame: frame,
    "arrow": pa.Table.from_pandas,
    "batch": pa.RecordBatch.from_pandas,
    "xarray": xr.DataArray,
}


def frame(*labels):
    return pd.DataFrame(ELLIPSE, columns=pd.Index(labels))


def is_on(zeros, points):
    return np.asarray(zeros.distances(points)).max() < 1e-7


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["x0", "x1"], ("x0", "x1")),
        (["x1", "x0"], ("x1", "x0")),
        ([0, 1], ("x0", "x1")),
        ([1, 0], ("x1", "x0")),
        ([2019, 2020], ("x2019", "x2020")),
        ([0.5, 1.5], ("0.5", "1.5")),
        ([("a", 1), ("a", 2)], ("('a', 1)", "('a', 2)")),
    ],
    ids=str,
)
def test_fitted_and_exact_sets_match_any_labels_by_name(labels, names):
    fitted = algset.fit(frame(*labels), 2)
    assert fitted.columns == names
    for zeros in (fitted, fitted.exact()):
        assert is_on(zeros, frame(*labels).iloc[:, ::-1])
        assert is_on(zeros, ELLIPSE)


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_names_its_columns_and_is_matched_by_them(kind):
    table = TABLES[kind]
    fitted = algset.fit(table(frame("u", "v").iloc[[7, 3, *range(10, 60)]]), 2)
    assert fitted.columns == ("u", "v")
    for zeros in (fitted, fitted.exact()):
        assert is_on(zeros, table(frame("u", "v").assign(w=0.0)[["w", "v", "u"]]))
        with pytest.raises(ValueError, match="no column 'u'"):
            zeros.distances(table(frame("a", "b")))


@pytest.mark.parametrize(("fitted", "new"), [(["x0", "x1"], ["a", "b"]), ([1, 2], [0, 1]), ([0, 1], [1, 2])])
def test_other_names_are_an_error(fitted, new):
    with pytest.raises(ValueError, match=r"no column.*pass an array"):
        algset.fit(frame(*fitted), 2).distances(frame(*new))


def test_position_decides_only_where_one_side_has_no_names():
    assert is_on(algset.fit(ELLIPSE, 2), frame("b", "a"))
    assert is_on(algset.fit(ELLIPSE, 2), frame("x0", "x1")[["x1", "x0"]])
    assert is_on(algset.fit(frame("b", "a"), 2), pd.DataFrame(ELLIPSE))
    assert is_on(algset.fit(xr.DataArray(ELLIPSE), 2), dd.from_pandas(frame("b", "a"), npartitions=2))


def test_a_header_of_numbers_matches_the_same_header_as_text():
    assert is_on(algset.fit(frame("2019", "2020"), 2), frame(2019, 2020)[[2020, 2019]])
    assert is_on(algset.fit(frame(2019, 2020), 2), frame("2019", "2020")[["2020", "2019"]])


def test_only_a_repeat_of_a_needed_name_is_ambiguous():
    u, v = sp.symbols("u v")
    ellipse, wide = algset.AlgebraicSet([u**2 + 4 * v**2 - 4]), frame("u", "v").assign(w=0.0)
    assert is_on(ellipse, wide[["w", "v", "w", "u"]])
    with pytest.raises(ValueError, match="Several columns are named 'u'"):
        ellipse.distances(wide[["u", "v", "u"]])


def test_noise_in_a_series_goes_to_the_columns_that_it_names():
    assert algset.fit(frame("u", "v"), 2, noise=pd.Series({"v": 0.02, "u": 0.01})).noise.tolist() == [0.01, 0.02]
    with pytest.raises(ValueError, match=r"values for \['u', 'w'\], not for \['u', 'v'\]"):
        algset.fit(frame("u", "v"), 2, noise=pd.Series({"u": 0.02, "w": 0.01}))
