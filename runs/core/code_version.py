"""HTML that is drawn ahead carries the version of the code, so an upgrade shows none of it."""

import functools
import hashlib
from pathlib import Path

from django.conf import settings
from django.db.models import Q

import runs


@functools.cache
def current() -> str:
    code, digest = Path(runs.__file__).parent, hashlib.sha256()
    for file in sorted([*code.rglob("*.py"), *settings.TEMPLATES_DIR.rglob("*.html")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def differs_in(field: str) -> Q:
    """As two ranges, which an index can serve."""
    return Q(**{f"{field}__lt": current()}) | Q(**{f"{field}__gt": current()})
