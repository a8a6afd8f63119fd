import pytest

from runs.research import placeholders


@pytest.mark.parametrize(
    "name", ["Year: YYYY", "Country, region", "Time: HH:MM", "Size: S, M or L"]
)
def test_a_placeholder_may_hold_a_colon_or_a_comma(name):
    question = f"Sales in {{{name}}}?"
    assert placeholders.names(question) == [name]
    assert placeholders.Template(question).fill({placeholders.key(name): "x"}) == "Sales in x?"


@pytest.mark.parametrize(
    "text",
    ['{"a": 1}', "{'a': 1}", "{a: 1, b: 2}", "{1, 2}", r"\d{3}", r"\d{3,}", "{{a: b}}", "{a: b;}"],
)
def test_data_and_code_stay_text(text):
    assert placeholders.names(text) == []


def test_a_placeholder_may_hold_a_sign_or_a_semicolon():
    assert placeholders.names("{Size (>500)} {Sector; part}") == ["Size (>500)", "Sector; part"]
