"""What the first release stored is judged again, at no cost."""

import pytest
from django.core.management import call_command

from runs.evidence import checks
from runs.evidence.jobs import match
from runs.models import Check, StoredPage
from tests.upgrade import conftest as release


@pytest.fixture
def old(transactional_db):
    release.drop_everything()
    try:
        apps = release.create_released_tables()
        release.load(apps)
        yield apps
    finally:
        call_command("bootstrap")


def test_old_verdicts_are_redone_and_old_error_pages_can_be_fetched_again(old):
    pages = old.get_model("runs", "StoredPage").objects
    pages.filter(pk=6).update(text=" \n")
    pages.filter(pk=7).update(text="# 403 Forbidden\n\nnginx")
    pages.filter(pk=17).update(url="https://pages.example/padded ")
    call_command("migrate", verbosity=0)
    assert not Check.objects.filter(asked_at=None).exists()
    while match.match_next():
        pass

    failed = StoredPage.objects.exclude(error="").order_by("id")
    assert [(page.pk, str(page.cost), page.due_at) for page in failed] == [
        *((6, "0.01", None), (7, "0.01", None), (9, "0.00", None), (17, "0.00", None))
    ]
    empty = failed[0]
    assert checks.unfetched(empty.scope, [empty.url]) == [empty.url]
    found = Check.objects.get(scope=empty.scope).findings
    assert [found[f"companies.0.{key}"]["verdict"] for key in ("ceo", "revenue")] == [
        *("found", "unavailable")
    ]
