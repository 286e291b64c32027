"""Writing that replaces a file whole or not at all, and never one that may hold the user's own work."""

import errno
import filecmp
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

# Linux's own limit on a chain of symbolic links.
MOST_LINKS = 40
# A file's mark and checksum lie within this many of its first bytes.
MARK_WITHIN = 200


class FileKind(NamedTuple):
    """The files that a writer may replace: their ``name`` in a message, and a test of an open file.

    The test may raise ``ValueError`` for a file that is not of the kind. With ``only_if_equal``, a file that passes the
    test must also equal the new one.
    """

    name: str
    recognises: Callable[[BinaryIO], bool]
    only_if_equal: bool = False


def csv_kind(header: str = "") -> FileKind:
    """A CSV file cannot show who wrote its cells, so it is replaced only if nothing in it would change.

    A file that does not start with the ``header`` can be refused before the work is done.
    """
    start = header.encode()
    return FileKind("the same as the table to be written", lambda file: file.read(len(start)) == start, True)


CSV = csv_kind()


def signed(content: bytes, mark: str) -> bytes:
    """Insert a checksum of the content after the first ``mark`` in it, which makes it nine bytes longer."""
    return content.replace(mark.encode(), f"{mark} {zlib.crc32(content):08x}".encode(), 1)


def signed_kind(name: str, mark: str) -> FileKind:
    """The files that were ``signed`` with this mark and that nobody has edited since."""

    def recognises(file: BinaryIO) -> bool:
        start = file.read(MARK_WITHIN)
        found = re.search(re.escape(mark.encode()) + rb"( [0-9a-f]{8})", start)
        if found is None:
            return False
        unsigned_start = start[: found.start(1)] + start[found.end(1) :]
        return zlib.crc32(file.read(), zlib.crc32(unsigned_start)) == int(found[1], 16)

    return FileKind(f"{name} as algset wrote it", recognises)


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
    if not overwrite and _has_content(path) and not _holds(path, kind):
        raise _refusal(path, kind)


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
        must_equal = kind.only_if_equal and not overwrite and _has_content(target)
        if must_equal and not filecmp.cmp(draft, target, shallow=False):
            raise _refusal(path, kind)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _refusal(path: Path, kind: FileKind) -> FileExistsError:
    return FileExistsError(
        f"{path} exists and is not {kind.name}, so it was left as it is. Choose another name, or replace it with "
        "overwrite=True (--force on the command line)."
    )


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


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
