"""Every named route, as someone who is not in a private project."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from runs.accounts import tokens
from runs.models import (
    Batch,
    BatchKind,
    ReviewRequest,
    Run,
    SavedQuestion,
    Schedule,
    StoredPage,
    Table,
)
from runs.sharing import public_links
from tests.projects.test_projects import TIMING
from tests.support.forms import hidden
from tests.support.routes import routes

SECRETS = re.compile("Hushhush|Sekrit|Quillfeather Robotics|Fenwhistle", re.IGNORECASE)
SCHEMA = {"properties": {"companies": {"items": {"properties": {"name": {}, "ceo": {}}}}}}

# Their address names private work, and answers as it would if there were no such thing.
BY_ADDRESS = """
run cancel_run follow_up run_title release_run resend_run give_up_run check_run value claim
stored_page export_run share_run revoke_link compare compare_with new_schedule table_from_run
run_row_again saved_question edit_saved_question delete_saved_question
table cell edit_cell next_to_review add_question edit_question add_rows find_more add_found
refresh_table check_table rename_table refresh_rows remove_rows restore_rows column_rename
column_left column_right column_hide column_show export_table share_table revoke_table_link
table_schedule batch stop_batch resume_batch old_check_batch old_export_batch
schedule edit_schedule run_schedule pause_schedule resume_schedule delete_schedule old_schedule
request_run_review request_table_review finish_review withdraw_review
old_edit_schedule project edit_project archive_project restore_project
"""
# They list work, or take its id in a parameter. Each is tried with every one of PARAMETERS.
BY_PARAMETER = """
home run_list new_run edit_schema saved_question_list new_saved_question table_list new_table
old_batch_list old_new_batch schedule_list old_schedule_list project_list new_project move_work
usage_runs export_usage archive_work restore_work usage notifications header old_notifications
account
"""
# They know nothing of work, or have a test of their own below.
OTHERS = """
login logout setup change_password healthz sandbox_page openapi api public_link create_token
revoke_token invitation forgot_password sso sso_callback people new_link help help_page help_image
"""
PARAMETERS = (
    "",
    *("q=Sekrit", "q=Fenwhistle", "archived=1", "project={project_id}", "from={run_id}"),
    *("previous={run_id}&query=q", "question={question_id}", "run={run_id}", "table={table_id}"),
    *("schedule={schedule_id}", "person={person}", "project={project_id}&query=q"),
)


@pytest.fixture
def ids(page, private, finished, tick, analyst, colleague):
    """Of one of each kind of work, all private. The outsider was once told of some of it."""
    private.members.add(colleague)
    old = finished("Sekrit Quillfeather", SCHEMA, project=private, by=colleague)
    run = finished("Sekrit Quillfeather", SCHEMA, project=private, previous=old)
    page.post(f"/runs/{run.id}/check/")
    page.post(f"/runs/{run.id}/repeat/", TIMING | {"recipients": colleague.pk})
    form = {"query": "Sekrit {Name}?"}
    form |= hidden(page.post(f"/runs/{run.id}/table/", form))
    page.post(f"/runs/{run.id}/table/", form | {"start": "all"})
    tick(6, times=4)
    table = Table.objects.get()
    page.post(f"/tables/{table.pk}/more/", {"count": 1})
    tick(6, times=3)
    saved = SavedQuestion.objects.create(name="Sekrit", query="q", owner=analyst, project=private)
    asked = ReviewRequest.objects.create(run=run, asked_by=analyst, reviewer=colleague)
    private.members.remove(colleague)
    row = table.rows.first()
    return {
        "project_id": private.pk,
        "run_id": run.id,
        "old_id": old.id,
        "number": 1,
        "extension": "md",
        "page_id": StoredPage.objects.exclude(fetched_at=None).first().pk,
        "link_id": public_links.create(run, analyst, 1).pk,
        "question_id": saved.pk,
        "schedule_id": Schedule.objects.get().pk,
        "table_id": table.pk,
        "row_id": row.pk,
        "key": 1,
        "batch_id": Batch.objects.first().pk,
        "request_id": asked.pk,
        "person": analyst.pk,
        "run_row_again": {"run_id": row.answers.last().run_id},
        "add_found": {"run_id": Run.objects.get(batch__kind=BatchKind.SEARCH).id},
        "edit_question": {"question_id": table.questions.last().pk},
        "export_table": {"extension": "csv"},
        "old_export_batch": {"extension": "csv"},
    }


def named(names):
    return [route for route in routes() if route.name in names.split()]


def path_of(route, ids):
    own = ids | ids.get(route.name, {}) if isinstance(ids.get(route.name), dict) else ids
    path = reverse(route.name, kwargs={n: own[n] for n in re.findall(r":(\w+)>", route.pattern)})
    return path + "?key=companies.0.name" * (route.name == "value")


def text_of(reply):
    return b"".join(reply).decode(errors="replace")


def test_every_route_is_known():
    assert {route.name for route in routes()} == set((BY_ADDRESS + BY_PARAMETER + OTHERS).split())


def test_private_work_does_not_exist(ids, page, their_page):
    before = list(Run.objects.order_by("id").values())
    for route in named(BY_ADDRESS):
        path = path_of(route, ids)
        form = {"row": ids["row_id"], "column": 1, "name": "n"}
        replies = [their_page.get(path, follow=True), their_page.post(path, form, follow=True)]
        assert {reply.status_code for reply in replies} in ({404}, {404, 405}), route.name
        assert not any(SECRETS.search(text_of(reply)) for reply in replies), route.name
        assert page.get(path, follow=True).status_code in (200, 403, 405), route.name

    shown_to_a_member = set()
    for route in named(BY_PARAMETER):
        for query in (parameters.format(**ids) for parameters in PARAMETERS):
            path, form = f"{path_of(route, ids)}?{query}", "application/x-www-form-urlencoded"
            for reply in (their_page.get(path, follow=True), their_page.post(path, query, form)):
                text = re.sub(r"(value=\"|q=|q%3D)(Sekrit|Fenwhistle)", "", text_of(reply))
                assert not SECRETS.search(text), path
                assert reply.status_code < 500
            if SECRETS.search(text_of(page.get(path, follow=True))):
                shown_to_a_member.add(route.name)
    assert shown_to_a_member > {"run_list", "table_list", "schedule_list", "notifications"}
    assert list(Run.objects.exclude(project=None).order_by("id").values()) == before
    assert 'data-unread="0"' in their_page.get("/runs/").text


def test_nor_in_the_api(ids, colleague, analyst):
    theirs, ours = (
        Client(headers={"x-api-key": tokens.create(user, "t")}) for user in (colleague, analyst)
    )
    runs, one = "/v1/agent/runs", ids["run_id"]
    assert theirs.get(runs).json() == {"runs": [], "next": None} != ours.get(runs).json()
    for path in (f"{runs}/{one}", f"{runs}?after={one}"):
        assert (theirs.get(path).status_code, ours.get(path).status_code) == (404, 200)
    assert theirs.post(f"{runs}/{one}/cancel").status_code == 404


def test_an_admin_sees_it_all(ids, admin_client):
    assert "Hushhush" in admin_client.get(f"/runs/{ids['run_id']}/").text
