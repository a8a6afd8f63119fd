"""Whether a run in Seltz's listing is the request that we sent, however it is echoed."""

import hashlib
import unicodedata
from typing import Any

from runs import exactjson
from runs.schemas import walk
from runs.seltz.envelope import Envelope


def fingerprint(query: str) -> str:
    """Equal for questions that differ only in case, Unicode form or what cannot be seen."""
    folded = unicodedata.normalize("NFKC", query).casefold()
    bare = "".join(char for char in folded if unicodedata.category(char)[0] not in "CZ")
    return hashlib.sha256(bare.encode()).hexdigest()[:32]


def same_options(envelope: Envelope, output_schema: str, effort: str) -> bool:
    # Seltz may fill in its default effort, or not echo the effort at all.
    if effort and envelope.effort and effort != envelope.effort:
        return False
    return bool(_meaning(output_schema) == _meaning(envelope.output_schema))


def _meaning(output_schema: str) -> Any:
    """What a `response_format` asks for, whatever its name and strictness."""
    wrapper = _decoded(output_schema)
    if not isinstance(wrapper, dict) or wrapper.get("type") == "text":
        return None
    inner = _decoded(wrapper.get("json_schema"))
    if not isinstance(inner, dict):
        return wrapper.get("type")
    return ["json_schema", _field_names(_decoded(inner.get("schema")))]


def _decoded(value: Any) -> Any:
    try:
        return exactjson.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def _field_names(schema: Any) -> set[str]:
    """All else may be reordered, respelled or filled in on the way. Taking our own run for a
    stranger's would pay twice, while a stranger who asks for the same fields costs nothing."""
    return {name for _, inner in walk.subschemas(schema) for name in walk.properties(inner)}
