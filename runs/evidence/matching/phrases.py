"""Names and short text in a page, on word boundaries."""

import re
from collections.abc import Iterator

from runs.evidence.matching.text import SearchableText, fold

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = f"[^\\W_{_UNSPACED}]"
_PARTS = re.compile(rf"([0-9]+(?:[.,][0-9]+)+|{_LETTER}+|[{_UNSPACED}]+)")
_SUFFIXES = {"inc", "ltd", "llc", "llp", "plc", "co", "corp", "jr", "sr", "limited"}
# What makes a match part of something longer: Anne-Marie, O'Brien, C++, acme.example, 3.5.
_JOINED_BEFORE = re.compile(rf"(?:{_LETTER}[-'.&_@]?|[0-9][,/:])\Z")
_JOINED_AFTER = re.compile(
    rf"{_LETTER}|[&_@.]{_LETTER}|[+#](?![0-9])|'(?!s\b){_LETTER}|[-,/:][0-9]"
)
# South Sudan is not Sudan, nor a Vice President the President.
_QUALIFIER = re.compile(r"\b(?:new|(?:north|south|east|west)(?:ern)?|equatorial|vice|deputy) \Z")
_ELISION = re.compile(r"\b(?:[ldn]|qu|dell|all)'\Z")


def find(page: SearchableText, value: str) -> Iterator[tuple[int, int]]:
    folded = " ".join(fold(value).split()).strip("\"'").rstrip(".")
    is_address = re.search(r"[a-z0-9][.@][a-z0-9]{2}", folded) and " " not in folded
    if is_address:
        bare = re.escape(re.sub(r"^(https?://)?(www\.)?", "", folded).rstrip("/"))
        pattern, text = rf"(?:https?://)?(?:www\.)?{bare}/?(?!/?[\w-])", page.folded
    else:
        pattern, text = _pattern(folded), page.prose
    # "US" is not "us", nor "Series A" "series a".
    capitals = re.findall(r"\A[A-Z]{2,3}\Z|(?<= )[A-Z]\Z", value)
    for match in re.finditer(pattern, text):
        start, end = match.span()
        has_capitals = page.original(start, end).endswith("".join(capitals))
        if has_capitals and _stands_alone(page, text, start, end):
            yield start, end


def _pattern(folded: str) -> str:
    """The same words, allowing only the differences in punctuation that change nothing."""
    parts = _PARTS.split(folded.replace(" and ", " & "))
    pattern = re.escape(parts[0])
    for at in range(1, len(parts), 2):
        word, gap = parts[at], parts[at + 1]
        pattern += re.escape(word)
        pattern += _gap(word, gap, parts[at + 2]) if at + 2 < len(parts) else re.escape(gap)
    return pattern


def _gap(word: str, gap: str, following: str) -> str:
    mark = gap.strip()
    is_abbreviation = len(word) == 1 or word in (*_SUFFIXES, "st", "dr", "mt")
    if word[-1].isdigit() and following[0].isdigit():
        return "[ -]" if mark in ("", "-") else re.escape(gap)
    if mark == "&":
        return "(?: ?& ?| and )"
    if mark in ("", ",", ".", ".,"):
        stop = r"\.?" if "." in mark or (is_abbreviation and word.isalpha()) else ""
        comma = ",?" if "," in mark or following in _SUFFIXES else ""
        is_optional = (
            not gap or (len(word) == len(following) == 1 and "." in mark) or " " not in gap
        )
        return f"{stop}{comma}[ -]{'?' if is_optional else ''}"
    if mark in ("-", "—"):
        return "(?: ?[-—] ?| )"
    return " ?".join(["", *("[\"']?" if c == '"' else re.escape(c) for c in mark if c != " "), ""])


def _stands_alone(page: SearchableText, text: str, start: int, end: int) -> bool:
    before = text[max(start - 6, 0) : start]
    starts_word, ends_word = (re.match(_LETTER, text[at]) for at in (start, end - 1))
    # "d'Orange" names Orange, but "D'Angelo" is not Angelo.
    is_elided = _ELISION.search(before) and page.original(start - 2, start).islower()
    if starts_word and _JOINED_BEFORE.search(before) and not is_elided:
        return False
    qualifier = _QUALIFIER.search(text[max(start - 12, 0) : start])
    if qualifier and page.original(start - len(qualifier[0]), start)[:1].isupper():
        return False
    if re.match(r"-(?!\w)", text[end : end + 2]) and page.original(start, end).isupper():
        return False  # The rating BBB- is not BBB.
    if not ends_word:
        return text[end : end + 1] not in ("+", "#")
    # "Berlin-based" names Berlin, but "Smith-Jones" is not Smith.
    following = page.original(end, end + 2)
    is_compound = text[end : end + 1] == "-" and following[1:].isupper()
    return not (_JOINED_AFTER.match(text, end) or is_compound)
