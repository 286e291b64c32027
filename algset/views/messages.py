"""What the widget says, in the names that its controls have on the screen."""

import re
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from html import escape
from typing import Literal, NamedTuple

from IPython.utils.capture import capture_output
from tqdm import tqdm

from ..results import Decomposition
from ..results.summary import Summary
from .tables import inert

_COLOURS = {"error": "#d55e00", "warning": "#e69f00", "news": "#56b4e9"}
_CONTROLS = {"degree": "Degree", "noise": "Noise", "n_components": "Count", "prior": "Prior"}
_MOST_ROWS = 12
_TICK_SECONDS = 1
# "degree" and "noise" are also plain words, so they count only where they are set, or are the subject of a refusal.
_ARGUMENTS = re.compile(
    r"""(?P<quoted>(?<!\w)(?:'[^']*'|"[^"]*"))
    | \b(?P<verb>[Pp]ass|[Gg]ive)\ (?P<advised>degree|noise|n_components|prior)=(?=[\d"'])
    | \b(?P<set>degree|noise|n_components|prior)=(?P<value>(?=[\d"']))?
    | (?P<named>\bn_components\b|^(?:degree|noise)(?=\ must|\ has))""",
    re.VERBOSE,
)


class Message(NamedTuple):
    kind: Literal["error", "warning", "news"]
    text: str

    def html(self) -> str:
        role = "alert" if self.kind == "error" else "status"
        style = f"border-left:4px solid {_COLOURS[self.kind]};padding:0.2em 0.6em;line-height:1.4"
        return inert(f'<div role="{role}" style="{style}">{escape(self.text)}</div>')


INTERRUPTED = Message("error", "Interrupted.")


@contextmanager
def collected() -> Iterator[list[Message]]:
    """Turn the errors and warnings of a block into messages. Jupyter would send them to a log that nobody has open."""
    messages: list[Message] = []
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        try:
            yield messages
        except KeyboardInterrupt:
            messages.append(INTERRUPTED)
        except Exception as error:
            text = on_screen(str(error)) if isinstance(error, ValueError | TypeError) else repr(error)
            messages.append(Message("error", text))
    messages += dict.fromkeys(Message("warning", on_screen(str(warning.message))) for warning in caught or ())


@contextmanager
def running_time(show: Callable[[str], None]) -> Iterator[None]:
    """Call ``show`` each second with the time that the block has run, as in "01:05".

    That replaces the block's own progress lines. Outside a cell they have no place, and JupyterLab would log them.
    """
    start, done = time.monotonic(), threading.Event()

    def tick() -> None:
        while not done.wait(_TICK_SECONDS):
            show(tqdm.format_interval(time.monotonic() - start))

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        with capture_output(stdout=False, stderr=False):
            yield
    finally:
        done.set()
        clock.join()


def on_screen(text: str) -> str:
    """A message of the library, with the controls in place of the arguments that they stand for.

    >>> on_screen("terms reach degree 5, above degree=4. Pass degree=5.")
    'terms reach degree 5, above Degree 4. Set Degree to 5.'
    >>> on_screen("noise has 3 values. Give a small n_components for 'n_components', or pass noise=.")
    "Noise has 3 values. Give a small Count for 'n_components', or pass Noise."
    >>> on_screen('If these are no scan, give prior="general".')
    'If these are no scan, set Prior to "general".'
    """

    def renamed(match: re.Match[str]) -> str:
        if match["advised"]:
            return f"{'Set' if match['verb'].istitle() else 'set'} {_CONTROLS[match['advised']]} to "
        if match["set"]:
            return _CONTROLS[match["set"]] + ("" if match["value"] is None else " ")
        return match["quoted"] or _CONTROLS[match["named"]]

    return _ARGUMENTS.sub(renamed, text)


def with_notes_on_screen(summary: Summary) -> Summary:
    rows = tuple(replace(row, notes=tuple(map(on_screen, row.notes))) for row in summary.rows)
    return replace(summary, rows=rows, notes=tuple(map(on_screen, summary.notes)))


def about_labels(labels: Mapping[int, str], classes: Mapping[int, str | None], result: Decomposition) -> list[Message]:
    """Messages on the labels so far, and on what they leave open.

    ``classes`` has the class of each component of the ``result``, or None where that is undecided.
    """
    if not labels:
        return []
    rows: dict[str, list[int]] = {}
    for row, name in labels.items():
        rows.setdefault(name, []).append(row)
    listing = "; ".join(f"{name} on {_listed('row', own)}" for name, own in rows.items())
    messages = [Message("news", f"Labels: {listing}. Click a labelled point, or use Unlabel row, to remove one.")]
    if not classes:
        return [*messages, Message("warning", "There is no component to give a class. Try a higher Degree.")]
    decided = sum(result[index].count for index, name in classes.items() if name is not None)
    total = sum(component.count for component in result) + result.outliers
    messages.append(Message("news", f"The components that have a class hold {decided:,} of {total:,} rows."))
    undecided = [index for index, name in classes.items() if name is None]
    lost = [name for name in rows if name not in classes.values()]
    if undecided:
        text = f"No class yet for {_listed('component', undecided)}, where labels are missing or tie."
        messages.append(Message("warning", text))
    elif lost:
        text = f"No component has the class {' or '.join(lost)}: those labels are outvoted, or on outliers."
        messages.append(Message("warning", text))
    return messages


def _listed(noun: str, numbers: list[int]) -> str:
    more = f" and {len(numbers) - _MOST_ROWS:,} more" if len(numbers) > _MOST_ROWS else ""
    return f"{noun}{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers[:_MOST_ROWS]))}{more}"
