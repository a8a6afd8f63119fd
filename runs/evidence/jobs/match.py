"""Look for each value and claim in its fetched pages, as soon as its run's are in."""

import logging
from dataclasses import asdict

from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.evidence import checks, reviews
from runs.evidence.assessment import Finding
from runs.evidence.jobs.turns import Turns
from runs.evidence.matching.judge import judge
from runs.evidence.matching.statements import Statement
from runs.evidence.matching.titles import page_title
from runs.models import Check, ClaimExcerpts, Run, SkippedPage, StoredPage
from runs.results import claims, fields, links, report, result

log = logging.getLogger(__name__)

_turns = Turns()


def _ready() -> QuerySet[Check]:
    return Check.objects.filter(asked_at__isnull=False, waits_for__isnull=True)


def is_due() -> bool:
    return _ready().order_by("asked_by_id").values("asked_by_id").first() is not None


def match_next() -> bool:
    if not (turn := _turns.take(_ready())):
        return False
    theirs = _ready().filter(**turn._asdict()).order_by("asked_at")
    if check := theirs.select_related("run__body").first():
        _settle(check)
    return True


def _settle(check: Check) -> None:
    output, scope = check.run.body.output, check.scope
    data = fields.read(output)
    values = data.values if data else []
    listed = claims.mark(report.parse(output.text, output.urls), output.urls)
    cited = {v.key: set(result.urls_of(v.sources)) for v in [*values, *listed]}
    urls = set[str]().union(*cited.values())
    unchanged = Check.objects.filter(pk=check.pk, asked_at=check.asked_at)
    awaited, missing, unasked = checks.standing(scope, urls)
    if awaited:
        with write_lock():
            if StoredPage.objects.filter(pk=awaited, due_at__isnull=False).exists():
                unchanged.update(waits_for=awaited)
        return
    # They are not checked yet, which differs from citing a page that could not be read.
    for_later = {key for key, own in cited.items() if own & unasked}
    found, titles = _match(check, values, listed, for_later)
    findings = {key: asdict(finding) for key, finding in found.items()}
    excerpts = {key: findings[key].pop("excerpts") for key in found if claims.is_claim(key)}
    unread = missing.intersection(checks.pages_of(check.run)) if missing else missing
    # Only a batch has other runs that could ask for them. A run's own asking matches it again.
    skipped = unread | (missing - unasked) if check.run.batch_id else set()
    with write_lock():
        if len(checks.unfetched(scope, skipped)) < len(skipped):  # One was asked for meanwhile.
            return
        if not unchanged.update(asked_at=None, findings=findings, titles=titles):
            return
        if excerpts:
            ClaimExcerpts.objects.update_or_create(run=check.run, defaults={"by_key": excerpts})
        SkippedPage.objects.filter(run=check.run).delete()
        SkippedPage.objects.bulk_create(
            SkippedPage(run=check.run, scope=scope, url=url) for url in skipped
        )
        Run.objects.filter(pk=check.run_id).update(unread_pages=len(unread))
        reviews.recount(check.run_id)


def _match(
    check: Check, values: list[fields.Value], listed: list[claims.Claim], waiting: set[str]
) -> tuple[dict[str, Finding], dict[str, str]]:
    pages, titles = StoredPage.objects.filter(scope=check.scope), dict[str, str]()

    def open_page(url: str) -> tuple[int, str] | None:
        readable = pages.filter(url=links.fetchable(url), error="").exclude(fetched_at=None)
        # Not `first`, whose order by id could lead the database through every page.
        page = next(iter(readable.values_list("id", "text")), None)
        if page and (title := page_title(page[1])):
            titles[url] = title
        return page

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
