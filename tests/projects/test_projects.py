import json
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from runs.accounts import tokens
from runs.core import spending
from runs.models import Delivery, Hold, Project, Run, SavedQuestion, Schedule, ShareLink, Table
from runs.sharing import public_links
from runs.sync import holds
from runs.tables import jobs as table_jobs
from tests.conftest import fresh
from tests.support.forms import hidden
from tests.support.tables import start_batch

TIMING = {"every": "daily", "at": "08:00", "time_zone": "UTC"}
LIST = {"properties": {"companies": {"items": {"properties": {"name": {}}}}}}
WRAPPED = json.dumps({"type": "json_schema", "json_schema": {"name": "list", "schema": LIST}})


def newest():
    return Run.objects.latest("id")


def move(page, project, **items):
    return page.post("/work/move/", {"project": project.pk if project else ""} | items, follow=True)


def start_table(page, path, **form):
    page.post(path, form | hidden(page.post(path, form)) | {"start": "all"})


def test_the_form_offers_no_choice_until_there_is_one_and_remembers_it(page, make_project):
    assert 'name="project"' not in page.get("/runs/new/").text
    project = make_project()
    page.post("/runs/new/", {"query": "q", "project": project.pk})
    assert newest().project == project
    assert f'value="{project.pk}" selected' in page.get("/runs/new/").text
    page.post("/runs/new/", {"query": "q", "project": ""})
    assert newest().project is None and "selected>Bluebird" not in page.get("/runs/new/").text


def test_what_comes_from_private_work_is_private(page, private, finished, tick, webhook):
    run = finished("Quillfeather", LIST, project=private)
    page.post(f"/runs/{run.id}/follow-up/", {"query": "And?"})
    page.post("/runs/new/", {"query": "Again", "previous": run.id})
    page.post(f"/runs/{run.id}/repeat/", TIMING)
    page.post(f"/schedules/{Schedule.objects.get().pk}/run/")
    form = {"query": "Who runs {Name}?"}
    form |= hidden(page.post(f"/runs/{run.id}/table/", form))
    page.post(f"/runs/{run.id}/table/", form | {"start": "all"})
    saved = SavedQuestion.objects.create(name="n", query="q", owner=run.owner, project=private)
    page.post(saved.get_absolute_url(), {"token": "1"})
    tick(6, times=6)
    assert Run.objects.count() == 6 and Run.objects.exclude(batch=None).exists()
    for kind in (Run, Table, Schedule):
        assert {work.project for work in kind.objects.all()} == {private}
    assert run.owner.notifications.count() > 4 and not Delivery.objects.exists()
    for start in ("runs", "tables", "questions"):
        assert f'value="{private.pk}" selected' in page.get(f"/{start}/new/?from={run.id}").text


def test_by_api_and_command(client, private, analyst, colleague, tmp_path, tick):
    def create(user, project):
        body, key = {"query": "q", "project": project}, {"x-api-key": tokens.create(user, "t")}
        return client.post("/v1/agent/runs", body, "application/json", headers=key)

    for given in (private.pk, str(private.pk), "hushhush"):
        assert create(analyst, given).json()["project"] == str(private.pk)
    assert [create(analyst, bad).status_code for bad in ("", [1], True, 1.5)] == [400] * 4
    assert "No project is called" in create(colleague, private.pk).text
    (file := tmp_path / "rows.csv").write_text("A\n1\n")
    arguments = ["batch", file, "--query", "On {A}", "--project", "Hushhush", "--user"]
    with pytest.raises(CommandError, match="No project is called"):
        call_command(*arguments, "colleague")
    call_command(*arguments, "analyst")
    tick()
    assert {run.project for run in Run.objects.all()} == {private} and newest().batch


def test_a_run_adopted_after_a_lost_create_stays_private(ask, private, seltz, tick):
    seltz.fail("create", "cut-after")
    run = ask("A secret", project=private)
    tick(20, times=8)
    assert [(r.pk, r.project, r.status) for r in Run.objects.all()] == [
        (run.pk, private, "completed")
    ]


