"""What forms of several features share."""

import functools
import zoneinfo
from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from runs.core import spending


@functools.cache
def time_zone_choices() -> list[tuple[str, str]]:
    names = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in names]


@contextmanager
def limit_shown_on(form: forms.BaseForm) -> Iterator[None]:
    try:
        yield
    except spending.OverLimit as error:
        form.add_error(None, str(error))
