"""Whether a value appears on a page, and in which passage. It never says that a value is true."""

import functools
import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from runs.evidence.matching import dates, numbers, phrases
from runs.evidence.matching.text import SearchableText, Span, visible_text
from runs.exactjson import Number
from runs.results.fields import is_no_answer

MAX_WORDS = 12
MAX_LENGTH = 160
CONTEXT = 220
MAX_HITS = 200
MAX_NEIGHBOURS = 30
YES_OR_NO = {"yes", "no", "true", "false", "none"}


@dataclass(frozen=True, slots=True)
class Passage:
    before: str
    match: str
    after: str
    neighbours: int
    """How many of the record's other values it also names."""
    doubt: str


def can_judge(value: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Number)
    text = value.strip()
    has_substance = len(re.findall(r"[^\W_]|[+#%$€£]", text)) > 1 or text.isdecimal()
    says_little = text.lower() in YES_OR_NO or is_no_answer(text)
    return has_substance and not is_long(text) and not says_little


def is_long(value: Any) -> bool:
    """Whether it is prose, which no page would repeat word for word."""
    text = value.strip() if isinstance(value, str) else ""
    return len(text) > MAX_LENGTH or len(text.split()) > MAX_WORDS


class Matcher:
    def __init__(self, markdown: str) -> None:
        self.page = SearchableText(visible_text(markdown))
        self.hits = functools.cache(self._hits)

    def passage(
        self,
        value: str | Number,
        neighbours: Sequence[Any] = (),
        doubt: Callable[[Span], str] = lambda hit: "",
    ) -> Passage | None:
        """The one nearest its neighbours, among those that raise no doubt if there are any."""
        others = [self.hits(n) for n in neighbours[:MAX_NEIGHBOURS] if can_judge(n) and n != value]

        def rank(hit: Span) -> tuple[int, int]:
            low, high = self._around(hit)
            near = [
                [s for s, _ in spans[bisect_left(spans, (low, 0)) :][:20] if s < high]
                for spans in others
            ]
            distances = [min(abs(start - hit[0]) for start in starts) for starts in near if starts]
            return len(distances), -sum(distances)

        hits = sorted(self.hits(value)[:MAX_HITS], key=rank, reverse=True)
        if not hits:
            return None
        best = next((hit for hit in hits if not doubt(hit)), hits[0])
        (start, end), (low, high), text = best, self._around(best), self.page.folded
        return Passage(
            ("…" if low and text[low - 1] != "\n" else "") + self.page.original(low, start),
            self.page.original(start, end),
            self.page.original(end, high) + ("…" if text[high : high + 1].strip("\n") else ""),
            rank(best)[0],
            doubt(best),
        )

    def _around(self, hit: Span) -> Span:
        """Its paragraph, or as many whole words of it as fit."""
        text, (start, end) = self.page.folded, hit
        low, high = max(start - CONTEXT, 0), min(end + CONTEXT, len(text))
        if (found := text.rfind("\n", low, start)) >= 0 or (
            low and (found := text.find(" ", low, start)) >= 0
        ):
            low = found + 1
        if (found := text.find("\n", end, high)) >= 0 or (
            high < len(text) and (found := text.rfind(" ", end, high)) >= 0
        ):
            high = found
        return low, high

    @functools.cached_property
    def _dates(self) -> list[dates.Date]:
        return list(dates.scan(self.page))

    @functools.cached_property
    def _days_in_ranges(self) -> list[dates.Date]:
        return list(dates.ends_of_day_ranges(self.page))

    @functools.cached_property
    def _amounts(self) -> dict[Decimal, list[numbers.Amount]]:
        """The 14 of "14 March" is no amount, though its year is a year."""
        in_dates = {at: found.year for found in self._dates for at in range(found.start, found.end)}
        by_number = defaultdict(list)
        for amount in numbers.scan(self.page):
            if in_dates.get(amount.start, amount.number) == amount.number:
                by_number[amount.number].append(amount)
        for start, end, year in dates.ends_of_year_ranges(self.page):
            amount = numbers.Amount(start, end, Decimal(year), "")
            insort(by_number[amount.number], amount, key=lambda found: found.start)
        return by_number

    @functools.cached_property
    def units(self) -> dict[int, str]:
        """By where each amount starts."""
        return {a.start: a.unit for amounts in self._amounts.values() for a in amounts}

    def _hits(self, value: str | Number) -> list[Span]:
        if isinstance(value, Number):
            try:
                return [(a.start, a.end) for a in self._amounts.get(Decimal(value.text), ())]
            except InvalidOperation:
                return []
        wanted = SearchableText(
            " ".join(re.sub(r"T00:00:00(\.0+)?(Z|\+00:00)?$", "", value).split())
        )
        for search in (self._as_date, self._as_amount):
            if (found := search(wanted)) is not None:
                return found
        return list(phrases.find(self.page, wanted.text))

    def _as_date(self, wanted: SearchableText) -> list[Span] | None:
        if not (day := dates.whole(wanted)):
            return None
        return [
            (found.start, found.end)
            for found in sorted([*self._dates, *self._days_in_ranges], key=lambda d: d.start)
            if (found.year, found.month) == (day.year, day.month)
            and day.day in (None, found.day)
            and not found.is_ambiguous
        ]

    def _as_amount(self, wanted: SearchableText) -> list[Span] | None:
        """Such as "$2.4 billion" or "1,200 MW": the number may be respelled, and the rest not."""
        if not (amount := numbers.leading(wanted)):
            return None
        rest = wanted.folded[amount.end :].strip()
        if rest and not re.fullmatch(r"[a-z°/ ]+", rest):
            return None
        follows = re.compile(rf"[ -]?{re.escape(rest)}(?![a-z0-9°]|/[a-z])" if rest else "")
        return [
            (found.start, tail.end())
            for found in self._amounts.get(amount.number, ())
            if amount.unit in ("", found.unit)
            and (tail := follows.match(self.page.prose, found.end))
            # A megawatt is not a milliwatt.
            and (
                len(rest) != 2
                or not _differs_in_case(wanted.text, self.page.original(*tail.span()))
            )
        ]


def _differs_in_case(value: str, unit: str) -> bool:
    wanted, written = value[-2:], unit[-2:]
    return wanted != written and not (wanted.islower() or written.islower())
