import gc
import importlib
import itertools
import signal
import sys

import numba.core.caching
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


@kernel
def two_slow_arrays(steps):
    values = np.empty(1)
    values[0] = 1.0
    for _ in range(steps):
        values[0] = np.cos(values[0])
    return values, np.empty(1)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_an_interrupt_inside_a_kernel_is_a_keyboard_interrupt():
    two_slow_arrays(1)
    old = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, 0.01)
        with pytest.raises(KeyboardInterrupt):
            two_slow_arrays(10**7)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, old)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_an_interrupt_while_compiling_leaves_the_compiler_whole():
    old = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        for delay in np.linspace(0.002, 0.03, 12):
            names = {"np": np}
            exec("def squares(n):\n    return np.arange(n) ** 2", names)
            squares = kernel(names["squares"])
            signal.setitimer(signal.ITIMER_PROF, delay)
            with pytest.raises(KeyboardInterrupt):
                list(map(squares, itertools.repeat(3, 10**6)))
            assert squares(3).tolist() == [0, 1, 4]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, old)
