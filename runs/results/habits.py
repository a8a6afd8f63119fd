"""A markdown-it plugin for what models write, and mean, although CommonMark reads it otherwise."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

_FENCED = re.compile(r"\s*(`{3,}|~{3,}) *(?:markdown|md) *\r?\n", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>(?: *\n)?", re.IGNORECASE)
_RAISED = re.compile(r"<(su[bp])>([^<>\n]{1,80})</\1>", re.IGNORECASE)
_NEW_ITEM = re.compile(r" *(?:[•·▪◦‣●✓✔→]|\*\*[^*\n]{1,80}(?::\*\*|\*\*:)|\[\^?[0-9]+\]:? +\S)")
WRAPPED_WIDTHS = range(60, 121)
_SCHEME = re.compile(r"(?<![a-z])https?\Z", re.IGNORECASE)
_REST_OF_ADDRESS = re.compile(
    r"://(?:[^\s<>\[\]()\"`“”«»\u3000-\u303f\uff00-\uffef]|\([^\s<>()]{0,100}\)){1,2048}"
)
CJK = "\u1100-\u11ff\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
_CJK = re.compile(f"[{CJK}]")
_STARS = re.compile(r"\*+")


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("newline", "new_line", _new_line)
    md.inline.ruler.before("newline", "bare_address", _bare_address)
    md.inline.ruler.before("emphasis", "cjk_emphasis", _cjk_emphasis)
    md.inline.ruler.before("autolink", "plain_tag", _plain_tag)


def unfenced(text: str) -> str:
    """A report that is all one `markdown` code block is the report. It may have been cut off."""
    if not (opening := _FENCED.match(text)):
        return text
    inner = text[opening.end() :].rstrip()
    fences = re.findall(rf"^{opening[1]}", inner, re.MULTILINE)
    if not fences:
        return inner
    is_whole = len(fences) % 2 and inner.endswith(f"\n{opening[1]}")
    return inner.removesuffix(opening[1]) if is_whole else text


def _new_line(state: StateInline, silent: bool) -> bool:
    """Lines stay lines, unless they are prose that was wrapped at a margin."""
    source, at = state.src, state.pos
    if source[at] == "\n" and not silent:
        width = at - source.rfind("\n", 0, at) - 1
        goes_on = width in WRAPPED_WIDTHS or re.match(r" *[a-z]+ ", source[at + 1 : at + 40])
        if _NEW_ITEM.match(source, at + 1) or not goes_on:
            state.pending += "  "  # Which the next rule takes for a line break.
    return False


def _bare_address(state: StateInline, silent: bool) -> bool:
    if silent or state.linkLevel or state.src[state.pos] != ":":
        return False
    scheme = _SCHEME.search(state.pending[-6:])
    if not (scheme and (rest := _REST_OF_ADDRESS.match(state.src, state.pos, state.posMax))):
        return False
    address = scheme[0] + rest[0].rstrip(".,;:!?'’*_~|\\")
    if not state.md.validateLink(address):
        return False
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(address)}
    state.push("text", "", 0).content = address
    state.push("link_close", "a", -1)
    state.pos += len(address) - len(scheme[0])
    return True


def _cjk_emphasis(state: StateInline, silent: bool) -> bool:
    """These scripts put no space between punctuation and the next word, as CommonMark expects."""
    if silent or not (stars := _STARS.match(state.src, state.pos, state.posMax)):
        return False
    before, after = state.src[max(state.pos - 1, 0) : state.pos], state.src[stars.end() :][:1]
    if not (before.strip() and after.strip() and _CJK.search(before + after)):
        return False
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[-len(stars[0]) :]:
        delimiter.open = delimiter.close = True
    return True


def _plain_tag(state: StateInline, silent: bool) -> bool:
    """`<br>`, `<sub>` and `<sup>`, with no attributes. All other HTML stays text."""
    if silent or state.src[state.pos] != "<":
        return False
    if tag := _BREAK.match(state.src, state.pos, state.posMax):
        state.push("hardbreak", "br", 0)
    elif tag := _RAISED.match(state.src, state.pos, state.posMax):
        name, outer_end = tag[1].lower(), state.posMax
        # A footnote is raised as it is.
        is_footnote = tag[2].startswith("[")
        if not is_footnote:
            state.push(f"{name}_open", name, 1)
        state.pos, state.posMax = tag.span(2)
        state.md.inline.tokenize(state)
        state.posMax = outer_end
        if not is_footnote:
            state.push(f"{name}_close", name, -1)
    else:
        return False
    state.pos = tag.end()
    return True
