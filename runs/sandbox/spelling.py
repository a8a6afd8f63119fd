"""A fact as a report spells it, and as a page does. They differ, as they do in life."""

from datetime import date
from typing import Any

MONEY = {"revenue", "price", "funding", "last_round_amount", "backlog", "market_size"}
PERCENT = {"growth", "exports", "market_growth", "later_growth", "home_share"}
NO_AND_YES = {
    "listed": [
        ("privately held", "held privately, and not quoted on any exchange"),
        ("publicly traded", "listed on the stock exchange for the public to trade"),
    ],
    "profitable": [("loss-making", "ended the year with a loss"), ("profitable", "made a profit")],
}


def in_report(key: str, value: Any) -> str:
    return _both(key, value)[0]


def on_page(key: str, value: Any) -> str:
    return _both(key, value)[1]


def listing(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _both(key: str, value: Any) -> tuple[str, str]:
    if key in MONEY and value >= 1e9:
        return f"${value / 1e9:g}bn", f"${value / 1e9:g} billion"
    if key in MONEY:
        return f"${value / 1e6:g}m", f"US${value / 1e6:g} million"
    if key in PERCENT:
        return f"{value:g}%", f"{value:g} per cent"
    if key == "trend":
        short, long = ("up", "a rise") if value > 0 else ("down", "a fall")
        return f"{short} {abs(value):g}%", f"{long} of {abs(value):g} per cent"
    if key in NO_AND_YES:
        return NO_AND_YES[key][bool(value)]
    match value:
        case tuple():
            return value
        case date():
            return f"{value.day} {value:%B %Y}", f"{value:%B} {value.day}, {value.year}"
        case list():
            return listing(value), listing(value[::-1])
    text = f"{value:,}" if key == "employees" else str(value)
    return text, text
