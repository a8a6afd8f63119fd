import re
from collections import Counter

import pytest

from runs.evidence.matching.judge import judge
from runs.evidence.matching.matcher import Matcher
from runs.evidence.matching.statements import Statement
from runs.evidence.matching.titles import page_title
from runs.exactjson import Number
from runs.sandbox import corpus
from tests.sandbox.conftest import FIND, record, table

CLAIM = re.compile(r"(?:^|(?<=\. )|(?<=\| ))(?:- )?((?:(?!\. )[^|\n])+?) \[(\d+)\]", re.MULTILINE)
# A date, an amount, or a name that does not merely begin the sentence.
DETAIL = re.compile(
    r"\d+ [A-Z][a-z]+ \d{4}|\$?\d+(?:[,.]\d+)*(?:bn|m|%)?|(?<= )[A-Z][a-z]\w+(?:[ -][A-Z]\w+)*"
)
FLAWED = ("muddlesum", "barredgate", "dozewell", "paperfold")


@pytest.fixture
def read(fetch):
    return lambda url: fetch(url)[0].get("markdown", "")


@pytest.mark.parametrize(
    ("query", "effort", "least", "most"),
    [
        ("Quillfeather", "low", 2, 4),
        ("Quillfeather", "high", 5, 10),
        ("Quillfeather", "max", 25, 40),
        ("An overview of energy storage", "low", 10, 15),
        ("An overview of energy storage", "max", 35, 40),
        ("Find 200 companies", "max", 35, 40),
    ],
)
def test_length_follows_the_question_and_the_effort(answer, query, effort, least, most):
    output = answer(query, effort=effort).output
    assert least * 1000 < len(output.text.encode()) < most * 1000
    assert "is invented" in output.text.splitlines()[0]
    if least >= 10:
        assert len(output.sources) >= 30
        assert all(mark in output.text for mark in ("\n## ", "\n| --- |", "\n- "))


def test_a_long_report_does_not_repeat_itself(answer):
    claims = Counter(text for text, _ in CLAIM.findall(answer(FIND).output.text))
    assert len(claims) > 0.65 * claims.total() > 200


@pytest.mark.parametrize("industry", corpus.SECTORS)
def test_each_cited_sentence_is_backed_by_its_page_in_other_words(answer, read, industry):
    output = answer(f"Find 40 companies in {industry}", effort="max").output
    urls = {s.id: s.url for s in output.sources if not any(name in s.url for name in FLAWED)}
    pages = {number: read(url) for number, url in urls.items()}
    # Only the article counts, not what the page says of other companies.
    articles = {n: Matcher(page.partition("## Around")[0]) for n, page in pages.items()}
    claims = [(text, int(n)) for text, n in CLAIM.findall(output.text) if int(n) in urls]
    assert len(claims) > 400
    assert [
        (text, detail)
        for text, number in claims
        for detail in DETAIL.findall(text)
        if not articles[number].passage(detail)
    ] == []
    assert [text for text, n in claims if len(text.split()) > 3 and text in pages[n]] == []


def test_a_page_has_the_clutter_of_a_real_one(read, seltz, http):
    page = read(f"{seltz.url}/pages/quillfeather-robotics-annual-results")
    before, _, after = page.partition("# Quillfeather Robotics: annual results")
    assert "is invented" in before and before.count("](http") > 5 and "©" in after
    assert "$2.4 billion" in after and "18.5 per cent" in after and after.count("turned over") > 1
    links = re.findall(r"\]\((.+?)\)", page)
    assert {http.get(link).status_code for link in links} == {200}


def test_sources_are_the_cited_pages_in_order_of_first_citation(answer):
    output = answer(FIND, table("name", "funding"), "low").output
    in_report = [int(number) for number in re.findall(r"\[(\d+)\]", output.text)]
    in_fields = [source.id for sources in output.grounding.values() for source in sources]
    assert set(in_fields) - set(in_report)
    numbers = [source.id for source in output.sources]
    assert numbers == list(dict.fromkeys(in_report + in_fields)) == sorted(numbers)


def test_the_first_twenty_hold_each_flaw_and_no_other(answer, data, fetch):
    schema = table("name", "ceo", "employees", "revenue", "funding")
    rows = data(FIND, schema)["rows"]
    output = answer(f"{FIND}.", schema).output
    flaws = set()
    for at, row in enumerate(rows):
        for key, value in row.items():
            sources = output.grounding.get(f"rows.{at}.{key}")
            page = fetch(sources[0].url)[0] if sources else {}
            if value is None:
                continue
            if not sources:
                flaws.add((row["name"], key, "uncited"))
            elif page.get("http_status_code") != 200:
                flaws.add((row["name"], key, page.get("http_status_code") or "unreadable"))
            elif not Matcher(page["markdown"]).passage(
                value if isinstance(value, str) else Number(str(value))
            ):
                flaws.add((row["name"], key, "not on the page"))
    assert flaws == {
        ("Hearsaywick Storage", "employees", "uncited"),
        ("Muddlesum Power", "revenue", "not on the page"),
        ("Barredgate Batteries", "funding", 403),
        ("Paperfold Cells", "employees", "unreadable"),
        ("Paperfold Cells", "revenue", "unreadable"),
    }
    assert output.text.count("has a deliberate flaw") == 6


def test_a_report_has_the_same_flaws_as_its_fields(answer, data):
    staff = data("Hearsaywick", record("employees"))["employees"]
    assert re.search(rf"{staff:,}( people)?\. ", answer("Hearsaywick").output.text)
    revenue = data("Muddlesum", record(revenue={"type": "string"}))["revenue"]
    assert revenue in answer("Muddlesum").output.text


def test_most_claims_are_quiet_and_a_few_are_marked_for_each_reason(answer, fetch):
    def open_page(url):
        (page,) = fetch(url)
        return (1, page["markdown"]) if page.get("http_status_code") == 200 else None

    output = answer("Find 20 companies in energy storage").output
    urls = {str(source.id): source.url for source in output.sources}
    claims = [
        Statement(str(key), text, [urls[number]])
        for key, (text, number) in enumerate(CLAIM.findall(output.text))
    ]
    findings = judge([], open_page, statements=claims).values()
    kinds = Counter((finding.verdict, bool(finding.missing)) for finding in findings)
    assert kinds["found", False] > 0.9 * len(claims)
    assert kinds["not-found", True] and kinds["not-found", False] and kinds["unavailable", False]
    assert all(page_title(page[1]) for page in map(open_page, urls.values()) if page)