def test_a_stray_twin_of_a_private_question_is_private_too(finished, private, seltz, tick):
    finished("A secret", project=private)
    for query in ("A secret", "Something else"):
        seltz.start_elsewhere(query)
    tick(31, times=2)
    imported = Run.objects.filter(owner=None).values_list("title", "project")
    assert dict(imported) == {"A secret": private.pk, "Something else": None}


def test_moving_takes_what_belongs_together_and_revokes_links(
    page, private, finished, analyst, tick
):
    first, other = finished(), finished("Another")
    page.post(f"/runs/{first.id}/follow-up/", {"query": "And?"})
    follow_up = newest()
    page.post(f"/runs/{first.id}/repeat/", TIMING)
    table = start_batch(analyst, "A\n1\n2").table
    tick(6, times=4)
    row = table.rows.first().answers.get().run
    for run in (first, other, row):
        public_links.create(run, analyst, 7)
    preview = page.post("/work/move/", {"run": [follow_up.id, row.id]})
    assert "revokes 2 public links" in preview.text and fresh(first).project is None
    form = hidden(preview) | {"run": [follow_up.id, row.id], "project": private.pk}
    assert "revoked 2 public links" in page.post("/work/move/", form, follow=True).text
    assert list(Run.objects.filter(project=None)) == [other]
    assert Table.objects.get().project == Schedule.objects.get().project == private
    assert ShareLink.objects.get(revoked_at=None).run == other
    move(page, None, table=table.pk)
    assert "the work has changed" in page.post("/work/move/", form | {"token": "2"}).text
    assert fresh(row).project is None


def test_nobody_moves_a_colleagues_work_out_of_their_sight(
    page, their_page, private, make_project, finished
):
    run = finished()
    their_page.post(f"/runs/{run.id}/follow-up/", {"query": "Theirs"})
    assert "only colleague or an admin can move" in move(page, private, run=run.id).text
    assert "only analyst or an admin" in move(their_page, None, run=run.id).text
    assert not Run.objects.exclude(project=None).exists()
    move(page, open_project := make_project(), run=run.id)
    assert newest().project == open_project


def test_making_a_project_private_revokes_its_links_once(page, make_project, finished, analyst):
    run = finished(project=(project := make_project()))
    edit = f"/projects/{project.pk}/edit/"
    stale = hidden(page.get(edit))
    for _ in range(2):
        public_links.create(run, analyst, 7)
        page.post(edit, {"name": "Bluebird", "private": "on"})
    assert [link.state for link in ShareLink.objects.all()] == ["open", "revoked"]
    assert "went from open to private" in page.post(edit, stale | {"name": "Red"}).text


def test_a_name_is_taken_only_by_a_project_that_one_sees(page, their_page, private):
    assert (
        "There is a project of that name" in page.post("/projects/new/", {"name": "HUSHHUSH"}).text
    )
    form = hidden(their_page.get("/projects/new/")) | {"name": "Hushhush"}
    assert (
        their_page.post("/projects/new/", form).url == their_page.post("/projects/new/", form).url
    )
    assert Project.objects.count() == 2


def test_a_budget_counts_runs_and_checks_and_refuses_the_rest(page, make_project, finished, tick):
    project = make_project(budget="$1.00")
    run = finished("Quillfeather", project=project)
    page.post(f"/runs/{run.id}/check/")
    tick()
    assert Decimal("0.50") < spending.spent_on(project) < 1
    refused = page.post("/runs/new/", {"query": "Kept text", "project": project.pk}).text
    assert "budget of “Bluebird”" in refused and "Kept text" in refused
    assert Run.objects.count() == 1


