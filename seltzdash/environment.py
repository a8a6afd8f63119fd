"""Reading settings from the environment, with a one-line error for each that is wrong."""

import io
import os
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured


def load_file(path: Path) -> None:
    lines = path.read_text("utf-8-sig").splitlines() if path.is_file() else []
    kept = {n: line for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")}
    for number, line in kept.items():
        # django-environ would log such a line, key and all, and carry on without it.
        if not re.match(r"(export )?[A-Za-z0-9_]+=", line):
            raise ImproperlyConfigured(
                f"Line {number} of {path} is not NAME=value, with no spaces around =."
            )
    environ.Env.read_env(io.StringIO("\n".join(kept.values())))


def text(name: str, default: str = "") -> str:
    """A variable that is set but empty counts as unset."""
    return os.environ.get(name, "").strip() or default


def parsed(
    name: str, default: str, cast: Any, needs: str, is_valid: Callable[[Any], object] = bool
) -> Any:
    given = text(name, default)
    try:
        if is_valid(value := environ.Env.parse_value(given, cast)):
            return value
    except (ValueError, ArithmeticError, LookupError, OSError):
        pass
    raise ImproperlyConfigured(f"{name} must {needs}, not {given!r}.")


def flag(name: str) -> bool:
    return bool(environ.Env.parse_value(text(name), bool))


def is_positive(number: Decimal) -> bool:
    return number.is_finite() and number > 0


def amount(name: str, default: str) -> Decimal:
    return Decimal(parsed(name, default, Decimal, "be a number above zero", is_positive))


def address(name: str, default: str = "") -> str:
    def is_valid(url: str) -> object:
        return not url or (url.startswith(("http://", "https://")) and urlsplit(url).hostname)

    return str(parsed(name, default, str, "start with https:// or http://", is_valid)).rstrip("/")
