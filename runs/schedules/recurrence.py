"""When a schedule is due, by the wall clock of a time zone."""

import calendar
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

RUNS_A_MONTH = {"daily": Decimal(365) / 12, "weekly": Decimal(52) / 12, "monthly": Decimal(1)}


@dataclass(frozen=True, slots=True)
class Rule:
    every: str
    weekday: int
    day: int
    at: time

    def falls_on(self, day: date) -> bool:
        if self.every == "weekly":
            return day.weekday() == self.weekday
        last = calendar.monthrange(day.year, day.month)[1]
        return self.every == "daily" or day.day == min(self.day, last)

    def next_slot(self, after: datetime, zone: ZoneInfo) -> tuple[date, datetime]:
        """A date has one slot. A time that the clocks skip is an hour later that day, and one
        that they repeat counts the first time."""
        day = after.astimezone(zone).date()
        while True:
            moment = datetime.combine(day, self.at, zone).astimezone(UTC)
            if self.falls_on(day) and moment > after:
                return day, moment
            day += timedelta(days=1)

    def __str__(self) -> str:
        days = {
            "daily": "Every day",
            "weekly": f"Every {calendar.day_name[self.weekday]}",
            "monthly": f"On day {self.day} of each month",
        }
        return f"{days[self.every]} at {self.at:%H:%M}"
