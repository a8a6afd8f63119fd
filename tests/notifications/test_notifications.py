from runs.models import Delivery, Destination, Notification, User
from runs.tables import batches, refresh
from tests.support.tables import start_batch


def test_an_ended_run_is_announced_once_on_each_route(finished, tick, inbox, webhook, page):
    run = finished()
    tick(times=3)
    (mail,), (hook,) = inbox, webhook.received
    assert mail["Subject"] == hook["title"] == f"Sandbox. Completed: {run.title}"
    assert (
        run.get_absolute_url() in mail.get_content() and run.get_absolute_url() in hook["message"]
    )
    assert 'data-unread="1"' in page.get("/notifications/header/").text
    assert 'data-unread="0"' in page.get(run.get_absolute_url()).text


def test_mail_is_by_choice_and_imports_are_silent(finished, tick, inbox, seltz):
    User.objects.update(wants_email=False)
    seltz.start_elsewhere("Outside")
    finished()
    tick(31)
    assert (inbox, Notification.objects.count()) == ([], 1)


def test_a_batch_sends_one_message(analyst, tick, webhook):
    batch = start_batch(analyst, "A\n1\n2\n3\n4\n5", trial=True)
    tick(6, times=5)
    batch.table.refresh_from_db()
    batches.start(analyst, refresh.plan(batch.table, rest_of=batch))
    tick(6, times=5)
    (hook,) = webhook.received
    assert "2 done" in hook["message"]


def test_a_failed_delivery_is_recorded_and_retried(finished, tick, webhook, caplog):
    webhook.status = 500
    finished()
    tick(20, times=2)
    delivery = Delivery.objects.get()
    assert delivery.tries > 1 and delivery.error and not delivery.sent_at
    assert "secret" not in caplog.text + delivery.error
    webhook.status = 200
    tick(20, times=5)
    assert len(webhook.received) == 1 and Delivery.objects.get().sent_at


def test_a_question_cannot_become_markup_a_mention_or_a_header(finished, inbox, webhook):
    finished("Hi\r\nBcc: x@evil.example <!channel> @everyone *b* _i_ [a](b) &lt; R&D snake_case")
    (mail,), (hook,) = inbox, webhook.received
    assert mail["Bcc"] is None and mail.get_content_type() == "text/plain"
    assert not set(hook["title"]) & set("<>@*[]\n") and "&lt;" not in hook["title"]
    assert hook["title"].endswith("R&D snake_case") and "_i_" not in hook["title"]


def test_only_an_admin_enters_an_address_and_it_is_checked(page, admin_client):
    add = "/admin/runs/destination/add/"
    page.post(add, {"name": "Mine", "url": "json://127.0.0.1:1/"})
    assert "does not know" in admin_client.post(add, {"name": "Bad", "url": "nonsense"}).text
    admin_client.post(add, {"name": "Good", "url": "json://127.0.0.1:1/"})
    assert [destination.name for destination in Destination.objects.all()] == ["Good"]


def test_django_admin_says_why_a_message_was_not_sent(finished, tick, webhook, admin_client):
    def shows(page, text):
        return text in admin_client.get(f"/admin/runs/{page}").text

    webhook.status = 500
    finished()
    tick()
    for page in ("destination/", "delivery/", "delivery/?sent_at__isempty=1"):
        assert shows(page, "Not sent. The receiver answered 500 Internal Server Error. Next try:")
    assert shows("delivery/", 'isempty=1">Not sent<')
    webhook.status = 200
    tick(3600)
    assert shows("destination/", ">Sent ") and shows("delivery/", ">Sent ")
