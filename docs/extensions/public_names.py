"""A Sphinx extension that writes the reference: a page for each public name, and a table of them for each module.

The public names are those in ``algset.__all__`` and in the ``__all__`` of the modules listed there. The classes that
those names return are public too, though a user never needs to import them.
"""

import inspect
import typing
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from sphinx.application import Sphinx

import algset
from algset.fitting.shapes import Shape

FOLDER = Path(__file__).parents[1] / "reference" / "generated"


def write_reference(app: Sphinx) -> None:
    pages = dict(reference_pages())
    FOLDER.mkdir(exist_ok=True)
    for path in FOLDER.glob("*.rst"):
        if path.stem not in pages:
            path.unlink()
    for name, text in pages.items():
        path = FOLDER / f"{name}.rst"
        # Sphinx builds a page again if its file is newer.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


def reference_pages() -> Iterator[tuple[str, str]]:
    """The name and the reStructuredText of each page."""
    exported = [getattr(algset, name) for name in algset.__all__]
    modules = [algset, *(item for item in exported if isinstance(item, ModuleType))]
    documented: list[Any] = []
    for module in modules:
        members = {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
        members = {name: item for name, item in members.items() if not isinstance(item, ModuleType)}
        introduction = f".. automodule:: {module.__name__}"
        yield f"group-{module.__name__}", group_page(module.__name__, introduction, members)
        yield from ((page_name(name, item), object_page(name, item)) for name, item in members.items())
        documented += members.values()
    returned = {f"{item.__module__}.{item.__name__}": item for item in returned_classes(documented)}
    introduction = "Public functions and methods return objects of these classes. There is no need to import them."
    yield "group-returned", group_page("Returned classes", introduction, returned)
    yield from ((page_name(name, item), object_page(name, item)) for name, item in returned.items())


def page_name(name: str, item: Any) -> str:
    """A class and a function may differ only in case, which some file systems ignore."""
    return f"class-{name}" if inspect.isclass(item) else name


def group_page(title: str, introduction: str, members: dict[str, Any]) -> str:
    functions_first = sorted(members, key=lambda name: (inspect.isclass(members[name]), name.rpartition(".")[2]))
    summaries = "".join(f"   ~{name}\n" for name in functions_first)
    pages = "".join(f"   {page_name(name, members[name])}\n" for name in functions_first)
    return (
        f"{heading(title)}{introduction}\n\n.. currentmodule:: None\n\n"
        f".. autosummary::\n   :signatures: none\n\n{summaries}\n.. toctree::\n   :hidden:\n\n{pages}"
    )


def object_page(name: str, item: Any) -> str:
    title = heading(name.rpartition(".")[2])
    if inspect.isclass(item):
        members = ", ".join(own_members(item))
        options = f"   :members: {members}\n   :undoc-members:\n" if members else ""
        return f"{title}.. autoclass:: {name}\n{options}"
    return f"{title}.. {'autofunction' if callable(item) else 'autodata'}:: {name}\n"


def heading(title: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n"


def own_members(cls: type) -> dict[str, Any]:
    """The functions behind a class's public methods and properties, without those that scikit-learn adds."""
    members = {}
    for name, member in inspect.getmembers_static(cls):
        if isinstance(member, property):
            member = member.fget
        elif isinstance(member, cached_property):
            member = member.func
        if not name.startswith("_") and inspect.isroutine(member) and is_own(member):
            members[name] = inspect.unwrap(member)
    return members


def returned_classes(documented: list[Any]) -> list[type]:
    """The package's classes that the ``documented`` objects return, directly or not, and that are not among them."""
    # The field FittedSet.shape has no annotation that names its class.
    seen = [*documented, Shape]
    for item in seen:
        for cls in classes_in(result_annotations(item)):
            if is_own(cls) and not cls.__name__.startswith("_") and cls not in seen:
                seen.append(cls)
    return seen[len(documented) :]


def result_annotations(item: Any) -> list[Any]:
    """The annotated types of what a function returns, or of a class's public fields and what its methods return."""
    if not inspect.isclass(item):
        return [getattr(item, "__annotations__", {}).get("return")]
    fields = [kind for name, kind in inspect.get_annotations(item).items() if not name.startswith("_")]
    return fields + [kind for method in own_members(item).values() for kind in result_annotations(method)]


def classes_in(annotations: Iterable[Any]) -> Iterator[type]:
    for annotation in annotations:
        if inspect.isclass(annotation):
            yield annotation
        yield from classes_in(typing.get_args(annotation))


def is_own(item: Any) -> bool:
    return getattr(item, "__module__", "").partition(".")[0] == "algset"


def hide_private_arguments(
    app: Sphinx, what: str, name: str, item: Any, options: Any, signature: str | None, returns: str | None
) -> tuple[str, None] | None:
    """Show no signature for a result, whose constructor takes private fields and is not for users to call."""
    if what == "class" and any(field.startswith("_") for field in getattr(item, "__dataclass_fields__", ())):
        return "", None
    return None


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_reference)
    app.connect("autodoc-process-signature", hide_private_arguments)
