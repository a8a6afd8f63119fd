"""Rows copied from a chat or a document."""

import re

from runs.tables.files.lines import Line

_FENCE = re.compile(r"\s*(?:`{3,}|~~~)[\w ]*\n?")
_RULE = re.compile(r"(?=.*\|)(?=.*--|.*:-|.*-:|\|-\|)[-:| \t]+\n?")
_BORDER = re.compile(r"(?<!\\)\|")
_MARKED = re.compile(r"(\*\*|\*|`)([^*`]+)\1|\[([^][]+)\]\(\S+\)")
_BULLET = re.compile(r"(?:[-*•]|\d{1,5}[.)])\s+")


def unfenced(text: list[str]) -> list[str]:
    """Only what code fences enclose. The rest is blanked, so that lines keep their numbers."""
    if (first := _first(text, _FENCE)) is None:
        return text
    fences = {at for at in range(first, len(text)) if _FENCE.fullmatch(text[at])}
    is_inside = is_alone = len(fences) < 2
    kept = []
    for at, line in enumerate(text):
        if at in fences:
            is_inside = is_alone or not is_inside
        kept.append(line if is_inside and at not in fences else "\n")
    return kept


def tables(text: list[str]) -> list[Line]:
    """The rows of Markdown tables, without the prose around them."""
    if _first(text, _RULE) is None:
        return []
    rules = {at for at, line in enumerate(text) if _RULE.fullmatch(line)}
    lines, is_inside = list[Line](), False
    for at, line in enumerate(text):
        if line.strip():
            is_inside = "|" in line and (is_inside or at + 1 in rules)
        if is_inside and at not in rules:
            cells = _BORDER.split(line.strip().removeprefix("|"))
            lines.append(Line(at + 1, [_plain(cell.strip()) for cell in cells]))
    return lines


def remove_bullets(names: list[Line]) -> None:
    """Only if every name has one, for “1. FC Köln” is a name."""
    if len(names) > 1 and all(line.cells and _BULLET.match(line.cells[0]) for line in names):
        for line in names:
            line.cells[0] = _plain(_BULLET.sub("", line.cells[0], count=1))


def _first(text: list[str], pattern: re.Pattern[str]) -> int | None:
    """Not counting lines inside quotes: a cell of a CSV file may hold Markdown of its own."""
    quotes = 0
    for at, line in enumerate(text):
        if quotes % 2 == 0 and pattern.fullmatch(line):
            return at
        quotes += line.count('"')
    return None


def _plain(cell: str) -> str:
    if marked := _MARKED.fullmatch(cell):
        return _plain(marked[2]) if marked[2] else marked[3]
    return cell.replace("\\|", "|")
