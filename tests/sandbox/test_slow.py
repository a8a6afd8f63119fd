import pytest

from runs.sandbox.service import Sandbox
from runs.sandbox.store import Store
from runs.seltz.contract import Create
from tests.support.flaky import FlakySeltz
from tests.support.processes import ADMIN, Process, Session, free_port, status_of, wait_until


@pytest.fixture
def seltz():
    """Slow, but it notes each wait in place of waiting."""
    server = FlakySeltz(slow=True)
    server.waits = []
    server.sandbox.sleep = server.waits.append
    yield server
    server.stop()


def durations(query="Nobody", **options):
    sandbox = Sandbox(":memory:", **options)
    for _ in range(400):
        sandbox.create(Create(query, None, "low"))
    return [round(row[0], 2) for row in sandbox.sql("SELECT ends - created FROM sandbox_run")]


def addresses(call):
    return [f"https://a.example/lumenmoss-biotech-profile?{call}-{number}" for number in range(20)]


def test_runs_take_minutes_with_stragglers_as_the_seed_says():
    seconds = durations(slow=True)
    assert min(seconds) >= 60 and 10 < sum(s > 240 for s in seconds) < 35
    assert seconds == durations(slow=True) != durations(slow=True, seed=1)
    assert set(durations()) == {4} and set(durations("[sandbox: 2s]", slow=True)) == {2}


def test_each_call_waits(api, seltz):
    run = api.create("Lumenmoss")
    api.get(run.id), api.list(), api.cancel(run.id)
    assert len(set(seltz.waits)) == 4 and all(0.3 <= wait <= 3 for wait in seltz.waits)


def test_pages_are_fetched_side_by_side(fetch, seltz):
    results = [result for call in range(20) for result in fetch(*addresses(call))]
    assert {result["status"] for result in results} == {"ok"}
    assert len(seltz.waits) == 20 and max(seltz.waits) > 30
    assert all(wait <= 3 or 30 <= wait <= 75 for wait in seltz.waits)


def test_one_page_in_twenty_passes_a_timeout_of_ten_seconds(fetch, seltz):
    results = [r for call in range(20) for r in fetch(*addresses(call), timeout_ms=10_000)]
    codes = [result["error"]["code"] for result in results if result["status"] == "error"]
    assert set(codes) == {"timeout"} and 10 < len(codes) < 35
    assert max(seltz.waits) == 10


@pytest.mark.full
def test_serve_can_make_it_slow(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    server = Process(tmp_path, "serve", "--port", port, "--slow-sandbox", **ADMIN)
    try:
        wait_until(lambda: status_of(f"{url}/healthz") == 200)
        Session(url).send_form("/runs/new/", query="Lumenmoss")
        store = Store(str(tmp_path / "data/sandbox.sqlite3"))
        ((seconds,),) = wait_until(lambda: store.sql("SELECT ends - created FROM sandbox_run"))
        assert seconds >= 120
    finally:
        server.stop()
