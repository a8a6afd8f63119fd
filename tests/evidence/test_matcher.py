import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.evidence.matcher import Matcher, can_judge
from runs.exactjson import Number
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
