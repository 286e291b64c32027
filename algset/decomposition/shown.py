"""What every result can do besides compute: show itself, draw itself and be saved. Each leaf loads on first use."""

import os
from typing import Any


class Shown:
    """The base of ``Decomposition`` and ``FittedSet``."""

    def save(self: Any, path: str | os.PathLike[str]) -> None:
        """Write the result to a file that ``algset.load`` opens. An existing file is replaced whole, or not at all."""
        from ..files.storage import save

        save(self, path)
