import json

import pytest

from runs import exactjson
from runs.schemas import response_format

BARE = {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "string"}}}
INNER = {"name": "result", "schema": BARE}
WRAPPER = {"type": "json_schema", "json_schema": INNER}
TEXT = json.dumps(BARE, indent=2)


def sent(text):
    return exactjson.dumps(response_format.wrap(response_format.parse(text)))


@pytest.mark.parametrize(
    "text",
    [
        *map(json.dumps, [BARE, INNER, WRAPPER, {"schema": BARE}, {"response_format": WRAPPER}]),
        json.dumps({"type": "json_schema"} | INNER),
        f"\ufeff{TEXT}".replace("\n", "\r\n"),
        f"```json\n{TEXT}\n```",
        f"Here is the schema:\n\n```\n{TEXT}```\nEnjoy!",
    ],
)
def test_every_form_gives_the_same_request(text):
    assert sent(text) == json.dumps(WRAPPER)


def test_what_was_written_is_sent_in_its_order():
    text = '{"json_schema": {"strict": true, "schema": {"maximum": 1.50}}, "type": "json_schema"}'
    assert sent(text) == text
    assert sent('{"type": "json_object"}') == '{"type": "json_object"}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n  "type": "object",\n}', "Remove the comma"),
        ("```json\n{\n  'type': 1}\n```", "Line 3, column 3: JSON needs straight"),
        ("{“type”: 1}", "straight double quotes"),
        ('{"a": False}', "true, false and null"),
        ('{"type": "object"', "ends before"),
        ('{"type": "a", "type": "b"}', "appears twice"),
        ('{"minimum": NaN}', "NaN"),
        ("[]", "is a JSON object"),
        ('{"name": "Acme", "ceo": "Ann"}', "sample data"),
        ('{"type": "json_schema"}', "wrapper needs"),
        ("[" * 5000, "nested more than"),
        (" " * 200_001, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(response_format.SchemaError, match=message):
        sent(text)
