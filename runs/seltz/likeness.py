"""Whether a run in Seltz's listing is the request that we sent, however it is echoed."""

import hashlib
import unicodedata
from typing import Any

from runs import exactjson
from runs.seltz.envelope import Envelope


def fingerprint(query: str) -> str:
    """Equal for questions that differ only in white space, letter case or Unicode form."""
    bare = "".join(unicodedata.normalize("NFKC", query).casefold().split())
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
    return ["json_schema", _canonical(_decoded(inner.get("schema")))]


def _decoded(value: Any) -> Any:
    try:
        return exactjson.loads(value) if isinstance(value, str) else value
    except ValueError:
        return None


def _canonical(value: Any) -> Any:
    """Without key order, number spelling or unset fields, which a round trip may change."""
    if isinstance(value, dict):
        kept = ((key, _canonical(item)) for key, item in value.items())
        return {key: item for key, item in kept if item}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return float(value.text) if isinstance(value, exactjson.Number) else value
