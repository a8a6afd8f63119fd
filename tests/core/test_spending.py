from datetime import UTC, datetime

import pytest

from runs.core import cancel, spending
from runs.core.submit import RunRequest, submit
from runs.models import Run, Team
from tests.conftest import together


def test_the_default_limit_and_a_persons_own(analyst):
    spending.require_room(analyst, 250, None)
    with pytest.raises(spending.OverLimit, match=r"analyst’s monthly limit of \$250"):
        spending.require_room(analyst, 251, None)
    analyst.monthly_limit = 300
    spending.require_room(analyst, 251, None)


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
            return submit(analyst, RunRequest("q"))[1]
        except spending.OverLimit:
            return False

    assert sum(together(spend, 8)) == Run.objects.count() == 2
