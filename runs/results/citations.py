"""A markdown-it plugin that reads `[n]` markers as citations of the run's sources.

It needs `env["urls"]`, each source's address by its id. It emits `citation` tokens whose
`meta["id"]` is a source's id, and `stray_citation` tokens for markers that match no source.
"""

import re
from collections.abc import Collection
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline

_ITEM = r"\^?[1-9][0-9]{0,5}(?: ?[-–—] ?[1-9][0-9]{0,5})?"
_LIST = rf"{_ITEM}(?: ?[,;，、] ?{_ITEM}){{0,99}}"
# `[1](https://…)` is an ordinary link, unless it leads to source 1.
_LINKED = re.compile(
    r"\[\[?\^?([1-9][0-9]{0,5})\]?\]\((https?://(?:[^\s()]|\([^\s()]*\)){1,2100})\)"
)
MARKER = re.compile(rf"[\[【] ?({_LIST}) ?[\]】](?!\(https?://)")
_RANGE = re.compile(r"([0-9]+)(?: ?[-–—] ?([0-9]+))?")
# A larger number that is no source's id is more likely a year or an amount.
MAX_STRAY = 999
MAX_RANGE = 50


def plugin(md: MarkdownIt) -> None:
    md.inline.add_terminator_char("【")
    md.inline.ruler.before("link", "citation", _citation)
    md.block.ruler.at("reference", _reference_unless_marker)


def numbers(listed: str, source_ids: Collection[int]) -> list[int]:
    """The ids that a marker such as `1-2,7` names. Empty if it is not a citation."""
    found: list[int] = []
    for first, last in _RANGE.findall(listed):
        low, high = int(first), int(last or first)
        is_plausible = all(end in source_ids or end <= MAX_STRAY for end in (low, high))
        if not (is_plausible and 0 <= high - low <= MAX_RANGE):
            return []
        found += [n for n in range(low, high + 1) if n in source_ids or n in (low, high)]
    return list(dict.fromkeys(found))


def _citation(state: StateInline, silent: bool) -> bool:
    # Silent means that a link's label is being measured: a link cannot hold another.
    if silent or state.linkLevel or state.src[state.pos] not in "[【":
        return False
    source_ids = state.env["urls"]
    match = _LINKED.match(state.src, state.pos, state.posMax)
    if not (match and _page(match[2]) == _page(source_ids.get(int(match[1]), ""))):
        match = MARKER.match(state.src, state.pos, state.posMax)
    if not match or not (cited := numbers(match[1], source_ids)):
        return False
    if not any(number in source_ids for number in cited):
        state.push("stray_citation", "", 0).content = match[0]
    else:
        for number in cited:
            token = state.push("citation" if number in source_ids else "stray_citation", "", 0)
            token.content, token.meta = f"[{number}]", {"id": number}
    state.pos = match.end()
    return True


def _page(url: str) -> str:
    return unquote(re.sub(r"#.*|[?&]utm_\w+=[^&#]*", "", url)).rstrip("/")


def _reference_unless_marker(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line `[1]: https://…` stays text, and cannot capture the markers above it."""
    if MARKER.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return reference(state, start, end, silent)
