"""What each kind of address is sent, and what happens when it fails."""

import shutil
import ssl
import subprocess

import pytest

from runs.models import Delivery, Destination, User
from runs.notifications import inbox as notifications
from runs.notifications import jobs
from runs.notifications.post import Post
from tests.support.processes import free_port
from tests.support.receivers import DISCORD, SLACK, TEAMS
from tests.support.services import require

LINK = "https://seltz-dash.example/runs/7/"
QUERY = "?Code=a%2Fb+c%3D%3D&sig=secret&tag=1&tag=2&flag"
BOTH_WAYS = pytest.mark.parametrize("scheme", ["http", "json"])


@pytest.fixture
def send(analyst, webhook, settings, clock):
    settings.SITE_URL = "https://seltz-dash.example"

    def send(address, title="Changed: Acme", detail="CEO: Ann → Bo\nStaff: 10 → 12"):
        Destination.objects.update(url=address)
        notifications.post(analyst, notifications.Message(title, detail, "/runs/7/"))
        while jobs.send_next():
            pass
        return Delivery.objects.latest("id")

    return send


def blocks(message):
    return [block.get("text") for block in message["attachments"][0]["content"]["body"]]


@BOTH_WAYS
def test_a_json_webhook_keeps_its_query(send, webhook, scheme):
    assert send(f"{scheme}://me:pw@{webhook.host}/hook{QUERY}").sent_at
    (call,) = webhook.calls
    assert (call.path, call.headers["authorization"]) == (f"/hook{QUERY}", "Basic bWU6cHc=")
    assert webhook.received == [
        {
            "version": "1.0",
            "title": "Changed: Acme",
            "message": f"CEO: Ann → Bo\nStaff: 10 → 12\nAsked by analyst: {LINK}",
            "attachments": [],
            "type": "info",
        }
    ]


def test_apprises_own_options_still_work(send, webhook):
    send(f"json://{webhook.host}/hook?code=x&-a=1&+X-Key=k&:team=7&verify=no&method=POST")
    (call,), (message,) = webhook.calls, webhook.received
    assert (call.path, call.headers["x-key"], message["team"]) == ("/hook?code=x&a=1", "k", "7")


@pytest.mark.parametrize(("path", "key"), [(SLACK, "text"), (DISCORD, "content")])
def test_slack_and_discord_get_their_formats(send, webhook, path, key):
    assert send(f"http://{webhook.host}{path}?thread_id=5", "Hi <!channel> @everyone *b*").sent_at
    title, *lines = webhook.received[0][key].splitlines()
    assert title.strip("*") == "Hi ‹!channel› ＠everyone ∗b∗"
    assert lines == ["CEO: Ann → Bo", "Staff: 10 → 12", f"Asked by analyst: {LINK}"]
    assert webhook.calls[0].path == f"{path}?thread_id=5"


