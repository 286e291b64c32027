"""Text for a terminal or a pipe whose encoding lacks the signs of mathematics."""

import re
import sys

_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SIGNS = str.maketrans({"−": "-", "×": "*", "≈": "~", "±": "+/-", "…": "..."})
_EXPONENT = re.compile(r"([⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)(?=(\w?))")


def printable(text: str) -> str:
    """The text if standard output can encode it; else with ASCII signs, and escapes for the letters that it lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if text.encode(encoding, "replace").decode(encoding) == text:
        return text
    text = _EXPONENT.sub(lambda match: f"^{match[1].translate(_DIGITS)}{' ' * len(match[2])}", text)
    return text.translate(_SIGNS).encode(encoding, "backslashreplace").decode(encoding)
