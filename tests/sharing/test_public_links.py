from datetime import timedelta

import pytest
from django.test import Client

from runs.models import ShareLink, Team
from tests.support.forms import hidden


@pytest.fixture
def link(page, finished):
    page.post(
        f"/runs/{finished('Quillfeather [sandbox: completed timeout]').id}/share/", {"days": 7}
    )
    return ShareLink.objects.get()


def test_it_shows_the_result_and_nothing_of_the_team(link):
    response = Client().get(link.get_absolute_url())
    assert "Port Marlowe" in response.text and "Partial" in response.text
    for private in ("analyst", "/runs/", str(link.run.id), link.run.seltz_id, "$0.50"):
        assert private not in response.text
    assert response["Referrer-Policy"] == "no-referrer" and "noindex" in response["X-Robots-Tag"]
    assert "no-store" in response["Cache-Control"] and len(link.token) == 32


@pytest.mark.parametrize("how", ["expired", "revoked", "revoked by an admin", "turned off"])
def test_it_stops_opening(link, page, admin_client, clock, how):
    if how == "expired":
        clock.shift(timedelta(days=7))
    elif how == "revoked":
        page.post(f"/runs/{link.run.id}/share/{link.id}/revoke/")
    elif how == "revoked by an admin":
        admin_client.post(
            "/admin/runs/sharelink/", {"action": "revoke", "_selected_action": link.id}
        )
    else:
        Team.change(public_links=False)
        assert page.post(f"/runs/{link.run.id}/share/", {"days": 7}).status_code == 403
    assert Client().get(link.get_absolute_url()).status_code == 404


def test_a_colleague_can_neither_see_make_nor_revoke_links(link, page, colleague):
    page.force_login(colleague)
    url = f"/runs/{link.run.id}/share/"
    replies = [page.get(url), page.post(url, {"days": 7}), page.post(f"{url}{link.id}/revoke/")]
    assert {reply.status_code for reply in replies} == {403}


def test_a_double_click_makes_one_link(page, finished, clock):
    url = f"/runs/{finished().id}/share/"
    form = hidden(page.get(url)) | {"days": 7}
    page.post(url, form), page.post(url, hidden(page.get(url)) | {"days": 7})
    clock.shift(60)
    page.post(url, form)
    assert ShareLink.objects.count() == 1
    page.post(url, hidden(page.get(url)) | {"days": 7})
    assert ShareLink.objects.count() == 2
