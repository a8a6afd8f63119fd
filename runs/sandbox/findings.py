"""A report's own sums and rankings. They cite nothing, as no page states them."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from runs.sandbox import corpus
from runs.sandbox.corpus import Facts
from runs.sandbox.spelling import in_report


def findings(companies: list[Facts]) -> Iterator[str]:
    count = len(companies)
    reporting = corpus.by_revenue([c for c in companies if "revenue" in c and "growth" in c])
    if len(reporting) > 1:
        total, largest = sum(company["revenue"] for company in reporting), reporting[0]
        yield (
            f"**Size.** The {len(reporting)} companies that disclose revenue have about "
            f"{in_report('revenue', corpus.rounded(total))} of it between them. The largest, "
            f"{largest['name']}, accounts for {largest['revenue'] / total:.0%} of that."
        )
        slowest, *_, fastest = sorted(reporting, key=lambda company: company["growth"])
        yield (
            f"**Growth.** The median is {median(c['growth'] for c in reporting):.1f}%. "
            f"{fastest['name']} did best ({in_report('trend', fastest['growth'])}) and "
            f"{slowest['name']} worst ({in_report('trend', slowest['growth'])})."
        )
    profitable, listed = (sum(bool(c.get(k)) for c in companies) for k in ("profitable", "listed"))
    yield (
        f"**Maturity.** Of the {count} companies covered, {_are(profitable)} profitable and "
        f"{_are(listed)} publicly traded."
    )
    (country, most), *rest = Counter(c.get("country") for c in companies).most_common()
    if country and rest and most > rest[0][1]:
        yield f"**Location.** {country} is home to {most} of them, more than any other country."


def _are(count: int) -> str:
    return {0: "none is", 1: "one is"}.get(count, f"{count} are")
