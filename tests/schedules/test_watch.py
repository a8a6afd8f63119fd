"""A table that is refreshed on a schedule."""

import json

import pytest

from runs.core.submit import RunRequest
from runs.evidence import reviews
from runs.models import Batch, Notification, Run, Schedule, SeltzHealth, Table, Team, User
from runs.results import fields
from runs.schedules import digests, jobs
from runs.tables import actions, batches
from tests.conftest import together
from tests.support.forms import hidden

DAY = 86400
FIRMS = QUILL, BRAMBLE = "Quillfeather", "Brambleworth"
ASKED = [f"Research {name}." for name in FIRMS]
SCHEMA = {"type": "object", "properties": {"ceo": {}, "employees": {}}}
FORMAT = json.dumps({"type": "json_schema", "json_schema": {"name": "firm", "schema": SCHEMA}})
RULE = {"every": "daily", "at": "09:00", "time_zone": "UTC", "only_changes": "on"}


@pytest.fixture
def change(seltz):
    def change(firm, **facts):
        world = seltz.sandbox.world
        world.change(next(name for name in world.companies if name.startswith(firm)), **facts)

    return change


@pytest.fixture
def watch(analyst, page, tick, change):
    def watch(query="Research {name}.", **form):
        for firm in FIRMS:
            change(firm, ceo="Ann Old", employees=100)
        file = actions.File("f.csv", "\n".join(["name", *FIRMS]).encode())
        plan = actions.new_table(analyst, "Firms", file, RunRequest(query, FORMAT))
        url = f"{batches.start(analyst, plan).table.get_absolute_url()}schedule/"
        tick(6, times=5)
        assert "$30.42 a month" in page.get(url).text
        for _ in range(2):
            page.post(url, RULE | form)
        Notification.objects.all().delete()
        return Schedule.objects.get()

    return watch


@pytest.fixture
def next_day(tick):
    return lambda: (tick(DAY), tick(6, times=6))


@pytest.fixture
def paid(seltz):
    """The questions that Seltz got after the table's first two."""

    def paid():
        runs = Run.objects.exclude(seltz_id=None).order_by("id")
        assert len(seltz.started) == len(runs)
        return [run.body.query for run in runs][2:]

    return paid


def test_one_digest_by_row_goes_to_each_person_and_once_to_the_team(
    watch, next_day, change, paid, analyst, colleague, webhook, page, monkeypatch
):
    monkeypatch.setattr(digests, "ROWS_AT_ONCE", 1)
    schedule = watch(recipients=[analyst.pk, colleague.pk])
    webhook.received.clear()
    change(QUILL, ceo="Wren New", employees=150), change(BRAMBLE, employees=50)
    next_day(), next_day()
    assert paid() == ASKED * 2 and len(webhook.received) == 1
    mine, theirs = Notification.objects.order_by("id")
    assert (mine.user, theirs.user) == (analyst, colleague)
    assert mine.title == "Changed: Firms (3 changes in 2 rows)"
    assert mine.detail.splitlines() == [
        *(QUILL, "  CEO: Ann Old → Wren New", "  Employees: 100 → 150"),
        *(BRAMBLE, "  Employees: 100 → 50"),
    ]
    assert mine.path.startswith(f"/tables/{schedule.table_id}/?show=changed#cell-")
    assert page.get(schedule.get_absolute_url()).text.count("#cell-") == 3
    assert "$30.42 a month" in page.get("/schedules/").text


def test_small_moves_add_up_and_gaps_and_muted_columns_are_quiet(watch, next_day, change):
    watch(offered=["2", "3"], watched="3")
    for employees in (106, None, 112, 118):
        change(QUILL, employees=employees, ceo=f"Wren {employees}")
        next_day()
    assert [n.detail for n in Notification.objects.all()] == [f"{QUILL}\n  Employees: 100 → 112"]


def test_a_partial_answer_is_no_change(watch, tick, seltz, change):
    watch(only_changes="")
    change(QUILL, ceo="Wren New")
    tick(DAY), tick(1, times=3)
    for run in Batch.objects.latest("id").runs.all():
        seltz.edit(run.seltz_id, stop_reason="timeout")
    tick(6, times=5)
    assert Notification.objects.get().title == "Refreshed: Firms"


