"""One HTML page that holds everything about a result, and loads nothing."""

import csv
import io
import shlex
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from typing import Any

from .. import __version__
from ..results import Decomposition
from ..results.interface import has_rows
from ..results.summary import summarise
from . import diagnostics, interactive, panels
from .report_picture import picture
from .static import png
from .style import Result, sets_of
from .tables import table

# The browser itself holds the page to its promise. Plotly compiles its WebGL commands, hence the eval.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
label { display: inline-block; margin-right: 1rem; }
select { max-width: 85vw; font: inherit; }
h2 { margin: 2rem 0 0; font-size: 1.2rem; }
p { max-width: 48rem; }
img { max-width: 100%; border-radius: 4px; }
footer { margin-top: 2rem; opacity: 0.7; }
code { white-space: pre-wrap; }
td[colspan] { overflow-wrap: anywhere; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(19rem, 100%), 1fr)); gap: 1rem; }
.panels > div { height: 260px; overflow: hidden; }
/* A narrow page has no room for the table's columns, so each value follows its own title. */
@media (max-width: 56rem) {
  table, tbody, td { display: block; }
  tr { display: flex; flex-wrap: wrap; }
  th { display: none; }
  tr:has(td[data-title]) { border-top: 1px solid #8a8a8a66; }
  td[data-title] { border: none !important; padding: 0.2em 1em 0 0 !important; }
  td[data-title]:not(:empty)::before { content: attr(data-title) " "; opacity: 0.7; }
  td[colspan] { padding-left: 0 !important; }
}
"""
_SPECTRUM = (
    "Each dot is a polynomial that is no multiple of a lower equation, at the rms distance of the points from its "
    "zeros. Those at the noise level are the equations. A wide gap above them means that the choice is clear."
)
_RESIDUALS = (
    "Each point's distance from its set; the last bar holds the whole tail. Noise is not shared between neighbours, "
    "so a large shared part means that the set is only an approximation."
)
_INTERSECTIONS = (
    "An edge joins two components that meet, and gives the dimension in which they do. It is proved where both have "
    "exact equations, and seen where the fitted sets cross at a clear angle."
)


def report(
    result: Result, points: Any = None, *, source: str | None = None, options: Mapping[str, Any] | None = None
) -> str:
    """The markup of a page with a result's picture, table and diagnostics.

    The picture shows ``points``, with their row numbers, if they are given. ``source`` is the name of the file that the
    result comes from, and ``options`` has those that the user gave, by the names under which they were given.
    """
    title = escape("Algebraic components" + (f" of {source}" if source else ""))
    parts = [
        f"<h1>{title}</h1>",
        _settings(result, options or {}),
        picture(result, points),
        table(summarise(result), whole=True),
    ]
    if sets_of(result) and has_rows(result):
        script = files(__package__).joinpath("report_panels.js").read_text(encoding="utf-8")
        parts.append(_section("Singular values", _SPECTRUM, _charts(panels.spectra(result))))
        parts.append(_section("Residuals", _RESIDUALS, _charts(panels.residuals(result))))
        parts.append(f"<script>{script}</script>")
    if isinstance(result, Decomposition) and len(result) > 1:
        parts.append(_section("Intersections", _INTERSECTIONS, _graph(result)))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style></head>\n"
        f"<body>{''.join(parts)}<footer>Made by algset {__version__}.</footer></body></html>\n"
    )


def _settings(result: Result, options: Mapping[str, Any]) -> str:
    sentences = []
    if isinstance(result, Decomposition):
        sentences.append(f"Equations of degree at most {result.degree}.")
    if options:
        typed = " ".join(_as_typed(flag, value) for flag, value in options.items())
        sentences.append(f"Options: <code>{escape(typed)}</code>")
    return f"<p>{' '.join(sentences)}</p>"


def _as_typed(flag: str, value: Any) -> str:
    """An option as it must be typed in a POSIX shell to have this value again.

    >>> print(_as_typed("--columns", ["mass (kg)", "a,b"]), _as_typed("--terms", ["-x", "1"]))
    --columns 'mass (kg),"a,b"' --terms=-x,1
    """
    if value is True:
        return flag
    if isinstance(value, list | tuple):
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        value = line.getvalue()
    # A tab does not survive being pasted into a shell, and the command also knows it by name.
    text = "tab" if value == "\t" else str(value)
    # A separate word that begins with a dash would be taken for another option.
    separator = "=" if text.startswith("-") else " "
    return flag + separator + shlex.quote(text)


def _section(title: str, explanation: str, markup: str) -> str:
    return f"<h2>{title}</h2><p>{escape(explanation)}</p>{markup}"


def _charts(charts: panels.Panels) -> str:
    """The browser draws the charts, so that they fit its width and follow its theme."""
    contents = interactive.as_json(charts._asdict() | {"look": interactive.TRANSPARENT})
    return f'<p>{charts.remark}</p><div class="panels"><script type="application/json">{contents}</script></div>'


def _graph(result: Decomposition) -> str:
    figure = diagnostics.plot_intersections(result)
    source = b64encode(png(figure, dpi=200)).decode()
    return (
        f'<img alt="Intersections" width="{round(100 * figure.get_figwidth())}" src="data:image/png;base64,{source}">'
    )
