"""FLINT's working precision, which is one setting for the whole process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_lock = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Run the block with this precision for ball arithmetic, and then restore the old one.

    Threads take turns, since each would otherwise restore a precision that another had set.
    """
    with _lock, ctx.workprec(bits):
        yield
