import pytest

from tests.faults.stack import can_run
from tests.faults.storm import storm
from tests.support.services import require

pytestmark = pytest.mark.full


@pytest.mark.parametrize("stack", ["sqlite", "postgresql"])
def test_nothing_is_lost_or_paid_twice(stack, tmp_path):
    require(can_run(stack), "TEST_DATABASE_URL and redis-server")
    faults, figures = storm(stack, 60, seed=1, folder=tmp_path)
    assert set(faults.values()) == {0}, faults
    assert figures["failed calls"] > 10 and figures["kills and outages"] >= 4
    assert figures["slots"] >= 4 and figures["pages billed"] > 40


def test_the_storm_catches_a_dashboard_without_its_protections(tmp_path):
    faults, _ = storm("sqlite", 60, seed=1, folder=tmp_path, module="tests.faults.careless")
    twice = {name: count for name, count in faults.items() if "twice" in name}
    assert len(twice) == 5 and all(twice.values()), twice
