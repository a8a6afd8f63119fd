import io
import logging
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.core.validators import validate_email
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from runs.accounts import invitations
from runs.accounts.people import Person
from runs.core.refusal import Refused
from runs.models import Invitation, Project, ResetRequest, User
from tests.conftest import together
from tests.support.forms import hidden
from tests.support.processes import free_port
from tests.support.queries import sql_sent

NEW = {"new_password1": "a longer pass phrase", "new_password2": "a longer pass phrase"}
FORGOT = "/accounts/password/forgot/"


def link_in(text):
    return re.search(r"/invitation/\w+/", text)[0]


@pytest.fixture
def invite(admin_client):
    return lambda who="maya", **more: admin_client.post(
        "/people/", {"who": who, "role": "analyst"} | more
    )


@pytest.fixture
def new_link(admin_client):
    return lambda user: link_in(admin_client.post(f"/people/{user.pk}/link/").text)


def state(admin_client, username):
    pattern = rf'data-person="{username}".*?class="badge[^>]*>([^<]+)'
    return re.search(pattern, admin_client.get("/people/").text, re.S)[1]


def sign_in(client, password="secret"):
    return client.post("/accounts/login/", {"username": "analyst", "password": password})


def database_text():
    return repr([list(model.objects.values()) for model in apps.get_models()])


def test_an_invitation_gives_a_role_and_projects_and_signs_in(invite, admin_client, admin_user):
    project = Project.objects.create(name="Quillfeather", owner=admin_user, is_private=True)
    link = link_in(invite("Maya Chen", role="viewer", projects=project.pk).text)
    assert state(admin_client, "maya.chen") == "Invited"
    theirs = Client()
    assert theirs.post(link, NEW).url == "/runs/"
    maya = theirs.get("/runs/").wsgi_request.user
    assert (str(maya), maya.role, maya.projects.get()) == ("Maya Chen", "viewer", project)
    assert state(admin_client, "maya.chen") == "Active"
    assert Client().post(link, NEW).status_code == 404


def test_opening_or_a_weak_password_does_not_use_it_up(invite, client):
    link = link_in(invite().text)
    for reply in (Client().head(link), Client().get(link)):
        assert (reply.status_code, reply["Referrer-Policy"]) == (200, "strict-origin")
        assert "no-store" in reply["Cache-Control"]
    assert "too common" in client.post(link, dict.fromkeys(NEW, "password")).text
    assert client.post(link, NEW).status_code == 302


def test_of_several_at_once_only_one_gets_in(transactional_db, analyst):
    link = invitations.path_of(invitations.issue(analyst))
    assert sorted(together(lambda: Client().post(link, NEW).status_code, 3)) == [302, 404, 404]


def test_it_expires(invite, admin_client, client, clock):
    link = link_in(invite().text)
    clock.shift(timedelta(days=6, hours=23))
    assert client.get(link).status_code == 200
    clock.shift(timedelta(hours=2))
    assert "no longer works" in client.post(link, NEW).text
    assert state(admin_client, "maya") == "Invitation expired"


def test_a_link_resets_a_password_lifts_a_lockout_and_ends_sessions(
    page, analyst, new_link, admin_client
):
    theirs = Client()
    for _ in range(5):
        reply = sign_in(theirs, "wrong")
    assert "ask an admin for a new link" in reply.text
    assert state(admin_client, "analyst") == "Locked out"
    link = new_link(analyst)
    assert page.get("/runs/").status_code == 200
    theirs.post(link, NEW, REMOTE_ADDR="192.0.2.1")  # Not where they were locked out.
    assert (theirs.get("/runs/").status_code, page.get("/runs/").status_code) == (200, 302)
    assert sign_in(Client(), NEW["new_password1"]).status_code == 302


@pytest.mark.parametrize("change", ["newer link", "password", "email", "deactivated", "and back"])
def test_what_cancels_a_link(analyst, new_link, client, change):
    link = new_link(analyst)
    if change == "newer link":
        assert client.get(new_link(analyst)).status_code == 200
    elif change == "and back":
        for analyst.is_active in (False, True):
            analyst.save()
    else:
        User.objects.filter(pk=analyst.pk).update(
            **({"is_active": False} if change == "deactivated" else {change: "new@team.example"})
        )
    assert client.post(link, NEW).status_code == 404


@pytest.mark.parametrize("change", [{"is_active": False}, {"role": "analyst"}])
def test_a_link_ends_when_its_maker_is_no_longer_an_admin(analyst, new_link, admin_user, change):
    link = new_link(analyst)
    User.objects.filter(pk=admin_user.pk).update(**change)
    assert Client().post(link, NEW).status_code == 404


