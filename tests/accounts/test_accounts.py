import pytest

from runs.accounts import first_admin
from runs.models import User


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


def test_preferences(page):
    form = {"wants_email": "on", "time_zone": "Asia/Tokyo"}
    assert "Give the address" in page.post("/accounts/", form).text
    page.post("/accounts/", form | {"email": "a@team.example"})
    saved = User.objects.values_list("email", "wants_email", "time_zone").get()
    assert saved == ("a@team.example", True, "Asia/Tokyo")
