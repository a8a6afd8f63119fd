"""The effort levels that a form offers. They come from a setting, so some may be new to us."""

from typing import NamedTuple

from django.conf import settings

DEFAULT = "medium"
"""What Seltz runs when it is sent no effort."""
DURATIONS = {
    "low": "1 to 5 minutes",
    "medium": "Longer than low",
    "high": "Longer than medium",
    "max": "30 minutes or more",
}


class Choice(NamedTuple):
    value: str
    label: str
    duration: str


def choices() -> list[Choice]:
    """Medium sends no effort, which works even where Seltz takes no such field."""
    levels = [
        Choice("" if name == DEFAULT else name, name.capitalize(), DURATIONS.get(name, ""))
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
