"""An alert, the comparison page and the schedule's history tell the same changes."""

import json

import pytest

from runs.models import Notification, Run, Schedule
from runs.research.examples import EXAMPLES
from tests.schedules.test_schedules import DAY, next_day, repeat  # noqa: F401
from tests.support.forms import hidden

SCHEMA = {"properties": {"plans": {"type": "array"}}}


def output(*prices):
    plans = zip(("Basic", "Pro"), prices, strict=False)
    rows = [{"company": "Acme", "plan": plan, "price": price} for plan, price in plans]
    return {"text": "Prices.", "structured": {"plans": rows} if rows else None}


@pytest.fixture
def answer(tick, seltz):
    """The schedule's next run, ending as given."""

    def answer(output, stop_reason="finished"):
        tick(DAY), tick()
        seltz.edit(Run.objects.latest("id").seltz_id, output=output, stop_reason=stop_reason)
        tick(6, times=3)
        return Run.objects.latest("id")

    return answer


def test_a_change_across_a_gap_is_told_once(repeat, answer, page):  # noqa: F811
    schedule = repeat("Prices?", SCHEMA)
    first = answer(output(10, 20))
    Notification.objects.all().delete()
    gaps = [answer(output(10), "timeout"), answer(output())]
    assert gaps[0].is_partial and not Notification.objects.exists()
    answer(output(10, 25)), answer(output(10, 25))
    alert = Notification.objects.get()
    assert alert.detail == "Acme · Pro › Price: 20 → 25"
    comparison = page.get(alert.path).text
    assert comparison.count("data-change=") == 1 and "last found" in comparison
    assert f"{first.get_absolute_url()}#field-" in comparison
    assert "No field changed" in page.get(f"{gaps[0].get_absolute_url()}compare/").text
    history = page.get(schedule.get_absolute_url()).text
    assert (history.count(">1 change<"), history.count("No field changed")) == (1, 4)


def test_drift_is_told_as_new_chiefs_and_headcounts(repeat, next_day, page):  # noqa: F811
    repeat(EXAMPLES[3].query, json.loads(EXAMPLES[3].output_schema), threshold=0)
    next_day()
    comparison = page.get(Notification.objects.get().path).text
    assert comparison.count("data-change=") == comparison.count('data-change="changed"') == 24
    assert (comparison.count("› CEO<"), comparison.count("› Employees<")) == (4, 20)


def test_small_moves_add_up_and_a_muted_field_is_quiet(repeat, next_day, seltz, colleague):  # noqa: F811
    seltz.sandbox.world.change("Quillfeather Robotics", employees=100)
    choices = {"offered": ["ceo", "employees"], "watched": "employees", "recipients": colleague.pk}
    repeat("Quillfeather", {"properties": {"ceo": {}, "employees": {}}}, **choices)
    for employees in (106, 112, 118):
        seltz.sandbox.world.change("Quillfeather Robotics", employees=employees, ceo="Wren New")
        next_day()
    told = Notification.objects.values_list("user", "detail")
    assert list(told) == [(colleague.pk, "Employees: 100 → 112")]


def test_run_now_pays_once_and_leaves_the_slot(repeat, page, tick, seltz):  # noqa: F811
    schedule = repeat()
    url = schedule.get_absolute_url()
    opened = page.get(url)
    assert "Run now for $0.50" in opened.text
    for _ in range(2):
        page.post(f"{url}run/", hidden(opened, "run-now"))
    assert "has not ended" in page.post(f"{url}run/").text
    tick(6, times=4)
    assert len(seltz.started) == 2
    assert Schedule.objects.get().next_at == schedule.next_at
