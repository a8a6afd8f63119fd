from datetime import UTC, datetime, time
from zoneinfo import ZoneInfo

import pytest

from runs.models import Notice, Schedule, Team, User
from runs.recurrence import Rule
from runs.services import schedules
from tests.conftest import together

SCHEMA = {"properties": {"name": {}, "ceo": {}}}
DAY = 86400


@pytest.fixture
def repeat(page, finished):
    def repeat(*args, **form):
        run = finished(*args)
        Notice.objects.all().delete()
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
    sentence = seltz.sandbox.corpus.companies[0].sentences[2]
    sentence.facts["ceo"], sentence.text = ceo, f"The chief executive is {ceo}."
    if ceo is None:
        del sentence.facts["ceo"]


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
        assert "ceo: Odile Fenwhistle → Wren Newcomer" in message
    comparison = page.get(Notice.objects.get().path).text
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
    assert [n.detail for n in Notice.objects.all()] == [
        "ceo: Odile Fenwhistle → Wren Newcomer"
    ] * told


def test_without_a_schema_every_run_is_announced(repeat, next_day):
    repeat("Quillfeather")
    next_day(), next_day()
    assert Notice.objects.count() == 2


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
    page.post("/accounts/", {"do": "save", "time_zone": "America/New_York"})
    assert Schedule.objects.get().next_at == datetime(2027, 3, 11, 14, tzinfo=UTC)
    tick(7 * 3600)
    assert schedule.runs.count() == 1


@pytest.mark.django_db(transaction=True)
def test_two_beats_fire_a_slot_once(repeat, clock):
    schedule = repeat()
    clock.shift(DAY)
    together(schedules.fire_next)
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
    assert cause in Notice.objects.get(title__startswith="Paused").detail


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
