"""Writing that replaces a file whole or not at all, and only a file of the kind that is being written."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

# Linux's own limit on a chain of symbolic links.
MOST_LINKS = 40


class FileKind(NamedTuple):
    """What a writer writes: its ``name`` in a message, as "a saved result", and the test of an open file for it.

    The test may raise ``ValueError`` for a file that is not of the kind.
    """

    name: str
    recognises: Callable[[BinaryIO], bool]


def check_writable(path: Path, kind: FileKind, *, overwrite: bool = False) -> None:
    """Raise now the ``OSError`` that writing to ``path`` would meet.

    That is ``FileExistsError`` if it holds anything but a file of this ``kind``, unless ``overwrite`` is set.
    """
    if _descriptor(path) is not None:
        return
    target = Path(os.path.realpath(path))
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "It is a folder", str(path))
    if not (_is_stream(path) or target.parent.is_dir()):
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", str(path))
    needed = [path] if _is_stream(path) else [target, target.parent]
    if not all(os.access(place, os.W_OK) for place in needed if place.exists()):
        raise PermissionError(errno.EACCES, "It may not be written", str(path))
    if not overwrite and path.is_file() and path.stat().st_size and not _holds(path, kind):
        raise FileExistsError(
            f"{path} exists and is not {kind.name}, so it was left as it is. Choose another name, or replace it with "
            "overwrite=True (--force on the command line)."
        )


@contextmanager
def replacing(path: Path, kind: FileKind, *, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` once the block has succeeded. Links and permissions are kept.

    A pipe, a device or an open descriptor such as /dev/stdout is written into, and never replaced.
    """
    check_writable(path, kind, overwrite=overwrite)
    descriptor = _descriptor(path)
    if descriptor is not None or _is_stream(path):
        # Opening /dev/stdout by name would empty the file that the shell has redirected it to.
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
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


def _holds(path: Path, kind: FileKind) -> bool:
    with path.open("rb") as file:
        try:
            return kind.recognises(file)
        except ValueError:
            return False


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _descriptor(path: Path) -> int | None:
    """The open descriptor that a name such as /dev/stdout or /dev/fd/3 stands for."""
    for _ in range(MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
