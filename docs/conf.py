"""The settings of the documentation site. Build it in the project's root folder, with the dependency group ``docs``:

    sphinx-build -W -c docs . build/site

Add ``-D run_notebooks=0`` to leave out the outputs of notebooks that have not been run yet.
"""

import sys
from pathlib import Path

import algset

sys.path.insert(0, str(Path(__file__).with_name("extensions")))

project = "algset"
release = algset.__version__

# The source is the whole repository, so that a relative link works both on the site and between the Markdown files.
root_doc = "docs/index"
include_patterns = ["docs/**", "notebooks/*.ipynb", "CHANGELOG.md", "README.md"]
exclude_patterns = [".*", "**/.*", "build"]

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "mathml",
    "notebook_outputs",
    "public_names",
]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
myst_fence_as_directive = ["math"]
# As on GitHub, "$5 or $6" is no formula.
myst_dmath_allow_space = False
myst_dmath_allow_digits = False
# notebook_outputs supplies the outputs.
nb_execution_mode = "off"

default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autosummary_generate = False
napoleon_use_ivar = True
napoleon_use_rtype = False
python_maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"algset {release}"
html_math_renderer = "mathml"
html_show_copyright = False
html_copy_source = False
html_static_path = ["site/style.css"]
html_css_files = ["style.css"]
html_extra_path = ["site/index.html"]
copybutton_exclude = ".linenos, .gp, .go"
