"""The C library's allocator in a Dask worker.

Dask starts its workers with MALLOC_TRIM_THRESHOLD_ set, which makes glibc hand freed memory straight back to the
system. Every temporary array then starts on new pages, and the page faults take about as long as the arithmetic.
"""

import ctypes
import os
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The parameters of mallopt(3), and the default of the second.
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_DEFAULT_MMAP = 128 * 1024
# glibc raises the thresholds as far as this by itself, in a process that has not set them.
_USUAL_TRIM, _USUAL_MMAP = 64 * 2**20, 32 * 2**20

_lock = threading.Lock()
_users = 0


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Let glibc reuse freed memory within the block, as in any other process. The last thread to leave undoes that."""
    global _users
    trim, mmap = os.environ.get("MALLOC_TRIM_THRESHOLD_", ""), os.environ.get("MALLOC_MMAP_THRESHOLD_", "")
    if not trim.isdecimal() or platform.libc_ver()[0] != "glibc":
        yield
        return
    with _lock:
        _users += 1
        _set_thresholds(_USUAL_TRIM, _USUAL_MMAP)
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _set_thresholds(int(trim), int(mmap) if mmap.isdecimal() else _DEFAULT_MMAP)
                ctypes.CDLL(None).malloc_trim(0)


def _set_thresholds(trim: int, mmap: int) -> None:
    library = ctypes.CDLL(None)
    library.mallopt(_TRIM_THRESHOLD, trim)
    library.mallopt(_MMAP_THRESHOLD, mmap)
