"""One HTML page that holds everything about a result, and loads nothing."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import Any

from .. import __version__
from ..results import Decomposition
from ..results.interface import has_rows
from ..results.summary import summarise
from . import diagnostics
from .report_picture import picture
from .static import Picture, png
from .style import Result, sets_of
from .tables import table

# The browser itself holds the page to its promise. Plotly compiles its WebGL commands, hence the eval.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin: 0; font-size: 1.6rem; overflow-wrap: anywhere; }
label { display: inline-block; margin-right: 1rem; }
select { max-width: 90vw; font: inherit; }
h2 { margin: 2rem 0 0; font-size: 1.2rem; }
p { max-width: 48rem; }
img { max-width: 100%; border-radius: 4px; }
footer { margin-top: 2rem; opacity: 0.7; }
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
    """The picture, the table and the diagnostics.

    The picture shows ``points``, with their row numbers, if they are given. ``source`` is the name of the file that the
    result comes from, and ``options`` has those that the user gave, by the names under which they were given.
    """
    title = escape("Algebraic components" + (f" of {source}" if source else ""))
    parts = [
        f"<h1>{title}</h1>",
        _settings(result, options or {}),
        picture(result, points),
        table(summarise(result), True),
    ]
    if sets_of(result) and has_rows(result):
        parts.append(_section("Singular values", _SPECTRUM, diagnostics.plot_spectrum(result)))
        parts.append(_section("Residuals", _RESIDUALS, diagnostics.plot_residuals(result)))
    if isinstance(result, Decomposition) and len(result) > 1:
        parts.append(_section("Intersections", _INTERSECTIONS, diagnostics.plot_intersections(result)))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}</style></head>\n"
        f"<body>{''.join(parts)}<footer>Made by algset {__version__}.</footer></body></html>\n"
    )


def _settings(result: Result, options: Mapping[str, Any]) -> str:
    given = [
        f"<code>{escape(name if value is True else f'{name} {_typed(value)}')}</code>"
        for name, value in options.items()
    ]
    sentences = [f"Equations of degree at most {result.degree}."] if isinstance(result, Decomposition) else []
    return f"<p>{' '.join([*sentences, 'Options:', *given] if given else sentences)}</p>"


def _typed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _section(title: str, explanation: str, figure: Picture) -> str:
    source, width = b64encode(png(figure, dpi=200)).decode(), round(100 * figure.get_figwidth())
    image = f'<img alt="{title}" width="{width}" src="data:image/png;base64,{source}">'
    return f"<h2>{title}</h2><p>{escape(explanation)}</p>{image}"
