"""`{Column}` placeholders in a question. Other braces, and doubled ones, stay text."""

import re
import unicodedata
from collections.abc import Mapping

_BRACED = re.compile(r"(?!(?<=\{)\{[^{}]{1,100}\}\})\{([^{}\n]{1,100})\}")
# It has a letter, and is neither code nor a list of pairs such as {name: text, age: number}.
_NAME = re.compile(r"(?=.*[^\W\d_])(?!.*:.*(,.*:|;))[^\W_][^\"“”=|\\^]*")


def key(name: str) -> str:
    """The same for spellings that differ in letter case or spacing."""
    visible = "".join(c for c in name if unicodedata.category(c) != "Cf").replace("_", " ")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def braced(template: str) -> list[str]:
    """All that stands in braces. It is a placeholder if a column has that name."""
    return list({key(name): name.strip() for name in _BRACED.findall(template)}.values())


def names(template: str) -> list[str]:
    """What is surely meant as a placeholder: not `{"a": 1}`, `{1, 2}` or `{3}`."""
    return [name for name in braced(template) if _NAME.fullmatch(name)]


class Template:
    def __init__(self, text: str) -> None:
        self._parts = _BRACED.split(text)
        self._keys = [key(name) for name in self._parts[1::2]]

    def fill(self, values: Mapping[str, str]) -> str:
        """`values` are by `key`. Braces inside a value are never filled in turn."""
        parts = self._parts.copy()
        parts[1::2] = [
            " ".join(values[name].split()) if name in values else f"{{{written}}}"
            for name, written in zip(self._keys, parts[1::2], strict=True)
        ]
        return "".join(parts)
