"""Which companies a question is about."""

import re
from functools import cache
from typing import NamedTuple

from runs.sandbox import corpus
from runs.sandbox.corpus import Facts

LEAVE_OUT = re.compile(
    r"\b(?:excluding|exclude|other than|leave out|leaving out|except|not including)\b"
    r"(?: for\b|[^:.?\n]{0,80}:)?\W*(?=(\w+))",
    re.IGNORECASE,
)
GROUP = r"(?:companies|firms|businesses|startups|suppliers|vendors|makers|players)"
COUNT = re.compile(
    rf"\b(?:find|list|name|top) (\d{{1,3}})\b|\b(\d{{1,3}}) (?:[\w-]+ ){{0,4}}{GROUP}\b"
)
SURVEY = re.compile(rf"\b(?:{GROUP}|market|sector|industry|overview|landscape|find|list|top)\b")
# Where a question names what it is about: "the CEO of Siemens", "Tesla's rivals".
SUBJECT = re.compile(
    r"\b(?i:of|about|does|did|is|has|compare|at|by|runs|leads|owns|research) ([A-Z]\w+)"
    r"|\b([A-Z]\w+)['’]s\b"
)
ORDINARY = "the a an all each every ceo cfo hq url what who it let revenue size market"
UNCOUNTED = {"low": 12, "medium": 20, "high": 25, "max": 30}


class Found(NamedTuple):
    names: list[str]
    by_name: bool = False


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def search(companies: dict[str, Facts], query: str, effort: str) -> Found:
    question, rest = _split(query)
    unwanted = _named(rest)
    if named := [name for name in _named(question) if name not in unwanted]:
        return Found(named, by_name=True)
    text = " ".join(words(question))
    if led := [name for name, c in companies.items() if "ceo" in c and _has(text, c["ceo"])]:
        return Found(led, by_name=True)
    if any(not _is_known(a or b) for a, b in SUBJECT.findall(question)):
        return Found([])  # It may well be real, so nothing is invented about it.
    if not SURVEY.search(text) and text not in corpus.SECTORS:
        return Found([])  # "Acme Logistics" does not ask for a sector.
    for name in unwanted:  # Or "Brambleworth Energy" would count as a sector.
        rest = rest.replace(name, "")
    group = _group(companies, text) or _group(companies, " ".join(words(rest)))
    count = next((int(a or b) for a, b in COUNT.findall(text)), None)
    if not group and re.search(rf"\b{GROUP}\b(?! (?:in|that)\b)", text):
        group = list(companies.values()) if count else [companies[n] for n in corpus.NAMED]
    if re.search(r"\b(?:largest|biggest|top)\b", text):
        group = corpus.by_revenue(group)
    names = [company["name"] for company in group if company["name"] not in unwanted]
    return Found(names[: count or UNCOUNTED[effort]])


def _split(query: str) -> tuple[str, str]:
    """The question, and what it says to leave out. "Excluding tax" leaves out no company."""
    for match in LEAVE_OUT.finditer(query):
        if ":" in match[0] or match[1][0].isupper() or _named(match[1]):
            return query[: match.start()], query[match.end() :]
    return query, ""


def _named(text: str) -> list[str]:
    found = _first_words().keys() & words(text)
    return [name for word, name in _first_words().items() if word in found]


def _group(companies: dict[str, Facts], text: str) -> list[Facts]:
    """The companies in the sectors and places that the text names, if it names any."""
    sectors = [name for name in corpus.SECTORS if _has(text, name)] or [
        name
        for name, sector in corpus.SECTORS.items()
        if any(_has(text, other) for other in [*sector["also_called"], *name.split()[:1]])
    ]
    places = {place for place in _places() if _has(text, place)}
    return [
        company
        for company in (companies.values() if sectors or places else ())
        if not sectors or company["industry"] in sectors
        if not places or places & {company.get("city"), company.get("country")}
    ]


def _has(text: str, phrase: str) -> bool:
    return _padded(phrase) in f" {text} "


def _is_known(word: str) -> bool:
    others = [other for sector in corpus.SECTORS.values() for other in sector["also_called"]]
    return word.lower() in words(" ".join([ORDINARY, GROUP, *corpus.SECTORS, *others, *_places()]))


@cache
def _padded(phrase: str) -> str:
    return f" {' '.join(words(phrase))} "


@cache
def _first_words() -> dict[str, str]:
    return {words(name)[0]: name for name in corpus.companies()}


def _places() -> list[str]:
    return [p for country, cities in corpus.PARTS["places"].items() for p in (country, *cities)]
