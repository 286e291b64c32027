"""A Sphinx extension that typesets mathematics as MathML, which browsers draw without a script or a network."""

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger
from sphinx.writers.html5 import HTML5Translator


def typeset(translator: HTML5Translator, node: nodes.Element) -> None:
    """Write a formula to the page. LaTeX that docutils cannot convert is a warning, which fails a strict build."""
    is_block = isinstance(node, nodes.math_block)
    try:
        markup = tex2mathml(node.astext(), as_block=is_block)
    except MathError as error:
        getLogger(__name__).warning("The formula %r cannot be typeset: %s", node.astext(), error, location=node)
        markup = translator.encode(node.astext())
    # Chromium leaves no space after the name of a function, as in "log n".
    markup = markup.replace("<mo>&ApplyFunction;", '<mo rspace="0.17em">&ApplyFunction;')
    if is_block:
        markup = translator.starttag(node, "div", CLASS="math") + markup + "</div>"
    translator.body.append(markup)
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (typeset, None), (typeset, None))
