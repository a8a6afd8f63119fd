"""Dates in folded text, however they are spelled."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from runs.evidence.matching.text import SearchableText

# English first. Then, folded, the short forms and those of German, French, Spanish, Italian,
# Portuguese, Dutch, Swedish, Danish and Polish.
_MONTH_NAMES = (
    "january jan januar janner janvier janv enero ene gennaio gen janeiro januari"
    " styczen stycznia sty",
    "february feb februar fevrier fevr febrero febbraio fevereiro fev februari luty lutego lut",
    "march mar marz maerz mars marzo marco maart mrt marts marzec marca",
    "april apr avril avr abril abr aprile kwiecien kwietnia kwi",
    "may mai mayo maggio mag maio mei maj maja",
    "june jun juni juin junio giugno giu junho czerwiec czerwca cze",
    "july jul juli juillet juil julio luglio lug julho lipiec lipca lip",
    "august aug aout agosto ago augustus augusti sierpien sierpnia sie",
    "september sep sept septembre septiembre settembre set setembro wrzesien wrzesnia wrz",
    "october oct oktober okt octobre octubre ottobre ott outubro out pazdziernik pazdziernika paz",
    "november nov novembre noviembre novembro listopad listopada lis",
    "december dec dezember dez decembre diciembre dic dicembre dezembro grudzien grudnia gru",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
ENGLISH_MONTHS = [names.split()[0] for names in _MONTH_NAMES]
# A month elsewhere, but not on an English page: "9 out of 10", "Gen 2".
ENGLISH_WORDS = {"ago", "des", "gen", "lip", "lug", "mag", "mars", "out", "set", "sty"}
_YEAR = re.compile(r"[12][0-9]{3}(?![0-9])")
_YEAR_RANGE = re.compile(
    r"(?<![\w/.,#+-])(1[5-9][0-9]{2}|20[0-9]{2})[-—/]([0-9]{4}|[0-9]{2})(?![\w%]|[-/.,][0-9])"
)


@dataclass(frozen=True, slots=True)
class Date:
    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    is_ambiguous: bool = False
    """Such as 03/04/2025, which is no evidence for either reading."""


@functools.cache
def _pattern() -> re.Pattern[str]:
    name = "|".join(sorted(map(re.escape, MONTHS), key=len, reverse=True))
    day, year, ordinal = "[0-3]?[0-9]", "[12][0-9]{3}", r"(?:st|nd|rd|th|er|o|\.)?"
    forms = [
        rf"(?P<y1>{year})(?P<s1>[-/.])(?P<m1>[01]?[0-9])(?P=s1)(?P<d1>{day})(?:t[0-9:.z+-]+)?",
        rf"(?P<y2>{year}) ?[年년] ?(?P<m2>[01]?[0-9]) ?[月월](?: ?(?P<d2>{day}) ?[日일])?",
        rf"(?P<d3>{day})(?P<s3>[-/]|\. ?)(?P<m3>{day})(?P=s3)(?P<y3>{year}|[0-9]{{2}})",
        rf"(?P<d4>{day}){ordinal}(?: day of | of | de |[ -])?(?P<m4>{name})"
        rf"(?:\.?,?(?: del? |[ -])?(?P<y4>{year}))?",
        rf"(?P<m5>{name})\.? (?:the )?(?P<d5>{day})(?:st|nd|rd|th)?(?:(?:, ?| )(?P<y5>{year}))?",
        rf"(?P<y6>{year})[ -](?P<m6>{name})\.?[ -](?P<d6>{day})",
        rf"(?P<m7>{name})\.?,?(?: of | de |[ -])(?P<y7>{year})",
        rf"(?P<y8>{year})-(?P<m8>0[1-9]|1[0-2])",
        rf"(?P<m9>0[1-9]|1[0-2])/(?P<y9>{year})",
    ]
    before, after = r"(?<![a-z0-9/])(?<![0-9][.,])", r"(?![a-z0-9]|[-/.,][0-9])"
    return re.compile(f"{before}(?:{'|'.join(forms)}){after}")


@functools.cache
def _day_ranges() -> re.Pattern[str]:
    name = "|".join(sorted(map(re.escape, MONTHS), key=len, reverse=True))
    day, to = r"([0-3]?[0-9])(?:st|nd|rd|th|\.)?", "(?: ?[-—] ?| (?:to|and|until|bis|au|al) )"
    month = rf"({name})\.?"
    return re.compile(
        rf"(?<![\w/.,-])(?:{day}(?: {month})?{to}{day} {month}|{month} {day}{to}(?:{month} )?{day})"
        r",? ([12][0-9]{3})\Z"
    )


def whole(value: SearchableText) -> Date | None:
    """The date that a value is, if it is one and nothing more."""
    day = next(scan(value), None)
    is_whole = day and (day.start, day.end) == (0, len(value.folded)) and ":" not in value.text
    return day if day and is_whole and day.year and not day.is_ambiguous else None


def scan(page: SearchableText) -> Iterator[Date]:
    folded = page.prose
    for match in _pattern().finditer(folded):
        parts = {name[0]: text for name, text in match.groupdict().items() if text}
        if parts["m"] in ENGLISH_WORDS and not page.is_continental:
            continue
        month = MONTHS.get(parts["m"]) or int(parts["m"])
        day, year = (int(parts[key]) if key in parts else None for key in "dy")
        # 2024-03 is a month, but AB-2024-03-14 is a code.
        is_code = parts["m"].isdigit() and re.search(
            r"[a-z0-9]-\Z", folded[max(match.start() - 2, 0) : match.start()]
        )
        is_season = match["y8"] and month == (int(match["y8"]) + 1) % 100  # 2011-12
        is_version = parts.get("s") == "." and len(parts.get("y", "")) == 2  # 3.11.10
        is_ambiguous = bool(is_code or is_season or (is_version and not page.is_continental))
        if match["d3"] and day and year is not None:
            year += 2000 if year < 70 else 1900 if year < 100 else 0
            if month > 12:
                day, month = month, day
            elif day <= 12 and day != month and "." not in parts["s"]:
                is_ambiguous = True
        try:
            date(year or 2000, month, 1 if day is None else day)
        except ValueError:
            continue
        yield Date(match.start(), match.end(), year, month, day, is_ambiguous)


def ends_of_day_ranges(page: SearchableText) -> Iterator[Date]:
    """The first and last day of "12-18 April 2015" or "March 28 to April 3, 2015"."""
    for year in _YEAR.finditer(page.prose):
        if match := _day_ranges().search(page.prose, max(year.start() - 40, 0), year.end()):
            parts = match.groups()
            first, last = int(parts[0] or parts[5]), int(parts[2] or parts[7])
            months = [MONTHS[name] for name in (parts[1], parts[3], parts[4], parts[6]) if name]
            if (months[0], first) < (months[-1], last):
                yield Date(*match.span(), int(year[0]), months[0], first)
                yield Date(*match.span(), int(year[0]), months[-1], last)


def ends_of_year_ranges(page: SearchableText) -> Iterator[tuple[int, int, int]]:
    """Where the years of "1972-1973" or "1972-73" stand, and which they are."""
    for match in _YEAR_RANGE.finditer(page.prose):
        first, last = int(match[1]), int(match[1][: 4 - len(match[2])] + match[2])
        if first < last <= min(first + 150, 2100):
            yield *match.span(1), first
            if len(match[2]) == 4 or last % 100 > 12:  # 2003-11 may be a month.
                yield *match.span(2), last
