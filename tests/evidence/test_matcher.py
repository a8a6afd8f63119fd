import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.evidence.matching.judge import judge
from runs.evidence.matching.matcher import Matcher, can_judge
from runs.exactjson import Number
from runs.results import fields
from runs.seltz.envelope import Output, Source
from tests.evidence.score import score


@pytest.mark.parametrize("name", ["tuning", "held-out"])
def test_precision_and_recall(name):
    figures = score(name)
    assert figures["cases"] >= 200 and figures["precision"] >= 0.99 and figures["recall"] >= 0.9


def test_among_several_hits_the_one_beside_the_rest_of_the_record_wins():
    page = "Bolt opened in 2011.\n\nCafé Zoë Straße was **founded** in 2011 in Lyon.\n\nSee 2011."
    passage = Matcher(page).passage(Number("2011"), ["Cafe Zoe Strasse", "Lyon", None, True])
    assert (passage.before, passage.match) == ("Café Zoë Straße was founded in ", "2011")


@pytest.mark.parametrize("value", [True, False, "", "N/A", "x", "word " * 13, [], {}])
def test_what_matching_cannot_judge(value):
    assert not can_judge(value)


@pytest.mark.parametrize(
    "page",
    [
        "[report](/files/4200)",
        "![4200](https://a.example/p.png)",
        '<a href="4200" title="4200">x</a> <!-- 4200 -->',
        "<script>\n\nvar n = 4200\n\n</script>",
        "See https://a.example/id/4200 or write to 4200@a.example",
    ],
)
def test_only_visible_text_counts(page):
    assert Matcher(page).passage(Number("4200")) is None


@pytest.mark.parametrize(
    ("value", "page"),
    [
        ("Sudan", "It operates in South Sudan."),
        ("President", "She is Vice President."),
        ("BBB", "It is rated BBB- by S&P."),
        ("Series A", "We ran this series a year ago."),
        (3000000, "3M reported a profit."),
        (300000000, "The 300m tower"),
        (401000, "Its 401k plan"),
        (2.4, "It raised $2.4 bil."),
        (3, "It is worth $3 to $5 billion."),
        (2, "It sold two and a half million, or two dozen a day, in 2 1/2 years."),
        (300, "Some 3 hundred million"),
        (20000000, "売上は1億2000万円"),
        (1234, "Net income\n\n(1,234)"),
        (2024, "© 2024 News"),
        (12, "Text<sup>12</sup> more [12](#fn12), [[12]](#cite) and [1, 12]."),
        ("2020-09", "They set 2020 as the target."),
        ("2010-11-03", "Version 3.11.10"),
        ("December 2011", "In the season 2011-12"),
        ("Jane Doe", "<div hidden>Jane Doe</div> ~~Jane Doe~~"),
        ("100 km", "At 100 km/h"),
        ("100 MW", "A 100 mW laser"),
        ("£5 million", "It sold 5 million pounds of beef."),
    ],
)
def test_near_misses(value, page):
    assert Matcher(page).passage(value if isinstance(value, str) else Number(str(value))) is None


def test_a_small_number_counts_only_near_its_record_or_its_name():
    page = "5 min read\n\nAcme is old.\n\nIt has 12 offices."
    data = fields.read(
        Output("", '{"name": "Acme", "staff": 5, "offices": 12}', [], {"": [Source(1, "u")]})
    )
    found = judge(data.values, lambda url: (1, page))
    assert [finding.verdict for finding in found.values()] == ["found", "unchecked", "found"]


@given(st.integers(0, 10**12), st.integers(0, 10**12), st.sampled_from(["{}", "{:,}", "${:,}.00"]))
def test_a_number_is_found_exactly_when_it_is_the_one_written(written, wanted, spelling):
    matcher = Matcher(f"It reported {spelling.format(written)} in all.")
    assert matcher.passage(Number(str(written)))
    assert bool(matcher.passage(Number(str(wanted)))) == (wanted == written)


@given(
    st.dates().filter(lambda day: 1900 < day.year < 2100),
    st.sampled_from(["%d %B %Y", "%b. %d, %Y"]),
)
def test_a_date_is_found_and_the_day_after_is_not(day, spelling):
    matcher = Matcher(f"Signed on {day:{spelling}} in Lyon.")
    assert matcher.passage(day.isoformat()).match == f"{day:{spelling}}"
    assert not matcher.passage(day.fromordinal(day.toordinal() + 1).isoformat())


texts = st.text("ab1 20.,-ßİ½$()'\n*年月\u200b\u0301", max_size=25)


@given(texts, texts)
def test_a_passage_is_always_the_pages_own_text(page, value):
    matcher = Matcher(page)
    if can_judge(value) and (found := matcher.passage(value)):
        assert found.before + found.match + found.after in matcher.page.text
