"""Writing that replaces a file whole, or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def check_writable(path: Path) -> None:
    """Raise now the ``OSError`` that writing to ``path`` would meet."""
    target = Path(os.path.realpath(path))
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "It is a folder", str(path))
    if not (_is_stream(path) or target.parent.is_dir()):
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", str(path))
    needed = [path] if _is_stream(path) else [target, target.parent]
    if not all(os.access(place, os.W_OK) for place in needed if place.exists()):
        raise PermissionError(errno.EACCES, "It may not be written", str(path))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` once the block has succeeded. Links and permissions are kept."""
    check_writable(path)
    if _is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".algset-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which must be written into and never replaced."""
    return path.exists() and not path.is_file()
