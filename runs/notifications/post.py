"""A notification as a team's channel gets it: plain text, short enough, ending in its link."""

import re
from dataclasses import dataclass

# Each chat service has its own escapes, and some undo them. Look-alikes are inert in all.
_LOOKALIKES = str.maketrans("<>@*`~[]|#\\{}", "‹›＠∗ˋ∼［］∣＃＼｛｝")
_LIVE = re.compile(r"&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# Room for the line breaks, and for the marks that make a title stand out.
_JOINS = 16


@dataclass(frozen=True, slots=True)
class Post:
    title: str
    detail: str
    byline: str
    link: str

    def fitted(self, limit: int, title_limit: int = 0) -> "Post":
        """Without markup, and within `limit` bytes in all. The detail gives way first."""
        room = limit - _size(self.link) - _JOINS
        title = _cut(_without_markup(self.title), min(room, title_limit or room))
        byline = _cut(_without_markup(self.byline), room - _size(title))
        detail = _cut(_without_markup(self.detail), room - _size(title + byline))
        return Post(title, detail, byline, self.link)

    @property
    def lines(self) -> list[str]:
        return [*filter(None, self.detail.splitlines()), f"{self.byline} {self.link}".lstrip()]

    @property
    def body(self) -> str:
        return "\n".join(self.lines)

    @property
    def markdown_link(self) -> str:
        """Teams shows a bare address as text."""
        return f"[{self.link}]({self.link})"


def _without_markup(text: str) -> str:
    """Text that cannot become markup or a mention."""
    return _LIVE.sub(lambda mark: {"&": "＆", "_": "＿"}[mark[0]], text).translate(_LOOKALIKES)


def _size(text: str) -> int:
    """Services count characters, UTF-16 units or bytes. What fits in bytes fits in all three."""
    return len(text.encode())


def _cut(text: str, room: int) -> str:
    if _size(text) <= room:
        return text
    kept = text.encode()[: max(room - _size("…"), 0)].decode(errors="ignore").rstrip("_ \n")
    return kept and f"{kept}…"
