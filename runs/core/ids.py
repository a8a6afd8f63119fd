"""Database ids, as they arrive in addresses, forms and the API."""

import re

from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"  # What a database's integer can hold.


def parse_id(text: str) -> int | None:
    return int(text) if re.fullmatch(IdConverter.regex, text) else None
