"""Results to and from files. The format is described in docs/files.md."""

import zipfile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .archive import Archive, write_archive
from .atomic import replacing

if TYPE_CHECKING:
    from ..results import Decomposition, FittedSet

VERSION = 1


def save(result: "Decomposition | FittedSet", path: str | PathLike[str]) -> None:
    """Write a result to exactly ``path``, which is replaced whole or not at all."""
    from .records import write_result

    with replacing(Path(path)) as file:
        write_archive(file, {"version": VERSION, **write_result(result)})


def load(path: str | PathLike[str]) -> "Decomposition | FittedSet":
    """The result that ``save`` wrote to ``path``. It predicts exactly as the original did.

    Nothing in the file is run as code. A truncated, foreign, inconsistent or newer file raises ``ValueError``.
    """
    from .records import read_result

    with Path(path).open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise ValueError("it is not a result saved by algset. To open a file of points, use read_points.")
            document = Archive(file).document()
            if (version := document["version"].whole(1)) > VERSION:
                raise ValueError(
                    f"it has format version {version}, and this algset reads up to {VERSION}. Upgrade algset."
                )
            return read_result(document)
        except (zipfile.BadZipFile, EOFError, NotImplementedError, OSError, RecursionError, OverflowError) as error:
            raise ValueError(f"Cannot load {path}: it is truncated or damaged ({error}).") from error
        except ValueError as error:
            raise ValueError(f"Cannot load {path}: {error}") from error