def test_a_correction_that_stands_is_named(watch, next_day, change, analyst):
    watch()
    run = Run.objects.earliest("id")
    ceo = next(value for value in fields.read(run.body.output).values if value.path == "ceo")
    reviews.record(run, ceo, analyst, "wrong", "", correction="Ann Right")
    change(QUILL, ceo="Wren New")
    next_day()
    told = Notification.objects.get().detail
    assert "Ann Old → Wren New (the team’s correction, “Ann Right”, stands)" in told


@pytest.mark.parametrize(
    ("cause", "runs"), [("without a result", 6), ("spending limit", 0), ("deactivated", 0)]
)
def test_it_pauses_and_says_why(watch, next_day, paid, cause, runs):
    watch("Research {name}. [sandbox: failed timeout]")
    Team.change(person_limit=0 if cause == "spending limit" else 250)
    User.objects.update(is_active=cause != "deactivated")
    for _ in range(4):
        next_day()
    assert len(paid()) == runs
    assert cause in Notification.objects.get(title__startswith="Paused").detail
    assert Notification.objects.filter(title__contains="failures").count() == runs / 2


def test_nothing_queues_behind_a_refresh_that_still_waits(watch, next_day, seltz):
    schedule = watch()
    seltz.key = "another"
    next_day(), next_day(), next_day()
    assert schedule.batches.count() == 1


def test_a_slot_waits_for_a_table_that_is_changing(watch, analyst, clock, tick, paid):
    schedule = watch()
    clock.move_to(schedule.next_at)
    rows = actions.File("f.csv", b"name\nLumenmoss")
    batches.start(analyst, actions.new_rows(Table.objects.get(), rows))
    assert not jobs.fire_next() and jobs.due().exists()
    tick(6, times=6)
    assert paid() == ["Research Lumenmoss.", *ASKED]


@pytest.mark.django_db(transaction=True)
def test_two_beats_fire_a_slot_once(watch, clock):
    schedule = watch()
    clock.shift(DAY)
    together(jobs.fire_next)
    assert schedule.batches.count() == 1


@pytest.mark.parametrize("action", ["pause", "delete"])
def test_stopping_it_sends_no_more(watch, clock, page, next_day, paid, action):
    url = watch().get_absolute_url()
    clock.shift(DAY)
    assert jobs.fire_next()
    page.post(f"{url}{action}/")
    next_day()
    assert paid() == [] and not Batch.objects.filter(to_announce=True).exists()


def test_run_now_pays_once_and_only_the_price_shown(watch, page, tick, paid, settings):
    url = watch().get_absolute_url()
    opened = page.get(url)
    assert "Run now for $1.00" in opened.text
    for _ in range(2):
        page.post(f"{url}run/", hidden(opened, "run-now"))
        tick(6, times=6)
    opened = page.get(url)
    settings.SELTZ_DEFAULT_PRICE *= 2
    assert "went from $1.00 to $2.00" in page.post(f"{url}run/", hidden(opened, "run-now")).text
    assert paid() == ASKED


def test_others_may_only_look(watch, page, colleague):
    schedule = watch()
    page.force_login(colleague)
    url = page.get(f"/tables/{schedule.table_id}/schedule/").url
    assert "Run now" not in page.get(url).text and page.post(f"{url}run/").status_code == 403
    schedule.delete()
    assert page.post(f"/tables/{schedule.table_id}/schedule/", RULE).status_code == 403


def test_after_a_restore_an_overdue_refresh_is_adopted_or_held(watch, clock, tick, seltz, next_day):
    schedule = watch()
    clock.shift(DAY)
    seltz.start_elsewhere(ASKED[0], json.loads(FORMAT))
    clock.shift(600)
    SeltzHealth.change(database_identity="that of the database which was backed up")
    tick(6, times=6)
    runs = schedule.batches.get().runs.order_by("id")
    assert [run.outcome for run in runs] == ["completed", "held"]
    assert len(seltz.started) == 3
    next_day()
    assert len(seltz.started) == 5
