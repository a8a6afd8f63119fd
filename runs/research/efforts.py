"""The effort levels that a form offers. They come from a setting, so some may be new to us."""

from typing import NamedTuple

from django.conf import settings

DEFAULT = "medium"
"""What Seltz runs when it is sent no effort."""
BETWEEN = "In between"
DURATIONS = {
    "low": "1 to 5 minutes",
    "medium": BETWEEN,
    "high": BETWEEN,
    "max": "30 minutes or more",
}


class Choice(NamedTuple):
    value: str
    label: str
    duration: str


def choices() -> list[Choice]:
    """Medium sends no effort, which works even where Seltz takes no such field."""
    has_ends = {"low", "max"} <= settings.SELTZ_PRICES.keys()
    known = {name: time for name, time in DURATIONS.items() if has_ends or time != BETWEEN}
    levels = [
        Choice("" if name == DEFAULT else name, name.capitalize(), known.get(name, ""))
        for name in settings.SELTZ_PRICES
    ]
    if DEFAULT in settings.SELTZ_PRICES:
        return levels
    return [Choice("", "Seltz’s default", ""), *levels]


def accepted() -> list[tuple[str, str]]:
    return [(name, name) for name in ("", *settings.SELTZ_PRICES)]


def spellings(effort: str) -> tuple[str, ...]:
    return ("", DEFAULT) if effort in ("", DEFAULT) else (effort,)


def name(effort: str) -> str:
    return (effort or (DEFAULT if DEFAULT in settings.SELTZ_PRICES else "default")).capitalize()
