"""JSON that keeps key order and every digit, and that no input can make unsafe to store."""

import json
import re
from dataclasses import dataclass
from itertools import accumulate, repeat
from json.encoder import encode_basestring
from typing import Any

MAX_DEPTH = 100

_TOKENS = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[\]{}]', re.DOTALL)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_RISKY_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


@dataclass(frozen=True, slots=True)
class Raw:
    """JSON text that is written out as it stands."""

    text: str

    def __str__(self) -> str:
        return self.text


class Number(Raw):
    """A number as it was written: `1.50` stays `1.50`."""

    __slots__ = ()


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL and UTF-8 refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def loads(text: str) -> Any:
    """Parse, or raise ValueError. What is nested past MAX_DEPTH comes back as its own text."""
    value = json.loads(
        quote_deep(text), parse_int=Number, parse_float=Number, parse_constant=str, strict=False
    )
    return _storable_tree(value) if "\0" in text or _RISKY_ESCAPE.search(text) else value


def plain(text: str) -> Any:
    """Parse into ordinary numbers, for arithmetic. Past a thousand digits they are floats."""
    return json.loads(
        quote_deep(text),
        parse_int=lambda digits: int(digits) if len(digits) < 1000 else float(digits),
        strict=False,
    )


def dumps(value: Any, indent: int = 0, _level: int = 1) -> str:
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, Raw):
        return value.text
    if not value or not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        opening, closing = "{}"
        items = [f"{dumps(key)}: {dumps(item, indent, _level + 1)}" for key, item in value.items()]
    else:
        opening, closing = "[]"
        items = [dumps(item, indent, _level + 1) for item in value]
    if not indent:
        return opening + ", ".join(items) + closing
    line = "\n" + " " * indent * _level
    return opening + line + f",{line}".join(items) + line[:-indent] + closing


def quote_deep(text: str, limit: int = MAX_DEPTH) -> str:
    """Turn each list or object nested past the limit into a string, without recursion."""
    if text.count("[") + text.count("{") <= limit or _is_shallow(text, limit):
        return text
    parts, depth, copied = [], 0, 0
    for token in _TOKENS.finditer(text):
        mark = text[token.start()]
        if mark in "[{":
            depth += 1
            if depth == limit + 1:
                parts.append(text[copied : token.start()])
                copied = token.start()
        elif mark != '"':
            depth -= 1
            if depth == limit:
                parts.append(encode_basestring(text[copied : token.end()]))
                copied = token.end()
    rest = text[copied:]
    return "".join(parts) + (encode_basestring(rest) if depth > limit else rest)


def _is_shallow(text: str, limit: int) -> bool:
    """The usual case, told without a loop in Python."""
    steps = map(_STEPS.get, _TOKENS.findall(text), repeat(0))
    return max(accumulate(steps), default=0) <= limit


def _storable_tree(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(key): _storable_tree(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable_tree(item) for item in value]
    return storable(value) if isinstance(value, str) else value