def test_a_deactivated_person_gets_no_link(admin_client, analyst, invite):
    User.objects.filter(pk=analyst.pk).update(is_active=False)
    assert admin_client.post(f"/people/{analyst.pk}/link/").status_code == 409
    assert "Reactivate them" in invite("Analyst").text and not Invitation.objects.exists()
    assert state(admin_client, "analyst") == "Deactivated"


def test_only_admins_invite(page, admin_user):
    assert "/people/" not in page.get("/runs/").text
    assert page.get("/people/").status_code == 403
    assert page.post("/people/", {"who": "x", "role": "admin"}).status_code == 403
    assert page.post(f"/people/{admin_user.pk}/link/").status_code == 403


def test_a_double_click_shows_the_link_that_works(admin_client, invite, analyst):
    form = hidden(admin_client.get("/people/"))
    for press in (
        lambda: invite(**form),
        lambda: admin_client.post(f"/people/{analyst.pk}/link/", form),
    ):
        link = link_in(press().text)
        assert link_in(press().text) == link and Client().post(link, NEW).status_code == 302
        assert press().url == "/people/"


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ("ADMIN", "already has an account"),
        ("a@team.example, b@team.example", "one person at a time"),
        ("!?", "Give a name"),
        ("x" * 200, "up to 140"),
    ],
)
def test_bad_input_is_kept_with_a_clear_error(invite, typed, error):
    reply = invite(typed)
    assert error in reply.text and f'value="{typed}"' in reply.text and User.objects.count() == 1


def test_addresses_that_differ_never_share_an_account(invite):
    for address in ("o'neil@team.example", "oneil@team.example", "o'neil@other.example"):
        assert "is invited" in invite(address).text
    assert "already has" in invite("O'Neil@team.example").text


@given(st.text() | st.emails() | st.builds("{} <{}>".format, st.text(max_size=9), st.emails()))
def test_whatever_is_accepted_makes_a_valid_account(typed):
    try:
        person = Person.parse(typed)
    except Refused:
        return
    User._meta.get_field("username").run_validators(person.username)
    assert "@" not in person.username or person.username == person.email
    if person.email:
        validate_email(person.email)


def test_the_list_takes_no_more_queries_for_more_people(admin_client, invite):
    counts = []
    for name in "abc":
        invite(name)
        with sql_sent() as queries:
            admin_client.get("/people/")
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_the_worker_mails_it_and_it_is_never_stored(invite, inbox, tick, admin_client):
    link = link_in(invite("Maya Chen <Maya@Team.example>").text)
    assert not inbox and link.split("/")[2] not in database_text()
    tick(times=2)
    (mail,) = inbox
    assert (mail["To"], link_in(mail.get_content())) == ("maya@team.example", link)
    assert Invitation.objects.get().mail_seed == ""
    assert "It was e-mailed" in admin_client.get("/people/").text


def test_failed_mail_shows_and_is_tried_again(invite, inbox, tick, settings, admin_client):
    port, settings.EMAIL_PORT = settings.EMAIL_PORT, free_port()
    invite("maya@team.example")
    tick()
    assert "The e-mail failed, and will be tried again" in admin_client.get("/people/").text
    settings.EMAIL_PORT = port
    tick(60)
    assert len(inbox) == 1 and "mail failed" not in admin_client.get("/people/").text


def test_a_cancelled_link_is_not_mailed(analyst, new_link, inbox, tick):
    new_link(analyst)
    User.objects.filter(pk=analyst.pk).update(email="another@team.example")
    tick()
    assert not inbox and Invitation.objects.get().mail_seed == ""


@pytest.mark.parametrize("kind", ["invitation", "setup"])
def test_the_log_hides_a_link(kind):
    (console,) = [handler for handler in logging.root.handlers if handler.name == "console"]
    record = logging.makeLogRecord({"msg": "Error: %s", "args": (reverse(kind, args=["5ec7e7"]),)})
    assert console.format(record).endswith(f"Error: /{kind}/…/")


def test_without_mail_sign_in_says_to_ask_an_admin(client, analyst):
    text = client.get("/accounts/login/").text
    assert "Forgot your" not in text and "Ask an admin" in text
    assert "Ask an admin" in client.post(FORGOT, {"email": "analyst"}).text
    assert not ResetRequest.objects.exists()


