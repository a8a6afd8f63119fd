"""A claim against its pages: which passages are shown, and when it is marked."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.evidence.assessment import Finding
from runs.evidence.matching.judge import judge
from runs.evidence.matching.ranking import MAX_LENGTH
from runs.evidence.matching.statements import Statement
from runs.evidence.matching.text import SearchableText, fold, visible_text
from runs.results.fields import Source, Value

PAGE = """- [Batteries](/batteries)
- [Factories](/factories)

# News from Acme

The weather was fine. Acme opened its **battery factory** in Tartu on March 14, 2024. It will
employ 1,200 people. Lunch was served.

A rival closed a factory.

Batteries are getting cheaper.

Tartu has a university.
"""
CLAIM = "Acme has opened a factory for batteries in Tartu."


def check(text, *pages, context=""):
    stored = {f"u{n}": page and (n, page) for n, page in enumerate(pages)}
    return judge([], stored.get, statements=[Statement("c", text, list(stored), context)])["c"]


def test_the_best_passage_is_first_with_the_shared_words_marked():
    finding = check(CLAIM, PAGE)
    assert (finding.verdict, finding.missing, len(finding.excerpts)) == ("found", [], 3)
    assert finding.excerpts[0].parts == [
        *("", "Acme opened", " its ", "battery factory", " in ", "Tartu", " on March 14, 2024.")
    ]


def test_a_second_sentence_is_shown_if_it_has_more_of_the_claim():
    best = check("Acme's Tartu factory, opened on 14 March 2024, has 1200 staff", PAGE).excerpts[0]
    assert best.text.startswith("Acme opened") and best.text.endswith("1,200 people.")
    assert {"March 14, 2024", "1,200"} <= set(best.parts[1::2])


@pytest.mark.parametrize(
    ("claim", "page"),
    [
        ("about $2.4 billion", "$2,412 million"),
        ("$2.4bn", "US$2.4 billion"),
        ("nearly 5,000", "4,870"),
        ("more than 5,000", "5,400"),
        ("5,000+", "5,400"),
        ("12%", "12.3 per cent"),
        ("down 3%", "-3%"),
        ("$2–3 billion", "between $2 billion and $3 billion"),
        ("15%", "10-15%"),
        ("2 million", "2 to 3 million"),
        ("25", "twenty-five"),
        ("twelve", "a dozen"),
        ("$500 million", "half a billion dollars"),
        ("high in FY24", "high in fiscal 2024"),
        ("high in 2024", "high in FY2024"),
        ("high in 2020", "high in 2019-20"),
        ("high in Q3 2024", "high in the third quarter of 2024"),
        ("high in Q3 2024", "high in the three months to September 2024"),
        ("high on 4 March 2024", "high on 03/04/2024"),
        ("high on 4 March 2024", "high on March 4.\n\nPublished 2024-03-06"),
        ("high in June 2024", "high in June.\n\nPublished 2024-08-06"),
        ("high on 12 April 2015", "high on 12-18 April 2015"),
        ("helped by GPT-4, 3M, COVID-19 and the S&P 500", "helped"),
        ("high for three reasons", "high"),
        ("$2.4 billion", "(in millions)\n\n| Year | Sales |\n|--|--|\n| Last | 2,412 |"),
        ("€1.2 million", "1,2 Mio. Euro"),
    ],
)
def test_a_figure_in_another_spelling_is_not_marked(claim, page):
    finding = check(f"Acme sales were {claim}.", f"Acme sales were {page}")
    assert (finding.verdict, finding.missing) == ("found", [])


@pytest.mark.parametrize(
    ("claim", "page", "missing"),
    [
        ("$2.4 billion", "$2.4 million", ["$2.4 billion"]),
        ("$2.4 billion", "€2.4 billion", ["$2.4 billion"]),
        ("about $2.4 billion", "$2.6 billion", ["$2.4 billion"]),
        ("5,000", "5,400", ["5,000"]),
        ("more than 5,000", "4,900", ["5,000"]),
        ("2,000", "high in 2010", ["2,000"]),
        ("12.0%", "12.3%", ["12.0%"]),
        ("12%", "high in 12 shops", ["12%"]),
        ("14", "high on 14 March", ["14"]),
        ("10-15%", "10-20%", ["15%"]),
        ("high in 2023 and 2024, as in 2023", "high in 2024", ["2023"]),
        ("high in Q3 2024", "high in Q2 2024", ["Q3"]),
        ("high in Q3 FY24", "high in Q2 2024", ["Q3"]),
        ("high on 4 March 2024", "high on 4 March 2023 and in 2024", ["4 March 2024"]),
        ("high in June 2024", "high in June 2023 and in 2024", ["June 2024"]),
        ("… “Five Million”", "six million", ["Five Million"]),
        ("1,234", "[high](https://a.example/1,234)", ["1,234"]),
    ],
)
def test_a_figure_that_the_page_lacks_is_named_as_written(claim, page, missing):
    finding = check(f"Acme sales were {claim}.", f"Acme sales were {page}.")
    assert (finding.verdict, finding.missing) == ("not-found", missing)
    assert finding.excerpts


def test_figures_may_be_on_different_pages_and_those_of_the_context_on_none():
    pages = "Acme has 40 shops.", "Acme has 700 staff."
    assert check("Acme has 40 shops and 700 staff", *pages, context="In 1999").verdict == "found"


def test_a_claim_that_no_passage_resembles():
    finding = check("Regulators sued Acme for dumping solvents into the river.", PAGE)
    assert (finding.verdict, finding.missing) == ("not-found", [])
    assert "Acme" in finding.excerpts[0].text


def test_an_unread_page_matters_only_if_something_is_lacking():
    assert check(CLAIM, None) == Finding("unavailable")
    assert check(CLAIM, None, PAGE).verdict == "found"
    lacking = check(f"{CLAIM} It cost $9m.", PAGE, None)
    assert (lacking.verdict, lacking.missing) == ("unavailable", ["$9m"]) and lacking.excerpts
    assert check(CLAIM) == Finding("unchecked")


def test_each_resembling_page_has_a_passage():
    pages = "Cookies at Acme.", *(f"Acme opened a factory, says {n}." for n in "wxyz"), PAGE
    urls = [excerpt.url for excerpt in check(CLAIM, *pages).excerpts]
    assert urls[0] == "u5" and sorted(set(urls)) == ["u1", "u2", "u3", "u4", "u5"]


@pytest.mark.parametrize(
    ("cell", "verdict"), [("40", "found"), ("Yes", "found"), ("41", "not-found")]
)
def test_a_cell_is_placed_by_its_context(cell, verdict):
    table = "| Firm | Shops |\n|--|--|\n| Acme | 40 |\n| Bolt | 40 |\n| Crux | 7 |"
    finding = check(cell, table, context="Bolt")
    assert (finding.verdict, finding.excerpts[0].text) == (verdict, "Bolt | 40")


@pytest.mark.parametrize(
    ("claim", "other", "passage"),
    [
        ("该公司2023年营收为24亿元", "今天天气很好。", "2023年，公司营收达到24.1亿元。"),
        ("同社は東京に新工場を建設した", "今日は晴れです。", "新工場は東京で建設されました。"),
        ("회사는 서울에 공장을 열었다", "날씨가 좋다. ", "서울에서 새 공장이 문을 열었습니다."),
        ("บริษัทเปิดโรงงานใหม่", "วันนี้อากาศดี\n\n", "โรงงานใหม่ของบริษัทเปิดแล้ว"),
        ("افتتحت الشركة 25 مصنعا", "الطقس جميل. ", "شركة النور افتتحت ٢٥ مصنعا جديدا."),
        (
            "Acme's yearly takings reached 2.4 billion yuan",
            "今天天气很好。",
            "Acme营收达到24亿元。",
        ),
        (
            "Acme has lately been putting up a large new battery plant just outside Tartu",
            "Das Wetter ist gut. ",
            "Die Firma Acme baut bei Tartu ein Werk.",
        ),
    ],
)
def test_other_languages(claim, other, passage):
    finding = check(claim, other + passage)
    assert (finding.verdict, finding.excerpts[0].text) == ("found", passage)
    assert len(finding.excerpts[0].parts) > 1


def test_a_long_value_gets_passages_and_its_page_is_opened_once():
    text = f"{CLAIM} It is going to employ about 1,200 people there."
    sources = (Source(1, "u"),)
    values = [
        Value(("news",), "news", text, sources),
        Value(("guess",), "guess", text, ()),
        Value(("city",), "city", "Tartu", sources),
    ]
    found = judge(values, {"u": (1, PAGE)}.pop, statements=[Statement("c", CLAIM, ["u", "u"])])
    assert [f.verdict for f in found.values()] == ["found", "unchecked", "found", "found"]
    assert "employ 1,200 people" in found["news"].excerpts[0].parts


PIECES = st.sampled_from(
    [*"$%-.,|[]()*\n\u00ad…ßﬁ½年月亿٣é", " ", " ", ". ", "\n\n", "0", "12", "2024", "1,200",
     "Acme ", "March ", " to ", " billion", "Q3", "one ", "about ", "factory " * 70, "工" * 460]
)  # fmt: skip
TEXTS = st.lists(PIECES, max_size=25).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, TEXTS)
def test_any_excerpt_is_a_short_stretch_of_the_page_and_survives_storing(claim, page):
    finding = check(claim, f"{page} {claim}")
    assert Finding.read(json.loads(json.dumps(asdict(finding)))).verdict == finding.verdict
    for excerpt in finding.excerpts:
        assert excerpt.text in visible_text(f"{page} {claim}") and "\n" not in excerpt.text
        assert len(excerpt.text) <= MAX_LENGTH and all(excerpt.parts[1:])


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_each_folded_character_leads_back_to_its_own(text):
    page = SearchableText(text)
    origins = [at for at, character in enumerate(text) for _ in fold(character)]
    assert [page.origin(at) for at in range(len(page.folded) + 1)] == [*origins, len(text)]


def test_a_title_gives_way_to_the_sentence_with_the_figures():
    page = (
        "# Energy storage: market survey\n\nSpending on energy storage totalled $32 billion over "
        "the past twelve months.\n\nBanks lend to energy storage.\n\nEnergy storage is cheaper."
    )
    assert "$32 billion" in check("The energy storage market is worth $32bn.", page).passage
    assert check("The energy storage market has a survey.", page).passage.startswith("Energy")
