"""The figures and dates of a claim, and the places on a page that give them.

A value is only called found on strong evidence. A claim's figure is only called missing on
strong evidence, so this reads more into a page: ranges, rounding, and dates given in parts.
"""

import functools
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from runs.evidence.matching import dates, numbers
from runs.evidence.matching.numbers import Amount
from runs.evidence.matching.text import SearchableText, Span

MAX_PLACES = 200
DOLLARS = {"USD", "CAD", "AUD", "HKD", "SGD", "NZD", "MXN"}
_NUMBER = r"[0-9]{1,15}(?:[.,][0-9]{1,15}){0,5}"
_DIGITS = re.compile(rf"(?<![0-9]){_NUMBER}")
_RANGE = re.compile(
    rf"(?<![\w.,/-])([$€£¥]?)({_NUMBER})%?(?: ?[-—~] ?| (?:to|and|or) )([$€£¥]?{_NUMBER})"
    r"(?![-/]?[0-9])"
)
_YEAR = re.compile("1[5-9][0-9]{2}|20[0-9]{2}")
_FISCAL_YEAR = re.compile(r"\b(?:[fc]y ?'?|[1-4]q|[qh][1-4](?: ?'|fy))((?:20)?[0-9]{2})\b")
_SHORT_YEAR = re.compile(r"(?<=')[0-9]{2}\b|(?<=[0-9]{4}[-—/])[0-9]{2}\b")
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_IN_WORDS = re.compile(
    rf"\b(?:(?P<tens>(?:twen|thir|for|fif|six|seven|eigh|nine)ty)[ -](?P<ones>{_ONES})"
    rf"|(?P<dozens>a|{_ONES}) dozen|(?P<half>half )?a(?= (?:hundred|thousand|[mb]illion))|one)\b"
)
_BARE_MONTH = re.compile(
    r"\b(?:in|last|this|next|since|until|by|of|early|late|mid)[ -]"
    rf"({'|'.join(dates.ENGLISH_MONTHS)})\b(?!,? (?:of )?[0-9])"
)
_ORDINALS = ("first", "second", "third", "fourth")
_QUARTER = re.compile(
    r"\b(?:q([1-4])\b|([1-4])q(?![a-z])|(first|second|third|fourth|1st|2nd|3rd|4th)"
    r"[ -](?:fiscal )?quarter)"
)
_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|more than|at least|above|upwards of|exceed(?:s|ed|ing)?)"
    r"|(?P<below>nearly|almost|under|less than|fewer than|up to)"
    r"|about|around|roughly|approximately|approx\.|some|circa|close to|estimated|rund|etwa|environ)"
    r" |[~≈约約] ?)\Z"
)
_TABLE_SCALE = re.compile(r"(?:\bin |[($€£] ?)(thousand|million|billion|000|mn?|bn)s?\b")
_FOLLOWS_NAME = re.compile(r"(?:[^\s.!?:] [A-Z][\w&]*|\b[A-Z][\w&]*[A-Z]) \Z")


@dataclass(frozen=True, slots=True)
class Quantity:
    amount: Amount
    low: Decimal
    high: Decimal
    """The ends of what it may have been rounded from."""


@dataclass(frozen=True, slots=True)
class Figure:
    written: str
    meaning: Quantity | dates.Date | int | str
    """A number is a year, and a string a quarter."""


def of_claim(claim: SearchableText) -> list[Figure]:
    taken: set[int] = set()
    found = []
    for start, end, meaning in _readings(claim):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            found.append((start, Figure(claim.original(start, end), meaning)))
    return list(dict.fromkeys(figure for _, figure in sorted(found, key=lambda pair: pair[0])))


def _readings(
    claim: SearchableText,
) -> Iterator[tuple[int, int, Quantity | dates.Date | int | str]]:
    """Where they overlap, the first is the one that counts."""
    for day in (*dates.ends_of_day_ranges(claim), *dates.scan(claim)):
        yield day.start, day.end, day
    yield from dates.ends_of_year_ranges(claim)
    yield from _fiscal_years(claim)
    yield from _quarters(claim)
    for amount in _amounts(claim):
        written = claim.folded[amount.start : amount.end]
        before = claim.cased[max(amount.start - 30, 0) : amount.start]
        is_name = re.fullmatch("[0-9.]+", written) and _FOLLOWS_NAME.search(before)  # S&P 500
        is_part_of_date = claim.folded.startswith(tuple("月日월일"), amount.end)
        # A small number in words is mostly the writer's own count: "three reasons".
        is_count = written.isalpha() and amount.number < 10
        if _YEAR.fullmatch(written):
            yield amount.start, amount.end, int(written)
        elif not (is_name or is_part_of_date or is_count):
            yield amount.start, amount.end, _quantity(amount, written, before.lower(), claim)


