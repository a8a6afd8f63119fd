import pytest
from django.contrib import admin

from runs.models import Run, User
from tests.conftest import fresh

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
