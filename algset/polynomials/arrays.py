"""Array types, and the decorator that compiles numeric loops with numba."""

import gc
import hashlib
import marshal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, update_wrapper
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Sums may be reordered, which lets them vectorise; infinities and NaN keep their meaning.
_FAST_MATH = ("contract", "reassoc")
# Without its runtime, numba compiles no allocations and no reference counts, which take a quarter of its time.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function on its first call, and keep the machine code on disk for later processes.

    The result takes positional arguments, from Python or from another kernel. A kernel cannot make or return an array:
    its caller passes the arrays that it fills, and any scratch space.

    >>> kernel(lambda x: 2 * x)(21)
    42
    """
    return _Kernel(function)


class _Kernel:
    """A function that numba compiles. Numba itself is imported only when a kernel is first called."""

    def __init__(self, function: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._call: Callable[..., Any] = self._first_call
        # By these two names numba inlines a kernel into another that calls it, and so compiles its code only once.
        self.py_func, self.targetoptions = function, {"inline": "always"}

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)

    def _first_call(self, *arguments: Any) -> Any:
        """Compile and call outside the main thread, where an interrupt could leave numba broken for the process."""
        if threading.current_thread() is not threading.main_thread():
            return self._compile_and_call(*arguments)
        with ThreadPoolExecutor(1) as compiler:
            return compiler.submit(self._compile_and_call, *arguments).result()

    def _compile_and_call(self, *arguments: Any) -> Any:
        """Compile or load the code. That makes millions of objects, so the garbage collector waits until it is done."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            try:
                self._call = self._dispatcher(cache=True)
            except RuntimeError:
                # Numba found no folder that it may write to, as in a read-only container.
                self._call = self._dispatcher()
            return self._call(*arguments)
        finally:
            if collecting:
                gc.enable()

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba sees when another kernel calls this one. The code is linked into the caller and cached there."""
        import numba

        self._callee = self._dispatcher(no_cpython_wrapper=True)
        return numba.typeof(self._callee)

    def _dispatcher(self, **options: Any) -> Any:
        """Numba's dispatcher for a copy of the function that has the fingerprint in its name.

        Numba names a cache file after the function, and by itself notices changes to the function's own file alone.
        """
        import numba

        original = self._function
        named = FunctionType(original.__code__, original.__globals__, None, original.__defaults__, original.__closure__)
        named.__qualname__ = f"{original.__name__}_{self._fingerprint}"
        return numba.njit(fastmath=set(_FAST_MATH), **_OPTIONS, **options)(named)

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of all that enters the machine code: the options, the code, and the kernels and constants it names."""
        code = self._function.__code__
        digest = hashlib.sha256(repr((_FAST_MATH, _OPTIONS, code.co_names)).encode())
        digest.update(marshal.dumps((code.co_code, code.co_consts), 2))
        for name in code.co_names:
            value = self._function.__globals__.get(name)
            if isinstance(value, _Kernel) and value is not self:
                digest.update(value._fingerprint.encode())
            elif isinstance(value, int | float | tuple | np.generic):
                digest.update(repr(value).encode())
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
        return digest.hexdigest()[:12]
