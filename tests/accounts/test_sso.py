import subprocess
import sys
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from runs.accounts import invitations, people
from runs.models import Identity, Role, User
from tests.support.processes import command, environment, free_port
from tests.support.provider import Provider

MAYA = "maya@team.example"


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    provider = Provider(tmp_path_factory.mktemp("provider"))
    yield provider
    provider.stop()


@pytest.fixture
def sso(provider, settings, db):
    for name, value in provider.register("http://testserver").items():
        setattr(settings, name, value)
    settings.OIDC_DOMAINS = ["team.example"]

    def sso(email=MAYA, subject="s1", client=None, **claims):
        provider.add(subject, email, **claims)
        client = client or Client()
        return client.get(way_back(provider, client, sub=subject))

    return sso


def way_back(provider, client, next_page="/usage/", **answer):
    there = client.get("/accounts/sso/", {"next": next_page}).url
    assert "code_challenge=" in there
    return provider.http.post(there, data=answer).headers["location"]


def who(reply):
    user = reply.client.get("/accounts/").wsgi_request.user
    return user if user.is_authenticated else None


def invite(email=MAYA):
    return people.add(people.Person(email=email), Role.ANALYST)


def test_a_listed_domain_starts_as_a_viewer(sso):
    reply = sso("Maya@Team.example", name="Maya Chen")
    user = who(reply)
    assert (reply.url, user.role, user.email, str(user)) == ("/usage/", "viewer", MAYA, "Maya Chen")
    assert not user.has_usable_password() and who(sso()) == user


def test_an_invited_person_gets_their_account_and_their_link_ends(sso):
    invited = invite("maya@client.example")
    link = invitations.path_of(invitations.issue(invited))
    assert who(sso("maya@client.example")) == invited
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize(
    "email", ["a@other.example", "a@sub.team.example", "a@myteam.example", "a@team.example.org"]
)
def test_nobody_else_is_let_in(sso, email):
    reply = sso(email)
    assert reply.status_code == 403 and "has not been invited" in reply.text
    assert not User.objects.exists()


@pytest.mark.parametrize("verified", [False, "false", None])
@pytest.mark.parametrize("email", [MAYA, "new@team.example"])
def test_an_unverified_address_opens_nothing(sso, email, verified):
    invite()
    reply = sso(email, email_verified=verified)
    assert "did not confirm" in reply.text and not who(reply)
    assert User.objects.count() == 1 and not Identity.objects.exists()


def test_a_look_alike_address_is_not_the_invited_one(sso):
    invite("kim@team.example")
    assert not who(sso("\N{KELVIN SIGN}im@team.example"))


def test_typing_a_colleagues_address_captures_nobody(sso, page, analyst, admin_user):
    page.post("/accounts/", {"email": MAYA, "time_zone": "UTC"})
    reply = sso()
    assert "nobody has confirmed" in reply.text and not who(reply)
    admin = Client()
    admin.force_login(admin_user)
    admin.post("/people/", {"who": MAYA, "role": "viewer"})
    assert who(sso()).username == MAYA and not analyst.identities.exists()


def test_someone_with_a_password_connects_their_own_address(sso, page, analyst):
    assert "Save that under Account first" in sso(client=page).text
    page.post("/accounts/", {"email": MAYA, "time_zone": "UTC"})
    assert "Connect single sign-on" in page.get("/accounts/").text
    sso(client=page)
    assert "is connected" in page.get("/accounts/").text and who(sso()) == analyst


def test_connecting_cannot_take_an_invited_persons_sign_in(sso, page):
    invite()
    page.post("/accounts/", {"email": MAYA, "time_zone": "UTC"})
    assert "another account" in sso(client=page).text and not Identity.objects.exists()


def test_later_sign_ins_go_by_subject(sso):
    maya, tom = who(sso()), invite("tom@team.example")
    assert who(sso(tom.email)) == maya
    recycled = sso(MAYA, subject="s2")
    assert "connected to someone else" in recycled.text and not who(recycled)


def test_the_same_subject_at_another_issuer_is_someone_else(sso, analyst):
    analyst.identities.create(issuer="https://former.example", subject="s1")
    assert who(sso()).username == MAYA


@pytest.mark.parametrize("known_by", ["subject", "sso_email", "email", "username"])
def test_deactivation_wins(sso, analyst, known_by):
    user = who(sso("former@team.example")) if known_by == "subject" else analyst
    setattr(user, known_by, MAYA)
    user.is_active, before = False, User.objects.count()
    user.save()
    reply = sso()
    assert "deactivated" in reply.text and not who(reply) and User.objects.count() == before


