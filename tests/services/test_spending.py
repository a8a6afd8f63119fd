from datetime import UTC, date, datetime

import pytest

from runs.models import Run, Team
from runs.services import cancel, spending, usage
from runs.services.submit import Ask, submit
from tests.conftest import together


def test_the_default_limit_and_a_persons_own(analyst):
    spending.require_room(analyst, 250)
    with pytest.raises(spending.OverLimit, match=r"analyst’s monthly limit of \$250"):
        spending.require_room(analyst, 251)
    analyst.monthly_limit = 300
    spending.require_room(analyst, 251)


def test_the_teams_limit_is_shown_with_nothing_typed_lost(page, ask, colleague):
    Team.change(team_limit=2)
    ask(effort="max", by=colleague)
    text = page.post("/runs/new/", {"query": "My question"}).text
    assert "the team’s monthly limit" in text and "My question" in text
    assert Run.objects.count() == 1


def test_room_comes_back_with_an_unsent_cancel_and_with_the_month(ask, analyst, clock):
    Team.change(person_limit=2)
    cancel.cancel(ask(effort="max").id, analyst)
    ask(effort="max")
    with pytest.raises(spending.OverLimit):
        ask()
    clock.move_to(datetime(2027, 4, 1, tzinfo=UTC))
    assert ask().cost


@pytest.mark.django_db(transaction=True)
def test_simultaneous_submits_cannot_pass_the_limit(analyst):
    Team.change(person_limit=1)

    def spend():
        try:
            return submit(analyst, Ask("q"))[1]
        except spending.OverLimit:
            return False

    assert sum(together(spend, 8)) == Run.objects.count() == 2


def test_usage_by_local_day_person_effort_and_outcome(
    finished, ask, colleague, clock, settings, page
):
    settings.TIME_ZONE = "Asia/Kathmandu"
    finished(effort="max"), finished("[sandbox: 400]")
    clock.move_to(datetime(2027, 3, 10, 18, 15, tzinfo=UTC))
    ask(by=colleague)
    month = usage.of(date(2027, 3, 1))
    assert {day.day: total.cost for day, total in month.days.items() if total.runs} == {
        10: 2,
        11: 0.5,
    }
    assert (month.people[colleague.pk].cost, month.efforts["max"].cost) == (0.5, 2)
    assert month.outcomes["rejected"] == usage.Total(1, 0)
    assert "$2.50" in page.get("/usage/").text
    assert "Nothing was spent" in page.get("/usage/?month=0001-01").text
