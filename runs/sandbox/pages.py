"""The cited pages in Markdown, with the menus, footers and other firms' figures of real ones."""

from functools import cache
from typing import NamedTuple

from runs.sandbox import corpus
from runs.sandbox.corpus import Facts
from runs.sandbox.spelling import on_page
from runs.sandbox.topics import OF_COMPANY, OF_MARKET, TOPICS, Topic, say

NOTICE = "This page belongs to the seltzdash sandbox. Everything on it is invented."
ERRORS = {
    "forbidden": (403, "Access denied", "This article is for subscribers. Sign in to read on."),
    "missing": (404, "Page not found", "It may have been moved or deleted."),
    "unavailable": (503, "Down for maintenance", "We expect to be back shortly."),
}
POINTS = {"market": "drivers", "hurdles": "obstacles"}


class Page(NamedTuple):
    slug: str
    """Where it is, after any redirect."""
    status: int
    title: str
    header: str
    body: str
    footer: str = ""

    @property
    def markdown(self) -> str:
        return "\n\n".join(filter(None, [self.header, self.body, self.footer]))

    @property
    def is_pdf(self) -> bool:
        return self.status == 200 and self.slug.endswith(".pdf")


def find(companies: dict[str, Facts], pages_url: str, slug: str) -> Page:
    if slug not in _index():
        return _error(slug, "missing")
    topic, subject = _index()[slug]
    subject = companies.get(subject.get("name", ""), subject)
    if (oddity := topic.oddity(subject)) in ERRORS:
        return _error(slug, oddity)
    title = topic.title.format_map(subject)
    title = title[0].upper() + title[1:]
    peers = [companies[name] for name in subject.get("competitors", ()) if name in companies]
    return Page(
        slug if oddity == "pdf" else topic.slug(subject),
        200,
        title,
        _header(topic, pages_url),
        "\n\n".join(filter(None, [f"# {title}", *_article(topic, subject), *_aside(topic, peers)])),
        _footer(topic, peers, pages_url),
    )


def _header(topic: Topic, pages_url: str) -> str:
    menu = (
        f"- [{industry.capitalize()}]({pages_url}/{TOPICS['market'].slug(market)})"
        for industry, market in corpus.markets().items()
    )
    return f"> {NOTICE}\n\n**{topic.publisher}**\n\n" + "\n".join(menu)


def _article(topic: Topic, subject: Facts) -> list[str]:
    sentences = [text for text, _ in topic.sentences("page", subject)]
    sentences += [f"{point}." for _, point in subject.get(POINTS.get(topic.name, ""), ())]
    paragraphs = [" ".join(sentences[at : at + 2]) for at in range(0, len(sentences), 2)]
    rows = [
        f"| {label} | {_cell(key, subject[key])} |"
        for key, label in topic.facts.items()
        if key in subject
    ]
    table = ["## Key facts", "\n".join(["| Item | Detail |", "| --- | --- |", *rows])]
    return ["*By our own staff. Two minutes to read.*", *paragraphs, *(table if rows else [])]


def _cell(key: str, value: object) -> str:
    return ("Yes" if value else "No") if isinstance(value, bool) else on_page(key, value)


def _aside(topic: Topic, peers: list[Facts]) -> list[str]:
    text = " ".join(filter(None, (say(topic.nearby, peer, on_page) for peer in peers)))
    return ["## Around the sector", text] if text else []


def _footer(topic: Topic, peers: list[Facts], pages_url: str) -> str:
    kind = topic if topic in OF_COMPANY else TOPICS["profile"]
    links = (f"- [{kind.title.format_map(p)}]({pages_url}/{kind.cited_as(p)})" for p in peers)
    return (
        "**Read next**\n\n" + "\n".join(links) + "\n\n"
        "Get our morning briefing, free every weekday. About us · Advertise · Privacy · Cookies\n\n"
        f"© {topic.publisher}. No part of this page is investment advice, or true."
    )


def _error(slug: str, kind: str) -> Page:
    status, title, text = ERRORS[kind]
    return Page(slug, status, title, f"> {NOTICE}", f"# {status}: {title}\n\n{text}")


@cache
def _index() -> dict[str, tuple[Topic, Facts]]:
    companies = corpus.companies().values()
    pages = [(topic, company) for company in companies for topic in OF_COMPANY]
    pages += [(TOPICS["deal"], deal) for company in companies for deal in company["acquisitions"]]
    pages += [(topic, market) for market in corpus.markets().values() for topic in OF_MARKET]
    moved = {t.slug(s): (t, s) for t, s in pages if t.oddity(s) == "moved"}
    return moved | {topic.cited_as(subject): (topic, subject) for topic, subject in pages}