def test_someone_who_left_without_an_address_is_not_taken_for_new(sso, admin_client):
    former = User.objects.create_user("Maya", is_active=False)
    assert "has not been invited" in sso().text
    assert 'id="could-rejoin"' in admin_client.get("/people/").text
    User.objects.filter(pk=former.pk).update(email="maya.ross@team.example")
    assert 'id="could-rejoin"' not in admin_client.get("/people/").text
    assert who(sso()).username == MAYA


def test_deactivation_ends_the_session(sso):
    reply = sso()
    User.objects.update(is_active=False)
    assert not who(reply)


def test_a_refusal_at_the_provider(sso, provider, client):
    reply = client.get(way_back(provider, client, action="deny"))
    assert reply.status_code == 403 and "You cancelled" in reply.text


def test_the_way_back_works_once_and_only_in_the_browser_that_left(sso, provider, client):
    provider.add("s1", MAYA)
    back = way_back(provider, client, "https://elsewhere.example/", sub="s1")
    assert "another browser" in Client().get(back).text
    assert client.get(back).url == "/runs/"
    assert client.get(back).status_code == 403


@pytest.mark.parametrize("fault", ["down", "not a provider", "secret", "down midway", "expired"])
def test_a_failing_provider_gives_a_clear_page(sso, provider, settings, client, analyst, fault):
    provider.add("s1", MAYA)
    address = way_back(provider, client, sub="s1") if fault != "down" else "/accounts/sso/"
    if fault == "secret":
        settings.OIDC_CLIENT_SECRET = "wrong"
    elif fault == "not a provider":
        settings.OIDC_ISSUER += "/nothing"
    elif fault != "expired":
        settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    with time_machine.travel(timezone.now() + timedelta(days=fault == "expired")):
        reply = client.get(address)
    assert reply.status_code == 502 and "sign in with a password" in reply.text and not who(reply)
    assert "single sign-on" in client.get("/accounts/login/").text
    assert who(client.post("/accounts/login/", {"username": "analyst", "password": "secret"}))


def test_a_provider_whose_clock_is_a_little_ahead(sso):
    with time_machine.travel(timezone.now() - timedelta(seconds=20)):
        assert who(sso())


def test_a_token_for_another_client_or_issuer_is_refused(sso, provider, settings, client):
    import jwt

    from runs.accounts import oidc

    provider.add("s1", MAYA)
    code = way_back(provider, client, sub="s1").partition("code=")[2].partition("&")[0]
    exchange = {
        "grant_type": "authorization_code",
        "code": code,
        "redirect_uri": "http://testserver/accounts/sso/callback/",
    }
    credentials = settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET
    token = provider.http.post("/oauth2/token", data=exchange, auth=credentials).json()["id_token"]
    (begun,) = client.session["oidc_states"].values()

    def verify(**changed):
        return oidc._Backend(oidc._discover() | changed).verify_token(token, nonce=begun["nonce"])

    assert verify()["sub"] == "s1"
    with pytest.raises(jwt.InvalidAudienceError):
        verify(OIDC_RP_CLIENT_ID="another")
    with pytest.raises(jwt.InvalidIssuerError):
        verify(ISSUER="https://another.example")


def test_an_admin_disconnects_an_identity(sso, admin_client):
    maya = who(sso())
    address = f"/admin/runs/user/{maya.pk}/change/"
    assert "identities-0-DELETE" in admin_client.get(address).text
    form = {"username": MAYA, "role": "viewer", "is_active": "on", "sso_email": MAYA}
    inline = {
        "TOTAL_FORMS": 1,
        "INITIAL_FORMS": 1,
        "0-id": Identity.objects.get().pk,
        "0-DELETE": 1,
    }
    admin_client.post(address, form | {f"identities-{key}": value for key, value in inline.items()})
    assert who(sso(subject="s2")) == maya


@pytest.mark.parametrize(
    ("changed", "error"),
    [
        ({"CLIENT_SECRET": ""}, "needs all of"),
        ({"ISSUER": "http://id.example"}, "must use https://"),
        ({"DOMAINS": "*.team.example"}, "list whole domains"),
    ],
)
def test_wrong_settings_stop_the_start(tmp_path, changed, error):
    given = {"ISSUER": "https://id.example", "CLIENT_ID": "a", "CLIENT_SECRET": "b"} | changed
    named = {f"SELTZDASH_OIDC_{name}": value for name, value in given.items()}
    assert error in command(tmp_path, "check", **named).stderr


def test_without_a_provider_nothing_is_offered_or_imported(client, db, tmp_path):
    assert "single sign-on" not in client.get("/accounts/login/").text
    code = (
        "import django, sys; django.setup(); import seltzdash.urls, runs.worker.jobs;"
        "print({'jwt', 'mozilla_django_oidc'} & set(sys.modules))"
    )
    env = environment(tmp_path, DJANGO_SETTINGS_MODULE="seltzdash.settings")
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=env, cwd=tmp_path) == b"set()\n"
    )
