import pytest
from django.test import Client

from runs.models import Role
from tests.conftest import fresh
from tests.support.routes import routes, some_path

# What a stranger gets, with made-up ids and no worker. Every other route leads to sign-in.
OPEN = {
    "api": 401,
    "forgot_password": 200,
    "healthz": 503,
    "invitation": 404,
    "login": 200,
    "openapi": 200,
    "public_link": 404,
    "sandbox_page": 404,
    "setup": 404,
    "sso": 404,
    "sso_callback": 404,
}


@pytest.mark.parametrize("route", list(routes()), ids=lambda route: route.name)
def test_what_a_stranger_gets(client, db, route):
    response = client.get(some_path(route))
    if route.name in OPEN:
        assert response.status_code == OPEN[route.name]
    else:
        assert response.url.startswith("/accounts/login/?next=")


def test_admin_needs_sign_in(client, db):
    assert "/login/?next=" in client.get("/admin/runs/run/").url


def test_a_permalink_returns_there_after_sign_in(client, ask):
    permalink = ask().get_absolute_url()
    login = client.get(permalink).url
    assert client.post(login, {"username": "analyst", "password": "secret"}).url == permalink


def test_an_expired_login_moves_the_whole_page(client, db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/runs/?q=a"}
    response = client.get("/notifications/header/", headers=headers)
    assert response["HX-Redirect"] == "/accounts/login/?next=%2Fruns%2F%3Fq%3Da"
    assert response.content == b""


@pytest.mark.parametrize(
    ("who", "allowed"),
    [("analyst", True), ("admin_user", True), ("colleague", False), ("viewer", False)],
)
def test_who_may_cancel(client, ask, request, who, allowed):
    run = ask()
    client.force_login(request.getfixturevalue(who))
    url = f"/runs/{run.id}/cancel/"
    assert (
        (url in client.get("/runs/").text)
        == (url in client.get(f"/runs/{run.id}/").text)
        == allowed
    )
    assert client.get(url).status_code == 405
    assert client.post(url).status_code == (302 if allowed else 403)
    assert (fresh(run).status == "cancelled") == allowed


def test_a_viewer_cannot_submit(client, viewer):
    client.force_login(viewer)
    assert client.post("/runs/new/", {"query": "q"}).status_code == 403
    assert "/runs/new/" not in client.get("/runs/").text


def test_the_role_decides_who_enters_admin(client, admin_user):
    client.force_login(admin_user)
    assert client.get("/admin/").status_code == 200
    admin_user.role = Role.ANALYST
    admin_user.save()
    assert client.get("/admin/").status_code == 302


def test_a_post_needs_the_csrf_token(analyst):
    client = Client(enforce_csrf_checks=True)
    client.force_login(analyst)
    assert client.post("/runs/new/", {"query": "q"}).status_code == 403


def test_the_content_security_policy_is_strict(page):
    policy = page.get("/runs/")["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
