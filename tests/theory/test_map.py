"""The manual's map from statements to functions and tests names only what exists."""

import re
from operator import attrgetter
from pathlib import Path

import algset

TESTS = Path(__file__).parents[1]
PAGE = (TESTS.parent / "docs" / "reference" / "papers.md").read_text(encoding="utf-8")


def test_every_named_test_exists():
    named = re.findall(r"`(\S+\.py)::(\w+)`", PAGE)
    assert len(named) > 20
    assert [name for file, name in named if f"def {name}(" not in (TESTS / file).read_text(encoding="utf-8")] == []


def test_every_named_function_exists():
    names = re.findall(r"`([\w.]+)`", " ".join(re.findall(r"\| (`[^|]+`) \| `\S+::", PAGE)))
    assert len(names) > 20
    assert all(attrgetter(*names)(algset))