@pytest.mark.parametrize("typed", ["analyst", "Analyst@team.example"])
def test_a_forgotten_password(client, inbox, tick, settings, typed):
    settings.SITE_URL = "https://research.example"
    assert FORGOT in client.get("/accounts/login/").text
    client.post(FORGOT, {"email": typed}, HTTP_HOST="localhost:666")
    tick(times=2)
    text = inbox[0].get_content()
    assert f"\n{settings.SITE_URL}{link_in(text)}" in text and "localhost" not in text
    assert sign_in(Client()).status_code == 302 and client.get(link_in(text)).status_code == 200
    tick(3600)
    assert client.get(link_in(text)).status_code == 404 and not ResetRequest.objects.exists()


@pytest.mark.parametrize("used", [0, 1])
def test_a_request_leaves_an_admins_link_alone(client, analyst, new_link, inbox, tick, used):
    new_link(analyst)
    client.post(FORGOT, {"email": "analyst"})
    tick(times=3)
    links = [link_in(mail.get_content()) for mail in inbox]
    assert [client.get(link).status_code for link in links] == [200, 200]
    assert client.post(links[used], NEW).status_code == 302
    assert [client.get(link).status_code for link in links] == [404, 404]


def test_a_request_does_not_renew_an_expired_invitation(client, invite, inbox, tick):
    invite("maya@team.example")
    tick(8 * 24 * 3600)
    client.post(FORGOT, {"email": "maya@team.example"})
    tick(times=2)
    assert not inbox


def test_it_reveals_nothing_and_mails_only_those_who_may(inbox, tick, colleague, viewer):
    User.objects.create_user("gone", "gone@team.example", "secret", is_active=False)
    User.objects.filter(pk=viewer.pk).update(email="viewer@team.example", password="!unusable")
    viewer.identities.create(issuer="https://id.example", subject="1")
    answers = set()
    for typed in ("analyst", "nobody", "gone", "colleague", "viewer"):
        with sql_sent() as queries:
            reply = Client().post(FORGOT, {"email": typed}, follow=True)
        answers.add((reply.status_code, reply.text))
        assert "runs_user" not in " ".join(queries)
    tick(times=2)
    assert len(answers) == 1 and [mail["To"] for mail in inbox] == ["analyst@team.example"]


@pytest.mark.parametrize("address", ["192.0.2.1", "2001:db8::{}"])
def test_it_is_limited_for_each_client_and_each_account(client, inbox, tick, address):
    def ask(address):
        status = client.post(FORGOT, {"email": "analyst"}, REMOTE_ADDR=address).status_code
        tick()
        return status

    assert [ask(address.format(number)) for number in range(6)] == [302] * 5 + [429]
    assert ask("192.0.2.2") == 302 and len(inbox) == 1
    tick(15 * 60)
    assert ask(address.format(1)) == 302 and len(inbox) == 2


def run_invite(*arguments):
    call_command("invite", *arguments, stdout=(out := io.StringIO()), stderr=io.StringIO())
    assert re.fullmatch(r"http\S+\n", out.getvalue())
    return link_in(out.getvalue())


def test_the_command_invites_and_resets(client, db):
    first, second = run_invite("maya", "--role", "admin"), run_invite("maya")
    assert [client.post(link, NEW).status_code for link in (first, second)] == [404, 302]
    assert client.get("/admin/").status_code == 200
    with pytest.raises(CommandError, match="already has the role admin"):
        run_invite("maya", "--role", "viewer")


def test_add_user_in_django_admin_leads_to_an_invitation(admin_client, client):
    assert 'href="/people/"' in admin_client.get("/admin/runs/user/add/").text
    form = {"username": "maya", "role": "viewer", "email": "maya@team.example"}
    client.post(link_in(admin_client.post("/admin/runs/user/add/", form).text), NEW)
    maya = client.get("/runs/").wsgi_request.user
    assert (maya.role, maya.sso_email) == ("viewer", "maya@team.example")


def test_an_admin_vouches_only_for_an_address_that_they_type(admin_client, analyst):
    address = f"/admin/runs/user/{analyst.pk}/change/"
    text = admin_client.get(address).text
    assert "last_project" not in text and 'name="initial-email"' in text
    form = {"username": "analyst", "role": "analyst", "initial-email": "shown@team.example"}
    for typed, vouched_for in (("shown@team.example", ""), ("new@team.example",) * 2):
        assert admin_client.post(address, form | {"email": typed}).status_code == 302
        assert User.objects.get(pk=analyst.pk).sso_email == vouched_for
