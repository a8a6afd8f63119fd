from datetime import UTC, date, datetime

from runs.usage import totals


def test_usage_by_local_day_person_effort_and_outcome(
    finished, ask, colleague, clock, settings, page
):
    settings.TIME_ZONE = "Asia/Kathmandu"
    finished(effort="max"), finished("[sandbox: 400]")
    clock.move_to(datetime(2027, 3, 10, 18, 15, tzinfo=UTC))
    ask(by=colleague)
    month = totals.of(date(2027, 3, 1))
    assert {day.day: total.cost for day, total in month.days.items() if total.runs} == {
        10: 2,
        11: 0.5,
    }
    assert (month.people[colleague.pk].cost, month.efforts["max"].cost) == (0.5, 2)
    assert month.outcomes["rejected"] == totals.Total(1, 0)
    assert "$2.50" in page.get("/usage/").text
    assert "Nothing was spent" in page.get("/usage/?month=0001-01").text