def test_teams_gets_separate_lines_and_a_link(send, webhook):
    assert send(f"http://{webhook.host}{TEAMS}{QUERY}").sent_at
    assert blocks(webhook.received[0]) == [
        *("Changed: Acme", "CEO: Ann → Bo", "Staff: 10 → 12"),
        f"Asked by analyst: [{LINK}]({LINK})",
    ]


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_so_does_teams_by_its_apprise_address(send, webhook, tmp_path):
    openssl, pem = require(shutil.which("openssl"), "OpenSSL"), tmp_path / "key.pem"
    make = ["req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    subprocess.run([openssl, *make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    webhook.socket = context.wrap_socket(webhook.socket, server_side=True)

    assert send(f"workflows://{webhook.host}/5ec7e7/secret?verify=no").sent_at
    assert blocks(webhook.received[0])[-1] == (
        f"CEO: Ann → Bo\n\nStaff: 10 → 12\n\nAsked by analyst: [{LINK}]({LINK})"
    )
    for scheme in ("https", "jsons"):
        assert "certificate is not trusted" in send(f"{scheme}://{webhook.host}/secret").error


@pytest.mark.parametrize("text", ["word ", "@", "😀", '"'])
@pytest.mark.parametrize(
    "address", [f"http://{{}}{path}?sig=1" for path in (SLACK, DISCORD, TEAMS)] + ["json://{}/"]
)
def test_a_long_message_is_cut_and_keeps_its_link(send, webhook, address, text):
    assert send(address.format(webhook.host), text * 300, f"{text * 5000}\n" * 8).sent_at
    (message,) = webhook.received
    assert "…" in str(message) and LINK in str(message) and "Asked by" in str(message)


@BOTH_WAYS
def test_a_slow_receiver_gets_one_copy(send, webhook, tick, settings, scheme):
    # A receiver that takes six seconds, with time going twenty times as fast.
    settings.DELIVERY_TIMEOUT_SECONDS, webhook.delay = settings.DELIVERY_TIMEOUT_SECONDS / 20, 0.3
    assert send(f"{scheme}://{webhook.host}/secret").sent_at
    settings.DELIVERY_TIMEOUT_SECONDS = 0.1
    late = send(f"{scheme}://{webhook.host}/secret")
    tick(600, times=2)
    assert "timed out" in late.error and len(webhook.received) == 2


@BOTH_WAYS
def test_a_failure_names_its_cause_and_never_the_address(send, webhook, caplog, scheme):
    webhook.status = 404
    missing = send(f"{scheme}://{webhook.host}/secret?code=secret", "Read timed out")
    refused = send(f"{scheme}://127.0.0.1:{free_port()}/secret?code=secret", "error=500")
    assert missing.error == "The receiver answered 404 Not Found." and missing.due_at
    assert refused.error == "The connection was refused." and refused.due_at
    assert missing.error in caplog.text and refused.error in caplog.text
    assert "secret" not in caplog.text


def test_a_service_with_little_room_still_gets_the_link():
    post = Post("Title " * 50, "Detail " * 50, "Asked by analyst:", LINK).fitted(160)
    assert len(f"{post.title}\r\n{post.body}") <= 160 and post.body.endswith(LINK)


def test_a_redirect_is_named_and_not_repeated(send, webhook):
    webhook.status = 302
    delivery = send(f"http://{webhook.host}/secret")
    assert "302 Found" in delivery.error and delivery.due_at is None


def test_an_inactive_destination_gets_nothing_more(send, webhook, tick, admin_client):
    webhook.status = 500
    delivery = send(f"json://{webhook.host}/secret")
    Destination.objects.update(is_active=False)
    tick(600)
    for page, action, pk in (
        ("delivery", "retry", delivery.pk),
        ("destination", "send_test", delivery.destination_id),
    ):
        asked = {"action": action, "_selected_action": pk}
        reply = admin_client.post(f"/admin/runs/{page}/", asked, follow=True)
        assert "to inactive" in reply.text or "to an inactive" in reply.text
    tick(600)
    delivery = Delivery.objects.get()
    assert len(webhook.calls) == 1 and "inactive" in delivery.error and delivery.due_at is None


@pytest.mark.parametrize("change", ["is_active", "wants_email"])
def test_nor_does_someone_who_no_longer_gets_mail(analyst, inbox, tick, change):
    notifications.post(analyst, notifications.Message("Hi", "", "/"))
    User.objects.update(**{change: False})
    tick()
    assert inbox == [] and Delivery.objects.get().due_at is None


@pytest.mark.parametrize(
    ("address", "is_taken"),
    [
        ("https://127.0.0.1:1/hook?code=x", True),
        ("HTTP://127.0.0.1:1", True),
        ("https://", False),
        ("https://127.0.0.1:99999/", False),
        ("https://127.0.0.1:1/a https://127.0.0.1:1/b", False),
        ("127.0.0.1/hook", False),
    ],
)
def test_a_pasted_address_is_stored_as_it_is(admin_client, address, is_taken):
    admin_client.post("/admin/runs/destination/add/", {"name": "Team", "url": address})
    assert [stored.url for stored in Destination.objects.all()] == [address] * is_taken
