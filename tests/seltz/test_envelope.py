from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs import exactjson
from runs.seltz.envelope import Envelope, ListingPage, Output
from tests.test_exactjson import documents


@pytest.mark.parametrize("structured", ['"{\\"a\\": 1.50}"', '{"a": 1.50}'])
def test_structured_output_may_be_a_string_or_the_value(structured):
    data = exactjson.loads(f'{{"id": "r", "output": {{"structured": {structured}}}}}')
    assert Envelope.read(data).output.structured == '{"a": 1.50}'


@pytest.mark.parametrize("unset", [None, "", {}, []])
def test_unset_fields(unset):
    envelope = Envelope.read({"id": "r", "started_at": unset, "request": unset, "output": unset})
    assert (envelope.started_at, envelope.query) == (None, "")
    assert envelope.output == Output("", "", [], {})


@pytest.mark.parametrize(
    "stamp", ["2027-01-02T03:04:05Z", "2027-01-02T04:04:05.000000000+01:00", "2027-01-02 03:04:05"]
)
def test_timestamp_spellings(stamp):
    envelope = Envelope.read({"id": "r", "created_at": stamp})
    assert envelope.created_at == datetime(2027, 1, 2, 3, 4, 5, tzinfo=UTC)


def test_an_entry_without_an_id_does_not_spoil_its_page():
    assert [run.id for run in ListingPage.read({"runs": [None, {}, {"id": "r"}]}).runs] == ["r"]


def shaped(*names, **inner):
    return st.fixed_dictionaries({}, optional=dict.fromkeys(names, documents) | inner)


@given(
    shaped(
        *("status", "stop_reason", "created_at", "new_field"),
        request=shaped("query", "output_schema", "effort"),
        output=shaped("text", "structured", "grounding", sources=st.lists(shaped("id", "url"))),
    )
)
def test_any_fields_of_any_type_can_be_read(data):
    envelope = Envelope.read(data | {"id": "r"})
    assert all(isinstance(text, str) for text in (envelope.query, envelope.output.text))
