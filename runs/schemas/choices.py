"""A field's choices as one line of text, with commas between them."""

import re
from collections.abc import Iterable

_QUOTED = r'\s*"((?:[^"]|"")*)"\s*(?=,|$)'
_THOUSANDS = r"(?<![0-9.])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])"
_ROUND_THOUSANDS = r"(?<![0-9.])[1-9][0-9]{0,2}(?:,000)+(?![0-9])"


def split(line: str) -> list[str]:
    """The comma of 1,000 parts nothing, nor does one between double quotes."""
    # Someone who types 1-10,11-200,201-500 leaves no space after any comma.
    is_unspaced = re.search(r",\S", re.sub(f"{_QUOTED}|{_THOUSANDS}", "x", line))
    number = _ROUND_THOUSANDS if is_unspaced else _THOUSANDS
    parts = re.findall(f"{_QUOTED}|((?:{number}|[^,])+)", line)
    found = ((quoted.replace('""', '"') or plain).strip() for quoted, plain in parts)
    return list(dict.fromkeys(filter(None, found)))


def join(choices: Iterable[str]) -> str:
    return ", ".join(map(_quoted, choices))


def _quoted(choice: str) -> str:
    is_plain = '"' not in choice and split(choice) == [choice]
    return choice if is_plain else '"' + choice.replace('"', '""') + '"'
