"""A page's title. Fetch gives only Markdown, so it is taken from that."""

import re

from runs.evidence.matching.text import visible_text

MAX_LENGTH = 200
SEARCHED = 60_000
MAX_HEADINGS = 40
_FRONT_MATTER = re.compile(r"\A\s*---\n(.{0,5000}?)\n---$", re.S | re.M)
_DECLARED = re.compile(r"^title: *(\S.*)", re.I | re.M)
_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.S | re.M)
_HEADING = re.compile(r"^ {0,3}(?:(#{1,3}) +(\S.*)|(\w.*)\n(=|-)\4{2,} *$)", re.M)
_FURNITURE = re.compile(
    r"(?:(?:main|site|primary|top|footer|user) )?(?:menu|navigation)(?: menu)?|home|search"
    r"|(?:table of )?contents|(?:log|sign) ?(?:in|up)|subscribe|newsletter|advertisement|share"
    r"|share this.*|follow us.*|skip to .*|related(?: \w+)?|(?:quick|accessibility) links"
    r"|(?:we|this (?:web)?site) uses? cookies.*|(?:manage |about )?cookies?"
    r"(?: (?:settings|preferences|consent|notice|banner))?|we (?:value|respect|care about) your "
    r"privacy|your privacy(?: \w+)?|privacy (?:preferences?|settings|overview)(?: cent\w+)?"
    r"|manage consent.*",
    re.I,
)
_LOGO = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[[^\[\]]*\]\((?:https?://[^/()]*)?/?\)")


def page_title(markdown: str) -> str:
    """Plain text, or nothing if the page has none."""
    top = markdown[:SEARCHED].replace("\r\n", "\n").lstrip("\ufeff \n")
    front = _FRONT_MATTER.match(top)
    declared = _DECLARED.search(front[1]) if front else _DECLARED.match(top)
    if declared and (title := _plain(re.sub(r"""\A(["'])(.*)\1\Z""", r"\2", declared[1].strip()))):
        return title
    headings = [
        (len(hashes) or (1 if rule == "=" else 2), text or underlined)
        for hashes, text, underlined, rule in _HEADING.findall(
            _CODE.sub("", top[front.end() if front else 0 :])
        )
    ]
    for _, heading in sorted(headings, key=lambda found: found[0])[:MAX_HEADINGS]:
        title = _plain(_LOGO.sub("", heading[:2000]))
        if title and not _FURNITURE.fullmatch(title.strip(".:!")):
            return title
    return ""


def _plain(markdown: str) -> str:
    text = " ".join(visible_text(f"# {markdown[:2000]}").split()).rstrip(" ¶")
    if not re.search(r"[^\W_]", text):
        return ""
    return text if len(text) <= MAX_LENGTH else text[: MAX_LENGTH - 1].rstrip() + "…"
