"""Progress of long work, for someone who is watching."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

_QUIET_SECONDS, _TICK = 1.5, 0.25
_working = ContextVar("working", default=False)


def progress(title: str, unit: str, total: int | None = None) -> tqdm:
    """Return a progress line that appears after a while in a terminal or a notebook. Logs never get it."""
    screen: Any = _NotebookLine() if _in_notebook() else sys.stderr
    watched = hasattr(screen, "isatty") and screen.isatty()
    return tqdm(
        desc=title, unit=f" {unit}", total=total, delay=_QUIET_SECONDS, leave=False, file=screen, disable=not watched
    )


@contextmanager
def working(title: str) -> Iterator[None]:
    """Show a line with the time that a block has taken so far. A block inside another shows no line of its own.

    A thread keeps the line going, since compiling and factorising report nothing.
    """
    if _working.get():
        yield
        return
    with progress(title, "") as bar:
        bar.bar_format, done = "{desc}: {elapsed}", threading.Event()

        def tick() -> None:
            while not bar.disable and not done.wait(_TICK):
                bar.update(0)

        clock = threading.Thread(target=tick, daemon=True)
        clock.start()
        token = _working.set(True)
        try:
            yield
        finally:
            _working.reset(token)
            done.set()
            clock.join()


def _in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class _NotebookLine:
    """One output that is updated in place. A notebook would keep wiped text on stderr as an empty red band."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle is not None:
            self._handle.update(content, raw=True)
        elif content:
            self._handle = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        """Each update is sent as it is written."""

    def isatty(self) -> bool:
        return True
