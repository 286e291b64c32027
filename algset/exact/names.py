"""A variable's name in text and in LaTeX. It can neither pass for mathematics nor run as a command."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import count, groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sympy as sp

# Such a name is set as mathematics. No algebra system reserves one, whereas "time" or "length" may be a keyword.
LETTER_AND_INDEX = re.compile(r"([A-Za-z])([0-9]*)")
_WORD_AND_INDEX = re.compile(r"([^\W\d_]+)([0-9]*)")
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
_ESCAPES = (
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
# What pdfLaTeX sets without any package: these signs, and Latin letters with these combining accents.
_SIGNS = "°¹²³±×·€£ßæÆøØœŒłŁ"
_ACCENTS = {"", "\u0300", "\u0301", "\u0302", "\u0303", "\u0308", "\u030a", "\u030c", "\u0327"}


def distinct_names(variables: Sequence["sp.Symbol"]) -> list[str]:
    """Return a different name for each variable. A ``Dummy`` whose name is taken gets a number after it.

    >>> import sympy as sp
    >>> distinct_names([sp.Dummy("t"), sp.Symbol("t"), sp.Dummy("t"), sp.Dummy("u")])
    ['t1', 't', 't2', 'u']
    """
    own = {variable.name for variable in variables}
    taken = {variable.name for variable in variables if not variable.is_Dummy}
    names = []
    for variable in variables:
        name = variable.name
        if variable.is_Dummy and name in taken:
            numbered = (f"{variable.name}{index}" for index in count(1))
            name = next(new for new in numbered if new not in taken and new not in own)
        taken.add(name)
        names.append(name)
    return names


def text_name(name: str) -> str:
    """Return the name, in quotes and with escapes unless it is a plain word.

    >>> print(text_name("Δt"), text_name("x − y"), text_name("two\\nlines"))
    Δt 'x − y' 'two\\nlines'
    """
    return name if name.isidentifier() and name.isprintable() else repr(name)


def latex_name(name: str) -> str:
    r"""Return the name for math mode. A character that pdfLaTeX has no font for is given as its code point.

    >>> print(*map(latex_name, ["x0", "theta1", "α", "Δt", "a_b%", "高"]))
    x_{0} \theta_{1} \alpha {\Delta\textrm{t}} \textrm{a\_b\%} \textrm{[U+9AD8]}
    """
    if (match := _WORD_AND_INDEX.fullmatch(name)) and (letter := _letter(match[1])):
        return f"{letter}_{{{match[2]}}}" if match[2] else letter
    parts = [
        "".join(map(_greek, run)) if greek else rf"\textrm{{{''.join(map(_escaped, run))}}}"
        for greek, run in groupby(unicodedata.normalize("NFC", name), lambda character: bool(_greek(character)))
    ]
    return parts[0] if len(parts) == 1 and parts[0].startswith(r"\textrm") else f"{{{''.join(parts)}}}"


def _letter(word: str) -> str:
    """A Latin letter, or a Greek one that may be spelled out; else nothing. A spelled pi would pass for the number."""
    if len(word) == 1:
        return word if word.isascii() else _greek(word)
    from sympy.printing.latex import greek_letters_set, translate

    return translate(word) if word[0].lower() + word[1:] in greek_letters_set - {"pi", "omicron"} else ""


def _greek(character: str) -> str:
    """The command for a Greek letter, or nothing. Normalising makes the micro and ohm signs letters."""
    letter = unicodedata.normalize("NFKC", character)
    if len(letter) > 1 or not (match := _GREEK.fullmatch(unicodedata.name(letter, ""))):
        return ""
    from sympy.printing.latex import greek_letters_set, translate

    word = match[2].lower().replace("lamda", "lambda")
    if word not in greek_letters_set:
        return ""
    return r"\mathit{o}" if letter == "ο" else translate(word if match[1] == "SMALL" else word.title())


def _escaped(character: str) -> str:
    parts = unicodedata.normalize("NFD", character)
    if not character.isprintable():
        return " "
    if character in _SIGNS or (ord(character) < 0x180 and parts[0].isascii() and parts[1:] in _ACCENTS):
        return _ESCAPES.get(character, character)
    return f"[U+{ord(character):04X}]"
