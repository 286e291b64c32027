"""Progress of long work, for someone who is watching."""

import sys

from tqdm import tqdm

_QUIET_SECONDS = 2


def progress(title: str, unit: str, total: int | None = None) -> tqdm:
    """A line that appears after a while in a terminal or a notebook, and is wiped at the end. Logs never get it."""
    disable = False if "ipykernel" in sys.modules else None
    return tqdm(desc=title, unit=f" {unit}", total=total, delay=_QUIET_SECONDS, leave=False, disable=disable)
