from datetime import UTC, date, datetime
from decimal import Decimal

from runs.core import cancel, spending
from runs.usage import totals


def test_usage_by_local_day_person_effort_and_outcome(
    finished, ask, colleague, clock, settings, page
):
    settings.TIME_ZONE = "Asia/Kathmandu"
    finished(effort="max"), finished("[sandbox: 400]")
    clock.move_to(datetime(2027, 3, 10, 18, 15, tzinfo=UTC))
    ask(by=colleague)
    month = totals.of(date(2027, 3, 1))
    assert {day.day: total.cost for day, total in month.days.items() if total.cost} == {
        10: 2,
        11: 0.5,
    }
    assert (month.people[colleague.pk].cost, month.efforts["max"].cost) == (0.5, 2)
    assert month.outcomes == {"completed": totals.Total(1, 2)}
    assert "$2.50" in page.get("/usage/").text
    assert "Nothing was spent" in page.get("/usage/?month=0001-01").text


def test_only_runs_that_seltz_has_are_runs_and_the_totals_add_up(
    finished, ask, analyst, tick, seltz, page
):
    schema = {"type": "object", "properties": {"ceo": {"type": "string"}}}
    run = finished("Who runs Lumenmoss?", schema, "high")
    page.post(f"{run.get_absolute_url()}check/")
    finished("[sandbox: 400]"), finished("[sandbox: failed timeout]")
    cancel.cancel(ask("Never sent").id, analyst)
    ask("Waiting", effort="max")
    month = totals.of(date(2027, 3, 1))
    checks = month.source_checks.cost

    assert month.sent == totals.Total(len(seltz.started), Decimal("1.50")) and checks > 0
    assert month.queued == totals.Total(1, 2)
    assert month.whole == totals.Total(2, spending.spent(None))
    assert month.whole.cost == month.sent.cost + checks + month.queued.cost
    assert (set(month.efforts), set(month.outcomes)) == ({"high", ""}, {"completed", "failed"})
    assert added(month.days) == added(month.people) == month.whole
    assert added(month.efforts) == added(month.outcomes) == month.sent
    said = f"is $1.50 for 2 runs, ${checks:.2f} for source checks and $2.00 reserved for what is"
    assert said in page.get("/usage/").text


def added(rows):
    return totals.Total(sum(r.runs for r in rows.values()), sum(r.cost for r in rows.values()))
