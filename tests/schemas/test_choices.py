import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs import exactjson
from runs.schemas import builder, choices
from runs.schemas.builder import Field, Layout


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1,000 or more", ["1,000 or more"]),
        ("Under 100, 100-999, 1,000 or more", ["Under 100", "100-999", "1,000 or more"]),
        ("$1,250-$2,500,000, more", ["$1,250-$2,500,000", "more"]),
        ("100, 200, 300", ["100", "200", "300"]),
        ("1-50,51-200,201-999,1,000 or more", ["1-50", "51-200", "201-999", "1,000 or more"]),
        ("2023,2024,,", ["2023", "2024"]),
        ('"Paris, Texas", 12" pipe', ["Paris, Texas", '12" pipe']),
    ],
)
def test_a_thousands_comma_stays_in_its_choice(line, expected):
    assert choices.split(line) == expected


@given(st.lists(st.text('10, "a', min_size=1).map(str.strip).filter(bool), unique=True, max_size=4))
def test_any_choices_read_back(listed):
    assert choices.split(choices.join(listed)) == listed


def test_the_builder_takes_and_shows_them_as_typed():
    fields = [
        Field("size", choices="Few, 1,000 or more"),
        Field("n", "integer", choices="5, 1,000"),
    ]
    schema = builder.write(Layout(fields), None)
    written = [exactjson.dumps(field["enum"]) for field in schema["properties"].values()]
    assert written == ['["Few", "1,000 or more", null]', "[5, 1000, null]"]
    assert builder.read(schema).fields[0].choices == "Few, 1,000 or more"
