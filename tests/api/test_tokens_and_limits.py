"""What our API adds to Seltz's contract."""

import re

import pytest
from django.test import Client

from runs.accounts import tokens
from runs.models import Run, Team, Token, User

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


@pytest.mark.parametrize(("order", "status"), [("402", "failed"), ("401", "pending")])
def test_our_own_states_map_onto_seltzs(analyst, finished, order, status):
    run = api_for(analyst).get(f"{RUNS}/{finished(f'[sandbox: {order}]').id}").json()
    assert run["status"] == status
    if status == "failed":
        assert (run["stop_reason"], run["not_started"]["code"]) == (
            "internal_error",
            "INSUFFICIENT_CREDITS",
        )
