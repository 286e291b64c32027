import threading
import tracemalloc
from operator import add

import numpy as np
import pytest

from algset.data.validation import open_points

POINTS = np.random.default_rng(0).normal(size=(100_001, 3))


@pytest.mark.parametrize("points", [POINTS, np.asfortranarray(POINTS), POINTS[::-2], POINTS.astype(">f4")])
def test_blocks_cover_the_rows_once_and_in_order(points):
    source = open_points(points)
    assert np.array_equal(source.map(lambda block: block[:, ::-1]), points[:, ::-1])
    assert source.fold(len, add) == len(points)
    labels, order, counts, outliers = source.ranked(
        lambda block: np.digitize(block[:, 0], [-1, -0.5, 3]) - 1, 3, lambda _, own: np.sum(own < 0), np.add
    )
    assert outliers == counts[-1]
    assert order.tolist() == [1, 0, 2]
    assert np.array_equal(labels == 0, (points[:, 0] >= -0.5) & (points[:, 0] < 3))
    assert counts.tolist() == [(labels == label).sum() for label in (0, 1, 2, -1)]


def test_a_mapped_file_is_never_copied(tmp_path):
    mapped = np.lib.format.open_memmap(tmp_path / "points.npy", "w+", np.float32, (4_000_000, 3))
    mapped[:] = 1
    open_points(mapped[:50_000]).fold(len, add)
    tracemalloc.start()
    total, peak = open_points(mapped).fold(np.sum, add), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == mapped.size
    assert peak < mapped.nbytes / 8


@pytest.mark.parametrize("where", ["function", "merge"])
def test_an_interrupt_leaves_the_other_blocks_undone(where):
    source, done = open_points(np.broadcast_to(0.0, (10**8, 3))), []

    def step(name):
        def function(*_):
            done.append(name)
            if name == where:
                raise KeyboardInterrupt

        return function

    with pytest.raises(KeyboardInterrupt) as interrupt:
        source.fold(step("function"), step("merge"))
    # A notebook holds on to the traceback, and with it to every frame of the pass.
    assert interrupt.traceback
    assert len(done) < 30
    assert not any(thread.name.startswith("algset") for thread in threading.enumerate())


def test_threads_follow_the_limit_on_cores(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert len(open_points(POINTS).fold(lambda block: {np.sort(block).size and threading.get_ident()}, set.union)) == 1
