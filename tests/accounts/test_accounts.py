import re

import pytest
from axes.models import AccessAttempt
from django.test import Client

from runs.accounts import first_admin, tokens
from runs.models import Token, User
from tests.support.forms import hidden


@pytest.mark.parametrize("proxies", [0, 1])
def test_throttling_sees_the_real_client(client, analyst, settings, proxies):
    settings.PROXY_COUNT = proxies

    def sign_in(password, forwarded):
        data = {"username": "analyst", "password": password}
        return client.post("/accounts/login/", data, HTTP_X_FORWARDED_FOR=forwarded).status_code

    for number in range(5):
        sign_in("wrong", f"192.0.2.{number}, 203.0.113.7")
    assert sign_in("secret", "192.0.2.99, 203.0.113.7") == 429
    assert sign_in("secret", "203.0.113.8") == (302 if proxies else 429)


def test_password_change(page, analyst):
    new = "a longer pass phrase"
    page.post(
        "/accounts/password/",
        {"old_password": "secret", "new_password1": new, "new_password2": new},
    )
    assert User.objects.get().check_password(new)


def test_the_setup_link_works_once(client, db):
    link = f"/setup/{first_admin.setup_token()}/"
    data = {"username": "first", "password1": "a long phrase", "password2": "a long phrase"}
    assert client.post("/setup/guess/", data).status_code == 404
    assert client.post(link, data).url == "/runs/"
    assert client.post(link, data | {"username": "second"}).status_code == 404
    assert User.objects.get().is_superuser


def test_the_setup_link_waits_for_an_admin_and_stays_out_of_referers(client, viewer):
    link = f"/setup/{first_admin.setup_token()}/"
    assert "no admin yet" in client.get("/accounts/login/").text
    reply = client.get(link)
    assert (reply.status_code, reply["Referrer-Policy"]) == (200, "strict-origin")
    User.objects.create_superuser("first")
    assert client.get(link).status_code == 404
    assert "no admin yet" not in client.get("/accounts/login/").text


def test_django_admin_has_no_sign_in_of_its_own(page):
    form = Client().get("/admin/runs/run/", follow=True).redirect_chain[-1][0]
    assert form == "/accounts/login/?next=/admin/runs/run/"
    assert "Only an admin" in page.get("/admin/", follow=True).text


def test_preferences(page):
    form = {"wants_email": "on", "time_zone": "Asia/Tokyo"}
    assert "Give the address" in page.post("/accounts/", form).text
    page.post("/accounts/", form | {"email": "a@team.example"})
    saved = User.objects.values_list("email", "wants_email", "time_zone").get()
    assert saved == ("a@team.example", True, "Asia/Tokyo")


def test_a_reload_makes_no_second_token_and_does_not_revive_the_first(page):
    form = hidden(page.get("/accounts/")) | {"name": "Mine"}
    first, second = (
        re.search(r"szd_\w+", page.post("/accounts/tokens/", form).text)[0] for _ in "12"
    )
    assert first == second and tokens.authenticate(first) == Token.objects.get().user
    page.post(f"/accounts/tokens/{Token.objects.get().id}/revoke/")
    assert "szd_" not in page.post("/accounts/tokens/", form).text and not Token.objects.exists()


def test_reactivating_revives_no_session_or_token(page, analyst, admin_client):
    secret, url = tokens.create(analyst, "Old"), f"/admin/runs/user/{analyst.pk}/change/"
    form = {"username": "analyst", "role": "analyst"}
    admin_client.post(url, form)
    admin_client.post(url, form | {"is_active": "on"})
    assert User.objects.get(pk=analyst.pk).is_active and tokens.authenticate(secret) is None
    assert (page.get("/runs/").status_code, admin_client.get("/runs/").status_code) == (302, 200)


def test_a_second_sign_in_tab_goes_on_to_its_page(analyst):
    browser, url = Client(enforce_csrf_checks=True), "/accounts/login/?next=/usage/"
    browser.get(url)
    form = {"username": "analyst", "password": "secret"}
    form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"].value
    browser.post("/accounts/login/", form)
    assert browser.post(url, form, follow=True).request["PATH_INFO"] == "/usage/"


@pytest.mark.parametrize("has_lost_every_cookie", [True, False])
def test_a_form_sent_after_signing_out_leads_back_to_its_page(db, has_lost_every_cookie):
    browser = Client(enforce_csrf_checks=has_lost_every_cookie)
    reply = browser.post("/runs/1/cancel/", headers={"referer": "http://testserver/runs/1/"})
    assert reply.url == "/accounts/login/?next=%2Fruns%2F1%2F"


def act(admin_client, page, action, record):
    asked = {"action": action, "_selected_action": record.pk}
    return admin_client.post(f"/admin/{page}/", asked, follow=True).text


def test_an_admin_lifts_a_lockout(admin_client, analyst):
    def sign_in(password):
        return Client().post("/accounts/login/", {"username": "analyst", "password": password})

    assert [sign_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert 'is_locked_out">Yes' in admin_client.get("/admin/axes/accessattempt/").text
    act(admin_client, "axes/accessattempt", "lift", AccessAttempt.objects.get())
    assert sign_in("secret").status_code == 302


def test_an_admin_revokes_a_token(admin_client, analyst):
    secret = tokens.create(analyst, "Theirs")
    assert "Revoked 1." in act(admin_client, "runs/token", "revoke", Token.objects.get())
    assert tokens.authenticate(secret) is None
