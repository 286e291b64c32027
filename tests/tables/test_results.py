"""Relations at work on rows, in every library of frames, and in files."""

import zipfile
from functools import cache

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import algset

ORDERS = algset.datasets.orders(800)
WHOLE = algset.datasets.orders(800, gaps=0, slips=0, random_state=1)


@cache
def found():
    return algset.relations(ORDERS)


def relation_of(column):
    return next(each for each in found() if column in each.columns)


def test_violations_name_the_wrong_rows_and_the_size_of_the_error():
    table = WHOLE.set_index("order")
    table.loc["A100005", "gross"] += 3
    table.loc["A100002", "net"] = np.nan
    (row,) = found().violations(table).itertuples()
    assert (row.Index, row.column, row.value) == ("A100005", "gross", table.gross["A100005"])
    assert row.residual == pytest.approx(3, abs=0.006)


def test_a_violation_is_measured_from_the_regime_that_its_condition_names():
    table = WHOLE[WHOLE.customer == "trade"][:1].assign(gross=np.nan)
    table["net"] = table.price * table.quantity + 0.5
    assert found().violations(table).expected.item() == pytest.approx(0.85 * (table.net.item() - 0.5))


def test_one_filled_cell_fills_the_next_and_nothing_else_changes():
    table = WHOLE.assign(net=np.nan, gross=np.nan, survey1=np.nan)
    table.loc[0, "customer"] = None
    filled = found().impute(table)
    assert np.allclose(filled[["net", "gross"]][1:], WHOLE[["net", "gross"]][1:], atol=0.021)
    assert np.isnan(filled.net[0]), "no regime is known to hold in this row"
    assert filled.drop(columns=["net", "gross"]).equals(table.drop(columns=["net", "gross"]))
    assert table.net.isna().all()


def test_whole_numbers_are_filled_in_their_own_type():
    table = WHOLE.astype({"quantity": "Int64"})
    filled = found().impute(table.assign(quantity=table.quantity.mask(table.index < 50)))
    assert filled.quantity.equals(table.quantity)


def test_a_root_is_filled_only_if_the_sign_is_known():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    table = pd.DataFrame({"x": x, "y": y, "r": np.hypot(x, y)})
    pythagoras = algset.relations(table)
    assert np.allclose(pythagoras.impute(table.assign(r=np.nan)).r, table.r)
    assert pythagoras.impute(table.assign(x=np.nan)).x.isna().all()
    assert np.allclose(pythagoras[0].residuals(table, "x"), 0, atol=1e-9)


def test_residuals_and_solutions_agree():
    relation = relation_of("gross")
    assert float(relation.solve("net")[0].subs({"gross": 22, "freight": 10})) == pytest.approx(10)
    assert np.allclose(relation.residuals(WHOLE, "net"), WHOLE.net - (WHOLE.gross - WHOLE.freight) / 1.2)
    with pytest.raises(ValueError, match="no column 'kg'"):
        relation.solve("kg")
    with pytest.raises(ValueError, match="no column 'net'"):
        relation.holds(WHOLE.drop(columns="net"))


def as_polars(frame):
    return pytest.importorskip("polars").from_pandas(frame)


@pytest.mark.parametrize("convert", [as_polars, pa.Table.from_pandas, lambda frame: dd.from_pandas(frame, 3)])
def test_every_library_gives_the_same_answers(convert):
    def in_pandas(result):
        return result.compute() if hasattr(result, "dask") else result.to_pandas()

    table = convert(ORDERS)
    own = algset.relations(table)
    assert repr(own) == repr(found())
    assert np.array_equal(np.asarray(own[1].holds(table)), own[1].holds(ORDERS))
    broken, filled = own.violations(table), own.impute(table)
    assert list(broken.index.compute() if hasattr(broken, "dask") else broken.index) == ORDERS.attrs["slips"]
    assert type(filled) is type(table)
    assert np.array_equal(in_pandas(filled).gross, found().impute(ORDERS).gross, equal_nan=True)


def test_a_saved_result_works_as_before_and_holds_no_row(tmp_path):
    found().save(tmp_path / "orders.algset")
    loaded = algset.load(tmp_path / "orders.algset")
    assert repr(loaded) == repr(found())
    assert loaded.violations(ORDERS).equals(found().violations(ORDERS))
    assert loaded.impute(ORDERS).equals(found().impute(ORDERS))
    algset.relations(algset.datasets.orders(8000)).save(tmp_path / "longer.algset")
    assert (tmp_path / "longer.algset").stat().st_size < 1.1 * (tmp_path / "orders.algset").stat().st_size
    assert b"A100" not in (tmp_path / "orders.algset").read_bytes()
    with pytest.raises(ValueError, match="Pass a table"):
        loaded.plot_residuals()


def test_saving_spares_other_files_and_loading_checks_the_condition(tmp_path):
    path = tmp_path / "result"
    path.write_text("my notes")
    with pytest.raises(FileExistsError):
        found().save(path)
    found().save(path, overwrite=True)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "edited", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'"=="', b'"or"'))
    with pytest.raises(ValueError, match="should be a comparison"):
        algset.load(tmp_path / "edited")


def test_names_stay_text_in_every_view():
    name = r"<b>$\frac$ gross"
    table = ORDERS.rename(columns={"gross": name})
    own = algset.relations(table)
    assert "<b>$" not in own._repr_html_()
    assert r"\frac" not in own.export("latex")
    assert "ideal ideal3 = " in own.export("singular")
    assert list(own.to_frame()["where"].dropna()) == ["customer == 'retail'", "customer == 'trade'"]
    figure = own.plot_residuals()
    assert figure._repr_png_().startswith(b"\x89PNG")
    marked = [each for each in figure.axes[1].collections if each.get_label() == "violation"]
    assert [len(each.get_offsets()) for each in marked] == [len(ORDERS.attrs["slips"])]