def _quantity(amount: Amount, written: str, before: str, claim: SearchableText) -> Quantity:
    number, hedge = abs(amount.number), _HEDGE.search(before)
    step = Decimal(1).scaleb(int(number.normalize().as_tuple().exponent))
    if decimals := re.search(r"\.[0-9]*?(0+)(?![0-9])", written):  # 2.0 is finer than 2.
        step /= 10 ** len(decimals[1])
    below = above = min(step / 2, number / (10 if hedge else 20))
    if (hedge and hedge["above"]) or claim.folded.startswith("+", amount.end):
        below, above = Decimal(0), min(step, number / 4)
    elif hedge and hedge["below"]:
        below, above = min(step, number / 10), Decimal(0)
    return Quantity(replace(amount, number=number), number - below, number + above)


def _amounts(text: SearchableText) -> list[Amount]:
    return [*_ends_of_ranges(text), *_in_words(text), *numbers.scan(text)]


def _in_words(text: SearchableText) -> Iterator[Amount]:
    """Those that `numbers` leaves: "twenty-five", "one", "half a billion", "two dozen"."""
    for match in _IN_WORDS.finditer(text.prose):
        if match["tens"]:
            number = Decimal(numbers.WORDS[match["tens"]]) + int(
                numbers.WORDS.get(match["ones"], 1)
            )
        elif match["dozens"]:
            number = Decimal(numbers.WORDS.get(match["dozens"], 1)) * 12
        else:
            number = Decimal("0.5" if match["half"] else 1)
        rest = text.prose[match.end() : match.end() + 24]
        if (amount := next(numbers.scan(text.alike(f"{number}{rest}")), None)) and not amount.start:
            end = match.end() + amount.end - len(str(number))
            yield replace(amount, start=match.start(), end=end)


def _ends_of_ranges(text: SearchableText) -> Iterator[Amount]:
    """Both ends of "$2-3 billion" or "10 to 15%", each with the scale and the unit."""
    for match in _RANGE.finditer(text.prose):
        sign, tail = match[1], text.prose[match.end() : match.end() + 24]
        if _YEAR.fullmatch(match[2]) and not sign:
            continue
        second = match[3] if not match[3][0].isdigit() else sign + match[3]
        low, high = (
            next(numbers.scan(text.alike(end + tail)), None) for end in (sign + match[2], second)
        )
        if low and high and not low.start and not high.start and low.number < high.number:
            yield replace(low, start=match.start(), end=match.end(2))
            yield replace(high, start=match.start(3), end=match.end() + high.end - len(second))


def _fiscal_years(text: SearchableText) -> Iterator[tuple[int, int, int]]:
    for match in _FISCAL_YEAR.finditer(text.prose):
        yield *match.span(), 2000 + int(match[1][-2:])


def _quarters(text: SearchableText) -> Iterator[tuple[int, int, str]]:
    for match in _QUARTER.finditer(text.prose):
        name = match[1] or match[2] or match[3]
        yield *match.span(), f"Q{_ORDINALS.index(name) + 1 if name in _ORDINALS else name[0]}"


