import re

import pytest
from django.test import Client

from runs.models import Delivery, Notification, Project, ReviewRequest, Role, User
from tests.support.forms import hidden
from tests.support.tables import start_batch


@pytest.fixture
def theirs(colleague):
    client = Client()
    client.force_login(colleague)
    return client


@pytest.fixture(params=["run", "table"])
def work(request, finished, analyst, tick):
    is_run = request.param == "run"
    work = finished() if is_run else start_batch(analyst, "A\nLumenmoss").table
    tick(6, times=5)
    Notification.objects.all().delete()
    return work


def send(page, work, reviewer, note=""):
    """With a double click."""
    url = f"{work.get_absolute_url()}review-request/"
    form = hidden(page.get(url)) | {"reviewer": reviewer.pk, "note": note}
    first, _ = (page.post(url, form) for _ in range(2))
    return first


def address(action):
    return f"/review-requests/{ReviewRequest.objects.last().pk}/{action}/"


def told(user):
    return [
        (each.title.partition(" “")[0], each.detail) for each in user.notifications.order_by("id")
    ]


def make_private(work, *members):
    project = Project.objects.create(name="Acme", owner=members[0], is_private=True)
    project.members.set(members)
    type(work).objects.update(project=project)
    return project


def watch(client, work):
    """What an open page gets when it next asks for itself."""
    url = work.get_absolute_url()
    stamp = re.search(r'id="refresher".*data-seen="([^"]*)"', client.get(url).text)[1]
    return lambda: client.get(url, headers={"HX-Request": "true", "X-Seen": stamp}).text


def test_asking_and_finishing_tell_each_once_and_reach_open_pages(
    work, page, theirs, analyst, colleague, admin_client
):
    url = work.get_absolute_url()
    assert f"{url}review-request/" in page.get(url).text
    their_page = watch(theirs, work)
    assert their_page() == ""
    assert send(page, work, colleague, "<b>Revenue</b>").url == url
    assert told(colleague) == [("analyst asks you to review", "<b>Revenue</b>")]
    assert getattr(colleague.notifications.get(), work._meta.model_name) == work
    assert "analyst asks you to review this" in their_page() and "&lt;b&gt;Revenue" in their_page()
    assert colleague.notifications.get().is_read
    mine = page.get(url).text
    assert "was sent to colleague" in mine and "Waiting for colleague" in mine
    assert "review-request-" not in admin_client.get(url).text

    my_page = watch(page, work)
    for token in ("a", "a", "b"):
        assert theirs.post(address("done"), {"reply": "All fine", "token": token}).url == url
    assert told(analyst) == [("colleague has reviewed", "All fine")]
    assert "colleague has reviewed this" in my_page() and "All fine" in my_page()
    late = theirs.post(address("done"), {"reply": "One more thing"}).text
    assert "already marked" in late and "One more thing" in late
    assert page.post(address("withdraw")).status_code == 409
    assert send(page, work, colleague).url == url


def test_withdrawing_and_stale_forms(work, page, theirs, analyst, colleague):
    send(page, work, colleague)
    again = send(page, work, colleague, "Typed twice").text
    assert "still open" in again and "Typed twice" in again
    assert theirs.post(address("withdraw")).status_code == 403
    assert page.post(address("done")).status_code == 403
    their_page = watch(theirs, work)
    assert [page.post(address("withdraw")).status_code for _ in range(2)] == [302, 302]
    assert [title for title, _ in told(colleague)[1:]] == ["analyst no longer needs your review of"]
    assert their_page() and "asks you" not in their_page()
    late = theirs.post(address("done"), {"reply": "My findings"}).text
    assert "has withdrawn" in late and "My findings" in late and told(analyst) == []


def test_only_those_who_may_review_and_see_it(
    work, page, theirs, analyst, colleague, viewer, admin_user
):
    gone, outsider = (User.objects.create_user(n, is_active=n != "gone") for n in ("gone", "out"))
    project = make_private(work, analyst, colleague, viewer, gone)
    url = f"{work.get_absolute_url()}review-request/"
    assert re.findall(r'<option value="\d+">(\w+)', page.get(url).text) == ["admin", "colleague"]
    for person in (analyst, viewer, gone, outsider):
        refused = send(page, work, person, "Kept").text
        assert "cannot review this" in refused and "Kept" in refused
    assert not ReviewRequest.objects.exists()

    send(page, work, colleague)
    project.members.remove(colleague)
    assert theirs.get(url).status_code == theirs.post(address("done")).status_code == 404
    assert "asks you to review" not in theirs.get("/notifications/").text
    assert "colleague can no longer review it" in page.get(work.get_absolute_url()).text
    assert page.post(address("withdraw")).status_code == 302 and len(told(colleague)) == 1
    User.objects.filter(pk=analyst.pk).update(role=Role.VIEWER)
    assert page.get(url).status_code == 403 and url not in page.get(work.get_absolute_url()).text


def test_it_is_mailed_and_reaches_no_destination(work, theirs, analyst, inbox, webhook, tick):
    send(theirs, work, analyst, "By Friday")
    tick()
    (mail,) = inbox
    assert "colleague asks you to review" in mail["Subject"] and "By Friday" in mail.get_content()
    assert not Delivery.objects.exclude(destination=None).exists() and not webhook.received
