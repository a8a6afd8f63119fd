from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from runs.models import Notification, Run, Schedule, Team, User
from runs.schedules import jobs
from runs.schedules.recurrence import Rule
from tests.conftest import together
from tests.support.forms import hidden

SCHEMA = {"properties": {"name": {}, "ceo": {}}}
DAY = 86400


@pytest.fixture
def repeat(page, finished):
    def repeat(*args, **form):
        run = finished(*args)
        Notification.objects.all().delete()
        rule = {"every": "daily", "weekday": 0, "day": 1, "at": "09:00", "only_changes": "on"}
        for _ in range(2):  # A double click.
            page.post(f"/runs/{run.id}/repeat/", rule | {"time_zone": "Europe/Berlin"} | form)
        return Schedule.objects.get()

    return repeat


@pytest.fixture
def next_day(tick):
    def next_day():
        tick(DAY)
        tick(6, times=4)

    return next_day


def appoint(seltz, ceo):
    seltz.sandbox.world.change("Quillfeather Robotics", ceo=ceo)


def test_one_changed_field_sends_one_message_that_names_it(
    repeat, next_day, seltz, inbox, webhook, page
):
    schedule = repeat("Quillfeather", SCHEMA)
    inbox.clear(), webhook.received.clear()
    next_day()
    assert (schedule.runs.count(), inbox, webhook.received) == (1, [], [])
    appoint(seltz, "Wren Newcomer")
    next_day(), next_day()
    (mail,), (hook,) = inbox, webhook.received
    for message in (mail.get_content(), hook["message"]):
        assert "CEO: Odile Fenwhistle → Wren Newcomer" in message
    comparison = page.get(Notification.objects.get().path).text
    assert comparison.count('data-change="changed"') == 1 and comparison.count(":~:text=") == 2
    history = page.get(schedule.get_absolute_url()).text
    assert "1 change" in history and history.count("No field changed") == 2


@pytest.mark.parametrize(("returns_as", "told"), [("Odile Fenwhistle", 0), ("Wren Newcomer", 1)])
def test_not_found_is_no_change_and_hides_none(repeat, next_day, seltz, page, returns_as, told):
    schedule = repeat("Quillfeather", SCHEMA)
    appoint(seltz, None)
    next_day(), next_day()
    first = schedule.runs.earliest("id")
    assert "Not found this time" in page.get(f"{first.get_absolute_url()}compare/").text
    appoint(seltz, returns_as)
    next_day()
    assert [n.detail for n in Notification.objects.all()] == [
        "CEO: Odile Fenwhistle → Wren Newcomer"
    ] * told


def test_without_a_schema_every_run_is_announced(repeat, next_day):
    repeat("Quillfeather")
    next_day(), next_day()
    assert Notification.objects.count() == 2


def test_the_monthly_cost_is_shown_first(finished, page):
    assert "$15.21 a month" in page.get(f"/runs/{finished().id}/repeat/").text


def test_missed_slots_do_not_pile_up(repeat, tick, clock):
    schedule = repeat()
    clock.move_to(datetime(2027, 3, 20, 7, 50, tzinfo=UTC))
    tick(60, times=30)
    assert schedule.runs.count() == 1


def test_nothing_queues_behind_a_run_that_still_waits(repeat, next_day, seltz):
    schedule = repeat()
    seltz.key = "another"
    next_day(), next_day(), next_day()
    assert schedule.runs.count() == 1


def test_a_new_time_zone_does_not_fire_the_same_day_again(repeat, tick, clock, page):
    schedule = repeat()
    clock.move_to(schedule.next_at)
    tick(6, times=4)
    page.post("/accounts/", {"time_zone": "America/New_York"})
    assert Schedule.objects.get().next_at == datetime(2027, 3, 12, 14, tzinfo=UTC)
    tick(7 * 3600)
    assert schedule.runs.count() == 1


@pytest.mark.django_db(transaction=True)
def test_two_beats_fire_a_slot_once(repeat, clock):
    schedule = repeat()
    clock.shift(DAY)
    together(jobs.fire_next)
    assert schedule.runs.count() == 1


@pytest.mark.parametrize(
    ("cause", "runs"), [("without a result", 3), ("spending limit", 0), ("deactivated", 0)]
)
def test_it_pauses_and_says_why(repeat, next_day, admin_client, cause, runs):
    schedule = repeat("[sandbox: failed timeout]")
    Team.change(person_limit=0 if cause == "spending limit" else 250)
    User.objects.filter(pk=schedule.owner_id).update(is_active=cause != "deactivated")
    for _ in range(5):
        next_day()
    assert schedule.runs.count() == runs
    assert cause in admin_client.get(schedule.get_absolute_url()).text
    assert cause in Notification.objects.get(title__startswith="Paused").detail


RULE = {"every": "weekly", "weekday": 4, "day": 1, "at": "17:30", "time_zone": "Asia/Tokyo"}


def test_an_edit_moves_the_next_slot(repeat, page):
    page.post(f"{repeat().get_absolute_url()}edit/", RULE)
    schedule = Schedule.objects.get()
    assert schedule.next_at == datetime(2027, 3, 12, 8, 30, tzinfo=UTC)
    assert (schedule.only_changes, schedule.owner.time_zone) == (False, "Asia/Tokyo")


