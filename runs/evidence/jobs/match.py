"""Look for each value in its fetched pages, once they are all in."""

import logging
from dataclasses import asdict

from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.evidence import reviews
from runs.evidence.assessment import Finding
from runs.evidence.matching.judge import judge
from runs.models import Check, StoredPage
from runs.results import fields, links

log = logging.getLogger(__name__)


def due() -> QuerySet[Check]:
    waiting = StoredPage.objects.filter(due_at__isnull=False).values("scope")
    return Check.objects.filter(asked_at__isnull=False).exclude(scope__in=waiting)


def match_next() -> bool:
    check = due().select_related("run__body").order_by("asked_at").first()
    if check is None:
        return False

    def open_page(url: str) -> tuple[int, str] | None:
        stored = StoredPage.objects.filter(scope=check.scope, url=links.fetchable(url), error="")
        return stored.exclude(fetched_at=None).values_list("id", "text").first()

    data = fields.read(check.run.body.output)
    try:
        found = judge(data.values if data else [], open_page, check.run.body.query)
    except Exception:  # One odd page must not hold up every check behind it.
        log.exception("Run %s could not be matched against its pages", check.run_id)
        found = {v.key: Finding("unchecked") for v in data.values} if data else {}
    with write_lock():
        unchanged = Check.objects.filter(pk=check.pk, asked_at=check.asked_at)
        unchanged.update(asked_at=None, findings={key: asdict(f) for key, f in found.items()})
        reviews.recount(check.run_id)
    return True
