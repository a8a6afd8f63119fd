"""Look for each value and claim in its fetched pages, once they are all in."""

import logging
from dataclasses import asdict

from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.evidence import reviews
from runs.evidence.assessment import Finding
from runs.evidence.matching.judge import judge
from runs.evidence.matching.statements import Statement
from runs.evidence.matching.titles import page_title
from runs.models import Check, ClaimExcerpts, StoredPage
from runs.results import claims, fields, links, report

log = logging.getLogger(__name__)


def due() -> QuerySet[Check]:
    waiting = StoredPage.objects.filter(due_at__isnull=False).values("scope")
    return Check.objects.filter(asked_at__isnull=False).exclude(scope__in=waiting)


def match_next() -> bool:
    check = due().select_related("run__body").order_by("asked_at").first()
    if check is None:
        return False
    found, titles = _match(check)
    findings = {key: asdict(finding) for key, finding in found.items()}
    excerpts = {key: findings[key].pop("excerpts") for key in found if claims.is_claim(key)}
    with write_lock():
        unchanged = Check.objects.filter(pk=check.pk, asked_at=check.asked_at)
        if unchanged.update(asked_at=None, findings=findings, titles=titles) and excerpts:
            ClaimExcerpts.objects.update_or_create(run=check.run, defaults={"by_key": excerpts})
        reviews.recount(check.run_id)
    return True


def _match(check: Check) -> tuple[dict[str, Finding], dict[str, str]]:
    pages, titles = StoredPage.objects.filter(scope=check.scope), dict[str, str]()

    def open_page(url: str) -> tuple[int, str] | None:
        readable = pages.filter(url=links.fetchable(url), error="").exclude(fetched_at=None)
        if (page := readable.values_list("id", "text").first()) and (title := page_title(page[1])):
            titles[url] = title
        return page

    output = check.run.body.output
    data = fields.read(output)
    values = data.values if data else []
    listed = claims.mark(report.parse(output.text, output.urls), output.urls)
    waiting = _citing_unasked_pages([*values, *listed], pages)
    statements = [
        Statement(claim.key, claim.text, [source.url for source in claim.sources], claim.context)
        for claim in listed
        if claim.key not in waiting
    ]
    try:
        found = judge(values, open_page, check.run.body.query, statements)
    except Exception:  # One odd page must not hold up every check behind it.
        log.exception("Run %s could not be matched against its pages", check.run_id)
        found = {value.key: Finding("unchecked") for value in values}
    return {k: f for k, f in found.items() if k not in waiting or f.verdict == "found"}, titles


def _citing_unasked_pages(values: list[fields.Value], pages: QuerySet[StoredPage]) -> set[str]:
    """Their keys. They are not checked yet, which differs from a page that could not be read."""
    cited = {v.key: {links.fetchable(source.url) for source in v.sources} - {""} for v in values}
    urls = set[str]().union(*cited.values())
    asked = set(pages.filter(url__in=urls).values_list("url", flat=True))
    return {key for key, own in cited.items() if not own <= asked}