def test_a_paused_schedule_rests_and_resumes_without_a_backlog(repeat, page, next_day, tick):
    schedule = repeat()
    url = schedule.get_absolute_url()
    page.post(f"{url}pause/")
    next_day(), next_day()
    assert "analyst paused it" in page.get(url).text
    page.post(f"{url}resume/")
    tick(6, times=4)
    assert schedule.runs.count() == 0
    next_day()
    assert schedule.runs.count() == 1


def test_deleting_a_schedule_stops_it_and_keeps_its_runs(repeat, page, next_day, seltz):
    url = repeat().get_absolute_url()
    next_day()
    assert page.post(f"{url}delete/").url == "/schedules/"
    next_day()
    assert (page.get(url).status_code, len(seltz.started), Run.objects.count()) == (404, 2, 2)


@pytest.mark.parametrize("action", ["edit", "pause", "resume", "delete"])
@pytest.mark.parametrize(
    ("who", "allowed"), [("admin_user", True), ("colleague", False), ("viewer", False)]
)
def test_only_its_owner_or_an_admin_changes_a_schedule(repeat, page, request, action, who, allowed):
    url = repeat().get_absolute_url()
    Schedule.objects.update(paused_because="A reason" * (action == "resume"))
    before = list(Schedule.objects.values())
    page.force_login(request.getfixturevalue(who))
    offered_on = f"{url}edit/" if action == "delete" else url
    assert (f"{url}{action}/" in page.get(offered_on).text) == allowed
    assert page.post(f"{url}{action}/", RULE).status_code == (302 if allowed else 403)
    assert (list(Schedule.objects.values()) != before) == allowed


def slots(rule, start, count):
    moment = datetime.fromisoformat(start)
    for _ in range(count):
        moment = rule.next_slot(moment, ZoneInfo("Europe/Berlin"))[1]
        yield f"{moment:%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("every", "start", "expected"),
    [
        ("daily", "2027-03-27T00:00Z", ["03-27 01:30", "03-28 01:30", "03-29 00:30"]),
        ("daily", "2027-10-30T00:00Z", ["10-30 00:30", "10-31 00:30", "11-01 01:30"]),
        ("weekly", "2027-03-20T00:00Z", ["03-22 01:30", "03-29 00:30", "04-05 00:30"]),
        ("monthly", "2027-01-01T00:00Z", ["01-31 01:30", "02-28 01:30", "03-31 00:30"]),
    ],
)
def test_slots_across_clock_changes_and_short_months(every, start, expected):
    assert list(slots(Rule(every, 0, 31, time(2, 30)), start, 3)) == expected


@pytest.mark.parametrize(("has_run_today", "day"), [(True, 12), (False, 11)])
def test_moved_to_later_today_it_runs_when_it_says(repeat, page, clock, tick, has_run_today, day):
    schedule = repeat()
    clock.move_to(schedule.next_at + timedelta(minutes=1 if has_run_today else -5))
    tick(6, times=4)
    rule = {"every": "daily", "at": "17:00", "time_zone": "Europe/Berlin"}
    page.post(f"{schedule.get_absolute_url()}edit/", rule)
    assert Schedule.objects.get().next_at == datetime(2027, 3, day, 16, tzinfo=UTC)
    clock.move_to(Schedule.objects.get().next_at)
    tick()
    assert schedule.runs.count() == 1 + has_run_today


def test_a_hidden_field_never_blocks_saving(repeat):
    assert repeat(day="45", weekday="").every == "daily"


def test_a_pause_quotes_the_limit_as_it_is_now(repeat, next_day, page):
    url = repeat().get_absolute_url()
    Team.change(person_limit=0.5)
    next_day()
    assert "limit of $0.50" in page.get(url).text
    Team.change(person_limit=100)
    text = page.get(url).text
    assert "limit of" not in text and "room again" in text


def test_one_question_is_not_scheduled_twice(repeat, next_day, page, finished, colleague):
    schedule = repeat()
    next_day()
    scheduled, asked_again = schedule.runs.get(), finished()
    for user, run in [
        (schedule.owner, scheduled),
        (schedule.owner, asked_again),
        (colleague, scheduled),
    ]:
        page.force_login(user)
        assert page.post(f"/runs/{run.id}/repeat/", RULE).url == schedule.get_absolute_url()
    assert Schedule.objects.count() == 1


def test_a_stale_page_neither_overwrites_nor_resumes_a_changed_schedule(repeat, page, admin_client):
    url = repeat().get_absolute_url()
    page.post(f"{url}pause/")
    opened = hidden(page.get(url))
    admin_client.post(f"{url}edit/", RULE)
    for action in ("edit", "resume"):
        text = page.post(f"{url}{action}/", RULE | opened | {"at": "01:00"}).text
        assert "to “Every Friday at 17:30”" in text
    assert Schedule.objects.exclude(paused_because="").get().at == time(17, 30)


def test_deleting_asks_first(repeat, page):
    assert "Delete this schedule?" in page.get(f"{repeat().get_absolute_url()}delete/").text
    assert Schedule.objects.exists()
