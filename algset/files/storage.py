"""Results to and from files. The format is described in docs/reference/stored-format.md."""

import zipfile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .archive import Archive, is_archive, write_archive
from .atomic import FileKind, replacing

if TYPE_CHECKING:
    from ..results import Decomposition, FittedSet
    from ..tables import Relations

VERSION = 3
RESULT = FileKind("a saved result", is_archive)


def save(result: "Decomposition | FittedSet", path: str | PathLike[str], points: bool | None, overwrite: bool) -> None:
    """Write a result to exactly ``path``, which is replaced whole or not at all."""
    from ..results.interface import has_rows
    from ..results.without_rows import without_rows
    from .records import write_result

    if not isinstance(points, bool | np.bool_ | None):
        raise TypeError(f"points must be True or False, not a {type(points).__name__}.")
    if points and not has_rows(result):
        raise ValueError("This result was loaded without its points, so it has none to save.")
    with replacing(Path(path), RESULT, overwrite=overwrite) as file:
        kept = result if (result._loaded_with_rows if points is None else points) else without_rows(result)
        write_archive(file, {"version": VERSION, **write_result(kept)})


def load(path: str | PathLike[str]) -> "Decomposition | FittedSet | Relations":
    """Return the result that its ``save`` method wrote to a file. It predicts exactly as the original did.

    Nothing in the file is run as code. A truncated, foreign, inconsistent or newer file raises ``ValueError``.

    Parameters
    ----------
    path : str or path
        A file of this or any earlier version of the format.

    Returns
    -------
    Decomposition, FittedSet or Relations
        A result of the kind that was saved.

    Examples
    --------
    >>> import tempfile
    >>> import algset
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     algset.fit([(t, t * t) for t in range(20)]).save(f"{folder}/parabola.algset")
    ...     algset.load(f"{folder}/parabola.algset").degrees
    (2,)
    """
    from .records import read_result

    with Path(path).open("rb") as file:
        try:
            if file.read(2) != b"PK":
                raise ValueError("it is not a result saved by algset. To open a file of points, use read_points.")
            document = (archive := Archive(file)).document()
            if (version := archive.version) > VERSION:
                raise ValueError(
                    f"it has format version {version}, and this algset reads up to {VERSION}. Upgrade algset."
                )
            if document["kind"].value == "relations":
                from .relation_records import read_relations

                return read_relations(document["result"])
            return read_result(document)
        except (zipfile.BadZipFile, EOFError, NotImplementedError, OSError, RecursionError, OverflowError) as error:
            raise ValueError(f"Cannot load {path}: it is truncated or damaged ({error}).") from error
        except ValueError as error:
            raise ValueError(f"Cannot load {path}: {error}") from error
