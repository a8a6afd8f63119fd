"""What our API adds to Seltz's contract."""

import re

import pytest
from django.test import Client

from runs.accounts import tokens
from runs.models import Notification, Project, Run, Team, Token, User

RUNS = "/v1/agent/runs"


def api_for(user):
    return Client(enforce_csrf_checks=True, headers={"x-api-key": tokens.create(user, "test")})


def create(api, query="q", **headers):
    return api.post(RUNS, {"query": query}, "application/json", headers=headers)


def test_a_token_is_shown_once_stored_hashed_and_revocable(page):
    secret = re.search(r"szd_\w+", page.post("/accounts/tokens/", {"name": "Mine"}).text)[0]
    assert secret not in page.get("/accounts/").text + str(Token.objects.values().get())
    api = Client(headers={"x-api-key": secret})
    assert (api.get(RUNS).status_code, page.get(RUNS).status_code) == (200, 401)
    page.post(f"/accounts/tokens/{Token.objects.get().id}/revoke/")
    assert api.get(RUNS).status_code == 401


def test_nobody_revokes_a_colleagues_token(page, colleague):
    api = api_for(colleague)
    page.post(f"/accounts/tokens/{Token.objects.get().id}/revoke/")
    assert api.get(RUNS).status_code == 200


def test_roles_limits_and_deactivation_apply(analyst, colleague, viewer):
    Team.change(person_limit=0.5)
    api = api_for(analyst)
    run = create(api).json()
    assert Run.objects.get(pk=run["id"]).owner == analyst
    assert (create(api).status_code, create(api_for(viewer)).status_code) == (402, 403)
    assert api_for(colleague).post(f"{RUNS}/{run['id']}/cancel").status_code == 403
    User.objects.update(is_active=False)
    assert api.get(RUNS).status_code == 401


def test_an_idempotency_key_belongs_to_one_user_and_one_body(analyst, colleague):
    api, key = api_for(analyst), {"Idempotency-Key": "k"}
    ids = [create(client, **key).json()["id"] for client in (api, api, api_for(colleague))]
    assert ids[0] == ids[1] != ids[2]
    assert create(api, "another", **key).status_code == 409


def test_a_retry_must_name_the_same_project_even_after_a_move(analyst):
    first, second = (Project.objects.create(name=name, owner=analyst) for name in ("A", "B"))
    api, key = api_for(analyst), {"Idempotency-Key": "k"}

    def send(**project):
        return api.post(RUNS, {"query": "q"} | project, "application/json", headers=key)

    run_id = send(project="A").json()["id"]
    Run.objects.update(project=second)
    assert send(project=str(first.pk)).json()["id"] == run_id
    for reply in (send(project="B"), send()):
        assert reply.status_code == 409 and "another `project`" in reply.text
    assert Run.objects.count() == 1


@pytest.mark.parametrize(
    ("order", "status"), [("400", "failed"), ("401", "pending"), ("402", "pending")]
)
def test_our_own_states_map_onto_seltzs(analyst, finished, order, status):
    run = api_for(analyst).get(f"{RUNS}/{finished(f'[sandbox: {order}]').id}").json()
    assert run["status"] == status
    if status == "failed":
        assert (run["stop_reason"], run["not_started"]["code"]) == (
            "internal_error",
            "INVALID_REQUEST",
        )


def test_a_run_is_priced_by_the_echoed_effort_and_can_still_be_replayed(analyst, seltz, tick):
    seltz.rewrite = lambda text: re.sub(r'("effort": ?)"low"', r'\1"max"', text)
    api, key = api_for(analyst), {"Idempotency-Key": "k"}

    def send(effort):
        return api.post(RUNS, {"query": "q", "effort": effort}, "application/json", headers=key)

    first = send("low").json()
    assert Run.objects.get().cost == 0.25
    tick(6, times=3)
    again = send("low")
    assert (again.status_code, again.json()["id"]) == (201, first["id"])
    assert again.json()["request"]["effort"] == "max" and send("max").status_code == 409
    assert (Run.objects.get().cost, len(seltz.started)) == (2, 1)


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ('{"description": "' + "x" * 200_000 + '"}', "longer than 200,000 characters"),
        ('{"items": ' * 70 + "{}" + "}" * 70, "more than 64 brackets deep"),
        ('{"items": ' * 5000 + "{}" + "}" * 5000, "more than 64 brackets deep"),
        ('{"description": "' + "x" * 2_000_000 + '"}', "longer than 2,000,000 bytes"),
    ],
    ids=["long", "deep", "very deep", "very long"],
)
def test_a_schema_past_the_limits_is_refused_and_not_stored(analyst, schema, cause):
    wrapper = '{"type": "json_schema", "json_schema": {"schema": ' + schema + "}}"
    body = '{"query": "q", "output_schema": ' + wrapper + "}"
    reply = api_for(analyst).post(RUNS, body, "application/json")
    assert reply.status_code == 400 and cause in reply.json()["error"]["message"]
    assert not Run.objects.exists()


def test_a_scripts_runs_ring_the_bell_and_send_nothing(analyst, tick, inbox, webhook):
    create(api_for(analyst))
    tick(6, times=4)
    assert (Notification.objects.count(), inbox, webhook.received) == (1, [], [])
