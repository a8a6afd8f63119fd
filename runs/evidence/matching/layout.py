"""The sentence, line and table column in which a place on a page lies."""

import functools
import re
from bisect import bisect_right

from runs.evidence.matching.text import SearchableText, Span

# Not after an initial or an abbreviation: "J. Doe", "Acme Inc. CEO".
_SENTENCE_END = re.compile(
    r"\n|[.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|Co)\.)(?<!\b(?:Inc|Ltd|Mrs|Mio|Mrd)\.)"
    r"[\"')]? (?=[\"(]?[A-Z0-9])"
)
_CONTINUES = re.compile(r"(?:[Aa]pprox|Corp|[Ee]st|ca|vs)\.\Z")


class PageLayout:
    def __init__(self, page: SearchableText) -> None:
        self.text = page.cased

    @functools.cached_property
    def _sentence_starts(self) -> list[int]:
        ends = (
            end.end()
            for end in _SENTENCE_END.finditer(self.text)
            if not _CONTINUES.search(self.text, max(end.start() - 6, 0), end.start() + 1)
        )
        return [0, *ends, len(self.text) + 1]

    def sentence(self, at: int) -> Span:
        index = bisect_right(self._sentence_starts, at)
        return self._sentence_starts[index - 1], self._sentence_starts[index] - 1

    def line(self, at: int) -> Span:
        end = self.text.find("\n", at)
        return self.text.rfind("\n", 0, at) + 1, len(self.text) if end < 0 else end

    def is_heading(self, at: int) -> bool:
        start, end = self.line(at)
        return end - start < 100 and not re.search(r"\||[.!?]\"?\Z", self.text[start:end])

    @functools.cached_property
    def _tables(self) -> list[Span]:
        return [table.span() for table in re.finditer(r"(?m)(?:^[^|\n]*\|.*\n?){2,}", self.text)]

    def column_heading(self, at: int) -> Span | None:
        index = bisect_right(self._tables, at, key=lambda table: table[0]) - 1
        if index < 0 or at >= self._tables[index][1]:
            return None
        start, end = self.line(self._tables[index][0])
        cells, column = self.text[start:end].split("|"), self.text.count("|", self.line(at)[0], at)
        if at <= end or column >= len(cells):
            return None
        start += sum(len(cell) + 1 for cell in cells[:column])
        return start, start + len(cells[column])
