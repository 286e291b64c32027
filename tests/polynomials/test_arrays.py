import gc
import importlib
import signal
import sys

import numba.core.caching
import numba.extending
import numpy as np
import pytest

from algset.polynomials.arrays import kernel

HEADER = "from algset.polynomials.arrays import kernel\n"
CALLER = HEADER + "from callee import OFFSET, scaled\n@kernel\ndef shifted(x):\n    return scaled(x) + OFFSET\n"
CALLEE = HEADER + "OFFSET = {}\n@kernel\ndef scaled(x):\n    return {} * x\nUNRELATED = {}\n"


def test_a_kernel_works_where_no_folder_can_hold_its_cache(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda x: 2 * x)(21) == 42
    assert gc.isenabled()


def test_a_kernel_is_compiled_again_just_when_what_it_uses_from_another_file_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    (tmp_path / "caller.py").write_text(CALLER)

    def result_and_compilations(*constants):
        (tmp_path / "callee.py").write_text(CALLEE.format(*constants))
        importlib.invalidate_caches()
        result = importlib.import_module("caller").shifted(10)
        del sys.modules["caller"], sys.modules["callee"]
        return result, len(list(tmp_path.rglob("*.nbc")))

    assert result_and_compilations(1, 2, 0) == (21, 1)
    assert result_and_compilations(1, 2, 5) == (21, 1)
    assert result_and_compilations(1, 3, 5) == (31, 2)
    assert result_and_compilations(2, 3, 5) == (32, 3)


def test_a_kernel_neither_keeps_nor_frees_the_arrays_that_it_is_passed():
    @kernel
    def copy_first(pair):
        source, target = pair
        target[0] = source[0][0]

    source, target = np.full((1, 1), 3.0), np.zeros(1)
    copy_first((source, target))
    gc.collect()
    counts = sys.getrefcount(source), sys.getrefcount(target)
    for _ in range(10):
        copy_first((source, target))
    assert target[0] == 3
    assert (sys.getrefcount(source), sys.getrefcount(target)) == counts


@kernel
def slow_cosines(values, steps):
    for _ in range(steps):
        values[0] = np.cos(values[0])
    return values[0], steps


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_an_interrupt_inside_a_kernel_is_a_keyboard_interrupt():
    slow_cosines(np.ones(1), 1)
    old = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, 0.01)
        with pytest.raises(KeyboardInterrupt):
            slow_cosines(np.ones(1), 10**7)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, old)


def test_an_interrupt_while_compiling_is_not_raised_inside_the_compiler():
    """There it could end one of numba's generators, after which nothing compiles for the rest of the process."""
    steps = []

    def one():
        raise NotImplementedError

    @numba.extending.overload(one)
    def interrupted_while_typing():
        if not steps:
            steps.append("interrupted")
            signal.raise_signal(signal.SIGINT)
            steps.append("went on")
        return lambda: 1

    names = {"one": one}
    exec("def two():\n    return one() + 1", names)
    two = kernel(names["two"])
    with pytest.raises(KeyboardInterrupt):
        two()
    assert steps == ["interrupted", "went on"]
    assert two() == 2
