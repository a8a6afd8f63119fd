"""Which costs a figure, a list or an export is of. Its days are those of the team's time zone."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from runs.core import spending

DAY = timedelta(days=1)
NO_PROJECT = "none"
MAX_DAYS_IN_CHART = 366


def end_of_month(day: date) -> date:
    return spending.next_month(day.replace(day=1)) - DAY


@dataclass(frozen=True, slots=True)
class Selection:
    since: date
    until: date
    project: str = ""
    person: str = ""
    effort: str = ""
    outcome: str = ""
    part: str = ""
    without_private: bool = False
    """As the chart is, even where a bar is a whole month."""

    def params(self, **changes: Any) -> dict[str, str]:
        """For the address of this one, or of one like it."""
        changed = replace(self, **changes)
        return {f.name: str(value) for f in fields(self) if (value := getattr(changed, f.name))}

    @property
    def is_filtered(self) -> bool:
        """By anything but dates."""
        return self != Selection(self.since, self.until)

    @property
    def whole_months(self) -> "Selection":
        """All that was spent in the months that it touches."""
        return Selection(self.since.replace(day=1), end_of_month(self.until))

    @property
    def is_whole_months(self) -> bool:
        """A month that is under way is whole up to today."""
        last = min(end_of_month(self.until), timezone.localdate())
        return self.since.day == 1 and self.until >= last

    @property
    def is_one_month(self) -> bool:
        return self.since.day == 1 and self.until == end_of_month(self.since)

    @property
    def is_by_day(self) -> bool:
        return (self.until - self.since).days < MAX_DAYS_IN_CHART

    def periods(self) -> list["Selection"]:
        """One for each bar of its chart: days, or months if there are too many."""
        periods, first = [], self.since
        while first <= self.until:
            last = first if self.is_by_day else min(end_of_month(first), self.until)
            periods.append(replace(self, since=first, until=last))
            first = last + DAY
        return periods

    @property
    def dates(self) -> str:
        if self.is_one_month:
            return f"{self.since:%B %Y}"
        first, last = (f"{day.day} {day:%B %Y}" for day in (self.since, self.until))
        return first if first == last else f"{first} to {last}"