def test_archiving_pauses_schedules_and_deletes_nothing(
    page, their_page, make_project, finished, tick
):
    run = finished(project=(project := make_project()))
    page.post(f"/runs/{run.id}/repeat/", TIMING)
    assert their_page.post(f"/projects/{project.pk}/archive/").status_code == 403
    page.post(f"/projects/{project.pk}/archive/")
    schedule = Schedule.objects.get()
    page.post(f"/schedules/{schedule.pk}/resume/")
    assert "is archived" in page.post(f"/runs/{run.id}/follow-up/", {"query": "And?"}).text
    assert run.title not in page.get("/schedules/").text
    assert run.title in page.get("/schedules/?archived=1").text
    page.post(f"/projects/{project.pk}/restore/")
    tick(86_400, times=2)
    assert list(Run.objects.all()) == [run] and run.title in page.get("/schedules/").text


def test_archiving_many_items(page, their_page, analyst, finished):
    run, table = finished(), start_batch(analyst, "A\n1").table
    page.post(f"/tables/{table.pk}/schedule/", TIMING)
    ticked = {"run": run.id, "table": table.pk}
    assert their_page.post("/work/archive/", ticked).status_code == 409
    page.post("/work/archive/", ticked)
    assert fresh(run).is_archived and Schedule.objects.get().paused_because
    assert table.get_absolute_url() not in page.get("/tables/").text
    page.post("/work/restore/", ticked)
    assert not fresh(run).is_archived and table.get_absolute_url() in page.get("/tables/").text


def test_nothing_is_spent_for_someone_who_was_removed(
    their_page, private, colleague, finished, tick, ask
):
    private.members.add(colleague)
    run = finished(by=colleague, project=private)
    their_page.post(f"/runs/{run.id}/repeat/", TIMING)
    queued = ask("Later", by=colleague, project=private)
    private.members.remove(colleague)
    tick(86_000, times=2)
    assert fresh(queued).is_held and "no longer a member" in Schedule.objects.get().paused_because
    assert run.title not in their_page.get("/notifications/").text


def test_an_open_rerun_tells_nothing_of_the_private_run_before_it(finished, private, their_page):
    secret = finished("Quillfeather", LIST, project=private)
    rerun = finished("Quillfeather", LIST, previous=secret)
    again = finished("Quillfeather", LIST, previous=rerun, project=private)
    html = their_page.get(rerun.get_absolute_url()).text
    assert str(secret.id) not in html and str(again.id) not in html and "What changed" not in html
    assert their_page.get(f"/runs/{rerun.id}/compare/").status_code == 404


def test_admin_has_the_same_effects(admin_client, page, make_project, finished, analyst):
    run = finished(project=(project := make_project()))
    page.post(f"/runs/{run.id}/repeat/", TIMING)
    public_links.create(run, analyst, 7)
    form = {"name": "n", "owner": analyst.pk, "is_private": "on", "is_archived": "on"}
    admin_client.post(f"/admin/runs/project/{project.pk}/change/", form)
    assert ShareLink.objects.get().revoked_at and Schedule.objects.get().paused_because


def test_what_grew_from_a_row_moves_with_its_table(page, private, analyst, tick):
    table = start_batch(analyst, "A\nQuillfeather\nBrambleworth\nLumenmoss", schema=WRAPPED).table
    tick(6, times=4)
    followed, repeated, listed = Run.objects.order_by("id")
    page.post(f"/runs/{followed.id}/follow-up/", {"query": "And?"})
    page.post(f"/runs/{repeated.id}/repeat/", TIMING)
    start_table(page, f"/runs/{listed.id}/table/", query="Who runs {Name}?")
    move(page, private, table=table.pk)
    for kind, count in ((Run, 4), (Table, 2), (Schedule, 1)):
        assert [work.project for work in kind.objects.all()] == [private] * count


def test_an_open_rerun_does_not_take_a_private_title(page, private, finished):
    run = finished("Who is for sale?", project=private)
    page.post(f"/runs/{run.id}/title/", {"title": "For Fenwhistle"})
    for project, title in ((private.pk, "For Fenwhistle"), ("", "Who is for sale?")):
        page.post("/runs/new/", {"query": run.body.query, "previous": run.id, "project": project})
        assert newest().title == title