class PageFigures:
    """Places are in the page's folded text."""

    def __init__(self, page: SearchableText) -> None:
        self.page = page

    def places(self, figure: Figure) -> list[Span] | None:
        """None if the page lacks it. Empty if the page cannot tell."""
        match figure.meaning:
            case Quantity() as quantity:
                return self._of_quantity(quantity) or None
            case dates.Date() as day:
                return self._of_date(day) or self._of_month(day)
            case int(year):
                return self._years.get(year, [])[:MAX_PLACES] or None
            case quarter:  # A page that names none may say "the three months to June".
                named = [(start, end) for start, end, name in self._quarters if name == quarter]
                return named[:MAX_PLACES] if named or not self._quarters else None

    def _of_quantity(self, wanted: Quantity) -> list[Span]:
        places = []
        for scale in (Decimal(1), *self._table_scales):
            low = bisect_left(self._amounts, wanted.low / scale, key=lambda a: a.number)
            high = bisect_right(self._amounts, wanted.high / scale, key=lambda a: a.number)
            for found in self._amounts[low : min(high, low + MAX_PLACES)]:
                if self._agrees(wanted.amount, found, scale):
                    places.append((found.start, found.end))
        return places

    def _agrees(self, wanted: Amount, found: Amount, scale: Decimal) -> bool:
        text = self.page.folded
        is_exact = wanted.number == found.number * scale
        is_in_table = "|" in text[max(found.start - 4, 0) : found.end + 4]
        if scale != 1 and not is_in_table:
            return False
        if not is_exact and _YEAR.fullmatch(text, found.start, found.end):
            return False
        if wanted.unit and found.unit:
            return wanted.unit == found.unit or {wanted.unit, found.unit} <= DOLLARS
        if wanted.unit:  # A table has its unit in a heading, and a long number speaks for itself.
            return is_in_table or (is_exact and found.end - found.start > 2) or found.number >= 1e6
        return is_exact or not found.unit

    def _of_date(self, wanted: dates.Date) -> list[Span]:
        has_year = wanted.year is None or wanted.year in self._years
        places = [
            (found.start, found.end)
            for found in self._dates.get((wanted.month, wanted.day), ())
            if wanted.year in (None, found.year) or (found.year is None and has_year)
        ]
        return places[:MAX_PLACES]

    def _of_month(self, wanted: dates.Date) -> list[Span] | None:
        """An article says "in June", and leaves the year to its dateline."""
        is_month = wanted.day is None and wanted.year in self._years
        return self._bare_months.get(wanted.month) if is_month else None

    @functools.cached_property
    def _bare_months(self) -> dict[int, list[Span]]:
        return {dates.MONTHS[m[1]]: [m.span(1)] for m in _BARE_MONTH.finditer(self.page.folded)}

    @functools.cached_property
    def _all_dates(self) -> list[dates.Date]:
        return [*dates.scan(self.page), *dates.ends_of_day_ranges(self.page)]

    @functools.cached_property
    def _dates(self) -> dict[tuple[int, int | None], list[dates.Date]]:
        """By month and day, and by month alone."""
        by_day = defaultdict(list)
        for found in self._all_dates:
            readings = {(found.month, found.day), (found.month, None)}
            if found.is_ambiguous and found.day:
                readings |= {(found.day, found.month), (found.day, None)}
            for reading in readings:
                by_day[reading].append(found)
        return by_day

    @functools.cached_property
    def _years(self) -> dict[int, list[Span]]:
        years, text = defaultdict(list), self.page.folded
        for match in re.finditer(rf"(?<![0-9])(?:{_YEAR.pattern})(?![0-9])", text):
            years[int(match[0])].append(match.span())
        for match in _SHORT_YEAR.finditer(text):
            for century in (1900, 2000):
                years[century + int(match[0])].append(match.span())
        for start, end, year in _fiscal_years(self.page):
            years[year].append((start, end))
        for day in self._all_dates:
            if day.year and str(day.year) not in text[day.start : day.end]:
                years[day.year].append((day.start, day.end))
        return years

    @functools.cached_property
    def _quarters(self) -> list[tuple[int, int, str]]:
        return list(_quarters(self.page))

    @functools.cached_property
    def _table_scales(self) -> set[Decimal]:
        """Accounts say "in millions" once, above their tables."""
        named = _TABLE_SCALE.findall(self.page.folded) if " | " in self.page.folded else []
        return {Decimal(numbers.SCALES.get(name, "1e3")) for name in named}

    @functools.cached_property
    def _amounts(self) -> list[Amount]:
        """Without their signs, since "fell 3%" is "-3%". The smallest is first."""
        amounts = _amounts(self.page)
        read = {at for found in amounts for at in range(found.start, found.end)}
        in_dates = {at for found in self._all_dates for at in range(found.start, found.end)}
        for match in _DIGITS.finditer(self.page.prose):  # Such as 14th, 3-1 and 40ft.
            number = (
                None if match.start() in read else numbers.read(match[0], self.page.is_continental)
            )
            if number is not None:
                amounts.append(Amount(*match.span(), number, ""))
        unsigned = (
            replace(a, number=-a.number) if a.number < 0 else a
            for a in amounts
            if a.start not in in_dates
        )
        return sorted(unsigned, key=lambda found: found.number)
