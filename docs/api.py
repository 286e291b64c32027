"""Write docs/api.md from the docstrings of the public names: python docs/api.py"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import algset
from algset.fitting.shapes import Shape
from algset.learn import Union

PAGE = Path(__file__).with_suffix(".md")
FIRST = ("decompose", "fit", "Decomposition", "FittedSet", "read_points", "load")
# Users hold these as results, and need not import them.
RETURNED = {"Shape": Shape, "Union": Union}
PREAMBLE = """\
# API reference

`python docs/api.py` writes this page from the docstrings. What is not listed here may change. The examples assume:

```pycon
>>> import numpy as np
>>> import sympy as sp
>>> import algset
>>> from algset import *
{imports}

```"""


def page() -> str:
    names = {name: getattr(algset, name) for name in dict.fromkeys([*FIRST, *algset.__all__])}
    modules = [item for item in names.values() if isinstance(item, ModuleType)]
    sections = {"algset": {name: item for name, item in names.items() if item not in modules} | RETURNED}
    sections |= {module.__name__: {name: getattr(module, name) for name in module.__all__} for module in modules}
    imports = [f">>> from {module.__name__} import *" for module in modules]
    imports += [f">>> from {item.__module__} import {name}" for name, item in RETURNED.items()]
    parts = [PREAMBLE.format(imports="\n".join(imports))]
    parts.append(
        "\n".join(
            f"- [{title}](#{title.replace('.', '')}): " + ", ".join(f"[`{name}`](#{name.lower()})" for name in members)
            for title, members in sections.items()
        )
    )
    for module, (title, members) in zip([None, *modules], sections.items(), strict=True):
        parts += [f"## {title}", *(prose(module) if module else ())]
        for name, item in members.items():
            parts += entry(name, item)
    return "\n\n".join(parts) + "\n"


def entry(name: str, item: Any) -> Iterator[str]:
    yield f"### {name}"
    if inspect.isfunction(item) or is_constructed(item):
        yield f"```python\n{textwrap.fill(call(name, item), 116, subsequent_indent='    ')}\n```"
    yield from prose(item)
    if inspect.isclass(item):
        own = [base for base in item.__mro__ if base.__module__.startswith("algset")]
        for attribute in dict.fromkeys(key for base in own for key in vars(base) if not key.startswith("_")):
            member = inspect.getattr_static(item, attribute)
            if isinstance(member, property | cached_property):
                yield from (f"#### `{name}.{attribute}`", *prose(member))
            elif inspect.isroutine(member):
                member = getattr(item, attribute)
                yield from (f"#### `{call(f'{name}.{attribute}', member)}`", *prose(member))


def is_constructed(item: Any) -> bool:
    """Whether users call the class. Results, which are dataclasses, and exceptions come to them ready made."""
    return inspect.isclass(item) and not hasattr(item, "__dataclass_fields__") and not issubclass(item, Exception)


def call(name: str, item: Any) -> str:
    """The signature without its annotations, which spell out array types at length."""
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values() if p.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def prose(item: Any) -> Iterator[str]:
    """A docstring's paragraphs as Markdown: examples are fenced, and sections of either style become lists."""
    for paragraph in filter(None, inspect.cleandoc(item.__doc__ or "").split("\n\n")):
        text, prompt, example = paragraph.partition(">>>")
        text = re.sub(r":\w+:`~?", "`", text).replace("``", "`").strip()
        if section := re.fullmatch(r"(\w+)(?::|\n-+)(\n.*)?", text, re.DOTALL):
            body = textwrap.dedent(section[2] or "").strip()
            text = f"**{section[1]}**\n\n" + re.sub(r"(?m)^([\w, *]+?) ?: ", r"- `\1`: ", body)
        if text:
            yield text.strip()
        if prompt:
            yield f"```pycon\n{prompt}{example}\n\n```"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