def test_a_table_offers_no_question_from_another_private_project(page, private, analyst):
    SavedQuestion.objects.create(name="Sekrit", query="q", owner=analyst, project=private)
    SavedQuestion.objects.create(name="Anyones", query="q", owner=analyst)
    table = start_batch(analyst, "A\n1").table
    path = reverse("add_question", args=[table.pk])
    assert "Anyones" in (html := page.get(path).text) and "Sekrit" not in html
    move(page, private, table=table.pk)
    assert "Sekrit" in page.get(path).text


def test_a_copy_of_private_work_that_names_no_project_is_private(page, private, finished):
    run = finished(project=private)
    page.post(f"/questions/new/?from={run.id}", {"name": "n", "query": "q"})
    start_table(page, f"/tables/new/?from={run.id}", query="On {A}", rows="A\n1")
    assert SavedQuestion.objects.get().project == Table.objects.get().project == private


def test_a_form_shown_again_keeps_a_project_that_was_archived(page, private, make_project):
    path = f"/runs/new/?project={make_project().pk}"
    page.post(f"/projects/{private.pk}/archive/")
    html = page.post(path, {"query": "q", "project": private.pk}).text
    assert "is archived" in html and f'value="{private.pk}" selected' in html


def test_saving_for_the_team_says_that_the_project_is_gone(their_page, private):
    form = {"query": "q", "project": private.pk, "action": "check"}
    assert "There is no such project" in their_page.post("/questions/new/", form).text


def test_only_a_choice_on_a_form_is_remembered(page, private, finished, analyst, tmp_path):
    run = finished("Quillfeather", LIST)
    start_table(page, "/tables/new/", query="On {A}", rows="A\n1", project=private.pk)
    start_table(page, f"/runs/{run.id}/table/", query="Who runs {Name}?")
    (file := tmp_path / "rows.csv").write_text("A\n1\n")
    call_command("batch", file, "--query", "Of {A}", "--user", "analyst")
    analyst.refresh_from_db()
    assert Table.objects.count() == 3 and analyst.last_project == private


def test_held_runs_are_not_sent_in_an_archived_project(
    page, admin_client, make_project, ask, analyst, tick
):
    project, batch = make_project(), start_batch(analyst, "A\n1")
    move(page, project, table=batch.table_id)
    table_jobs.settle_after_restore()
    run = ask("Later", project=project)
    holds.hold_all(Hold.RESTORED)
    page.post(f"/projects/{project.pk}/archive/")
    action = {"action": "release_runs", "_selected_action": run.id}
    for reply in (
        page.post(reverse("release_run", args=[run.id])),
        page.post(reverse("resume_batch", args=[batch.pk])),
        admin_client.post("/admin/runs/run/", action),
    ):
        assert "is archived" in reply.text
    tick(6, times=2)
    assert [each.is_held for each in Run.objects.all()] == [True, True]
    page.post(f"/projects/{project.pk}/restore/")
    page.post(reverse("release_run", args=[run.id]))
    assert not fresh(run).is_held


def test_a_public_link_stops_with_its_makers_membership(private, colleague, finished, client):
    private.members.add(colleague)
    url = public_links.create(
        finished(by=colleague, project=private), colleague, 7
    ).get_absolute_url()
    assert client.get(url).status_code == 200
    private.members.remove(colleague)
    assert client.get(url).status_code == 404


def test_the_list_has_no_query_per_project(page, analyst, ask, django_assert_max_num_queries):
    for number in range(20):
        project = Project.objects.create(name=f"Client {number}", owner=analyst)
        ask(project=project, effort="max" if number == 7 else "low")
    with django_assert_max_num_queries(15):
        text = page.get("/projects/").text
    assert (text.count("$2.00"), text.count("$0.25")) == (1, 19)
