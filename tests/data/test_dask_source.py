"""Dask collections, in threads and on a cluster of two worker processes on this machine."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from distributed import Client, LocalCluster

import algset


def rows(seed, count):
    """A circle and a line, with 0.5% of the rows on a small circle."""
    rng = np.random.default_rng(seed)
    turns, kinds = np.exp(2j * np.pi * rng.random(count)), rng.choice(3, count, p=[0.6, 0.395, 0.005])
    places = np.choose(kinds, [turns, rng.uniform(-2, 2, count) * (0.8 + 0.6j), turns / 2 + 2j])
    return np.column_stack([places.real, places.imag]) + rng.normal(0, 0.01, (count, 2))


POINTS = rows(0, 60_000)
# A worker that has had to compile the kernels keeps nearly 500 MB while it is idle.
MEMORY_LIMIT = 900 * 10**6


@pytest.fixture(scope="module")
def expected():
    return algset.decompose(POINTS, 2)


@pytest.fixture
def client():
    """It is not the default, so that only the tests that ask for it use it."""
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        # A worker that paused for lack of memory would hang a test, where one that is restarted fails it.
        dask.config.set({"distributed.worker.memory.pause": False}),
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=MEMORY_LIMIT, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def agrees(result, expected):
    assert [c.count for c in result] == [c.count for c in expected]
    assert all(np.allclose(a.shape.centre, b.shape.centre, atol=1e-9) for a, b in zip(result, expected, strict=True))
    return np.array_equal(result.labels.compute(), expected.labels)


def refuse(*_, **__):
    raise AssertionError("Something was computed.")


@pytest.mark.parametrize("chunks", [(7001, 1), ((0, 59_990, 0, 10), 2)])
def test_chunks_do_not_change_a_decomposition(expected, chunks):
    assert len(expected) == 3
    assert agrees(algset.decompose(da.from_array(POINTS, chunks), 2), expected)


def test_a_frame_keeps_its_names_and_takes_its_labels_back(expected):
    frame = dd.from_pandas(pd.DataFrame(POINTS, columns=["u", "v"]).astype({"v": "Float64"}), npartitions=5)
    result = algset.decompose(frame, 2)
    assert result.columns == ("u", "v")
    assert len(result.labels) == len(POINTS)
    assert agrees(result, expected)
    labelled = frame.assign(fitted=result.labels, predicted=result.predict(frame[["v", "u"]])).compute()
    assert np.array_equal(labelled["fitted"], expected.labels)
    assert np.array_equal(labelled["predicted"], expected.labels)


@pytest.mark.parametrize("step", ["read", "shuffle", "merge", "filter"])
def test_labels_stay_with_the_rows_of_some_columns_of_parquet(step, tmp_path):
    table = pd.DataFrame(POINTS[:4000], columns=["x", "y"]).assign(key=np.arange(4000) % 97, a=0.0, b=0.0, c=0.0)
    dd.from_pandas(table, npartitions=8).to_parquet(tmp_path / "scans", write_index=False)
    frame = {
        "read": lambda frame: frame,
        "shuffle": lambda frame: frame.shuffle("key"),
        "merge": lambda frame: frame.merge(dd.from_dict({"key": range(97)}, npartitions=3), on="key", broadcast=False),
        "filter": lambda frame: frame[frame["key"] > 40],
    }[step](dd.read_parquet(tmp_path / "scans", columns=["x", "y", "key"]))
    result = algset.decompose(frame[["x", "y"]], 2)
    frame.assign(component=result.labels, first=result.memberships(frame)[0]).to_parquet(tmp_path / "labelled")
    labelled = pd.read_parquet(tmp_path / "labelled")
    assert len(result) >= 2
    assert np.array_equal(labelled["component"], result.predict(labelled))
    assert np.allclose(labelled["first"], result.memberships(labelled)[:, 0])


def test_a_labelled_array_of_chunks_stays_lazy(expected):
    with dask.config.set(scheduler=refuse):
        lazy = expected.predict(xr.DataArray(da.from_array(POINTS[:900], (400, 2))))
    assert np.array_equal(lazy.compute(), expected.labels[:900])


def test_a_fit_passes_over_gaps_and_needs_no_chunk_sizes(expected):
    points = da.from_array(np.vstack([POINTS, [[np.nan, 0]]]), (9000, 2))
    with pytest.warns(UserWarning, match="1 row has"):
        fitted = algset.fit(points[da.from_array(np.r_[expected.labels == 0, True], 9000)], 2)
    assert fitted.count == expected[0].count
    assert fitted.shape.radius == pytest.approx(algset.fit(POINTS[expected.labels == 0], 2).shape.radius, abs=1e-9)


def test_answers_for_new_points_are_lazy_and_the_same(expected):
    methods = (expected.predict, expected.memberships, expected.distances, expected[0].distances, expected[0].project)
    for points in (da.from_array(POINTS[:900], (400, 1)), dd.from_array(POINTS[:900], 400)):
        for method in methods:
            with dask.config.set(scheduler=refuse):
                lazy = method(points)
            answer = method(POINTS[:900])
            assert lazy.compute().shape == answer.shape
            assert set(np.atleast_1d(lazy.dtypes if hasattr(lazy, "columns") else lazy.dtype)) == {answer.dtype}
            assert np.allclose(lazy.compute(), answer)


def test_a_result_prints_plots_and_saves_without_computing_its_labels(expected, tmp_path):
    result = algset.decompose(da.from_array(POINTS, (9000, 2)), 2)
    with dask.config.set(scheduler=refuse):
        assert f"{expected[0].count:,}" in repr(result)
        assert result.plot().data
        result.save(tmp_path / "result.algset")
    result.save(tmp_path / "result.algset", points=True)
    assert np.array_equal(algset.load(tmp_path / "result.algset").labels, expected.labels)


@pytest.mark.parametrize(
    ("points", "error", "cause"),
    [
        (da.zeros((5, 2), dtype=complex), TypeError, "complex"),
        (da.zeros(5), ValueError, r"shape \(points, columns\)"),
        (da.zeros((5, 10**6)), ValueError, "above the limit of 2,000"),
        (da.ones((5, 3))[:, da.ones(3) > 0], ValueError, "compute_chunk_sizes"),
        (dd.from_dict({"x": [1.0], "name": ["a"]}, npartitions=1), TypeError, "column 'name' is of type str"),
        (dask.delayed(POINTS), TypeError, "array or a data frame, not a Delayed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_collections_are_refused_before_anything_is_computed(points, error, cause):
    with dask.config.set(scheduler=refuse), pytest.raises(error, match=cause):
        algset.decompose(points)


def test_a_collection_that_turns_out_empty_is_refused():
    points = da.ones((5, 2))
    with pytest.raises(ValueError, match="the input is empty"):
        algset.fit(points[points[:, 0] > 1])


def test_a_cluster_agrees_even_if_a_worker_is_killed_in_the_middle_of_a_pass(client, expected, tmp_path):
    marks, caller = tmp_path / "reads", os.getpid()

    def read(chunk, block_id=None):
        """The worker that is asked for the fourth chunk a second time dies at once, as if the kernel had killed it."""
        if block_id[0] == 3 and os.getpid() != caller:
            with marks.open("a") as file:
                print(os.getpid(), file=file)
            if len(marks.read_text().split()) == 2:
                os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    points = da.from_array(POINTS, (5000, 2)).map_blocks(read, meta=POINTS[:0])
    with dask.config.set(scheduler=client):
        assert agrees(algset.decompose(points, 2), expected)
    readers = marks.read_text().split()
    assert readers[1] not in readers[2:]
    assert len(readers) > 4


def test_a_cluster_takes_several_times_its_memory(client):
    def chunk(block_id=None):
        """A clean line in 20 columns, of which only one varies, so that it is quick to make and to fit."""
        points = np.zeros((100_000, 20))
        points[:, 0] = np.random.default_rng(block_id[0]).random(100_000)
        return points

    points = da.map_blocks(chunk, chunks=((100_000,) * 345, (20,)), meta=np.empty((0, 0)))
    assert points.nbytes > 3 * 2 * MEMORY_LIMIT
    workers = client.run(os.getpid)
    assert len(workers) == 2
    with dask.config.set(scheduler=client):
        fitted = algset.fit(points, 1)
    assert (fitted.count, fitted.dimension) == (len(points), 1)
    assert client.run(os.getpid) == workers
