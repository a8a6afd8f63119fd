"""What forms of several features share."""

import functools
import re
import zoneinfo
from typing import Any

from django import forms


class DollarsField(forms.DecimalField):
    """Dollars and cents as people type them: `$1,500` is 1500, but `1,50` is refused."""

    def __init__(self, **options: Any) -> None:
        widget = forms.TextInput({"inputmode": "decimal"})
        super().__init__(decimal_places=2, widget=widget, **options)

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str):
            value = re.sub(r"^\s*\$|(?<=\d),(?=\d{3}(?!\d))", "", value)
        return super().to_python(value)


@functools.cache
def time_zone_choices() -> list[tuple[str, str]]:
    names = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in names]
