import re

import pytest
from django.contrib import admin
from django.db import models

from runs.models import Project, Run, SeltzHealth, User
from tests.conftest import fresh
from tests.support.tables import start_batch

LIST = "/admin/runs/run/"


@pytest.mark.parametrize("model", admin.site._registry, ids=lambda model: model.__name__)
def test_each_list_opens(admin_client, finished, model):
    finished()
    url = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
    assert admin_client.get(url, follow=True).status_code == 200


def test_a_run_shows_its_transitions_and_cannot_be_changed(admin_client, finished):
    run = finished()
    assert "Running" in admin_client.get(f"{LIST}{run.id}/change/").text
    assert admin_client.post(f"{LIST}{run.id}/change/", {"status": "failed"}).status_code == 403
    assert admin_client.post(f"{LIST}{run.id}/delete/", {"post": "yes"}).status_code == 403


def test_search_and_filters(admin_client, finished, ask):
    run, _ = finished(), ask("Another")
    for query in ("q=Marlowe", f"q={run.seltz_id}", f"q={run.id}", "status__exact=completed"):
        assert list(admin_client.get(f"{LIST}?{query}").context["cl"].result_list) == [run]


def test_cancel_and_refresh_actions(admin_client, ask, tick, clock):
    slow = ask()
    tick()
    Run.objects.update(due_at="2099-01-01T00:00Z")
    queued = ask("Another")
    admin_client.post(LIST, {"action": "cancel_runs", "_selected_action": queued.id})
    admin_client.post(LIST, {"action": "refresh_runs", "_selected_action": slow.id})
    tick(11)
    assert (fresh(queued).status, fresh(slow).status) == ("cancelled", "completed")


def test_an_admin_adds_a_person_with_a_role(admin_client):
    data = {"username": "new", "role": "viewer", "password1": "a long phrase"}
    admin_client.post("/admin/runs/user/add/", data | {"password2": "a long phrase"})
    assert User.objects.get(username="new").role == "viewer"


def test_a_run_s_page_cancels_it(admin_client, client, ask, colleague):
    run = ask()
    own, cancel = f"{LIST}{run.id}/change/", f"{LIST}{run.id}/cancel/"
    assert cancel in admin_client.get(own).text and admin_client.get(cancel).status_code == 405
    client.force_login(colleague)
    assert "/login/" in client.post(cancel).url and fresh(run).status == "queued"
    for _ in range(2):
        after = admin_client.post(cancel, follow=True).text
        assert "The run is cancelled." in after and cancel not in after


def test_transitions_are_given_to_the_second(admin_client, finished):
    run = finished()
    text = admin_client.get(f"{LIST}{run.id}/change/").text.partition('id="transitions-group"')[2]
    assert all(f"{step.at:%Y-%m-%d %H:%M:%S}" in text for step in run.transitions.all())


def test_no_page_has_a_label_that_django_made_up(admin_client, analyst, tick, webhook):
    start_batch(analyst, "A\nLumenmoss")
    tick(6, times=5)
    Project.objects.create(name="Acme", owner=analyst)
    for model in admin.site._registry:
        assert not str(model._meta.verbose_name_plural).endswith(("ys", "chs"))
        assert model.__str__ is not models.Model.__str__
        if record := model.objects.first():
            url = f"/admin/{model._meta.app_label}/{model._meta.model_name}/{record.pk}/change/"
            response = admin_client.get(url)
            assert response.status_code == 200
            assert not re.search(r"[A-Z]\w+ object \(|replys|>Is [a-z]+", response.text), url


def test_the_trouble_banner_is_shown_to_admins(admin_client, client, tick):
    tick()
    assert "data-problem" not in admin_client.get(LIST).text
    SeltzHealth.change(trouble="key", detail="<b>No</b>")
    text = admin_client.get(LIST).text
    assert "<strong>Seltz refuses the API key." in text and "&lt;b&gt;No" in text
    assert "data-problem" not in client.get("/admin/login/", follow=True).text


def test_an_admin_makes_and_changes_a_project(admin_client, analyst, colleague):
    form = {"name": "Acme", "owner": analyst.pk, "members": [colleague.pk], "budget": "-1"}
    assert "errorlist" in admin_client.post("/admin/runs/project/add/", form).text
    admin_client.post("/admin/runs/project/add/", form | {"budget": "40"})
    url = f"/admin/runs/project/{Project.objects.get().pk}"
    admin_client.post(f"{url}/change/", form | {"budget": "50", "is_private": "on"})
    project = Project.objects.get(budget=50, is_private=True)
    assert set(project.members.all()) == {analyst, colleague}
    assert admin_client.post(f"{url}/delete/", {"post": "yes"}).status_code == 403


def test_saving_team_settings_says_so_and_a_project_keeps_its_choices(admin_client, analyst):
    form = {"person_limit": "10", "batch_concurrency": "20"}
    address = admin_client.get("/admin/runs/team/").url
    assert "was changed successfully" in admin_client.post(address, form, follow=True).text
    text = admin_client.get("/admin/runs/project/add/").text
    assert f'<option value="{analyst.pk}"' in text and f'"members" value="{analyst.pk}"' in text
    assert "_popup" not in text
