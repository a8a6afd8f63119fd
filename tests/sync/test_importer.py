from runs.models import ImportState, Run
from runs.sync import importer
from tests.conftest import steps


def history(seltz, count):
    for number in range(count):
        seltz.sandbox.skew = number - count - 1000
        seltz.start_elsewhere(f"Old question {number}")
    seltz.sandbox.skew = 0


def test_past_and_new_runs_arrive_in_seltzs_order(tick, seltz, page):
    history(seltz, 130)
    tick()
    seltz.start_elsewhere("A new one", effort="max")
    tick(31)
    assert list(Run.objects.order_by("id").values_list("seltz_id", flat=True)) == seltz.started
    newest = Run.objects.latest("id")
    assert (newest.owner, newest.cost) == (None, 2)
    assert steps(newest) == ["pending", "running", "completed"]
    assert "Started elsewhere" in page.get(newest.get_absolute_url()).text


def test_an_interrupted_import_resumes_where_it_stopped(tick, seltz):
    history(seltz, 230)
    seltz.fail("list", "", "", "cut-after")
    tick()
    assert Run.objects.count() == 110
    seltz.calls.clear()
    tick()
    assert (Run.objects.count(), seltz.calls) == (230, ["list", "list"])


def test_a_cursor_that_no_longer_resolves_starts_the_walk_again(tick, seltz):
    history(seltz, 30)
    importer.import_page()
    ImportState.change(cursor="gone")
    tick(31, times=2)
    assert Run.objects.count() == 30


def test_the_past_is_not_walked_again(tick, seltz):
    history(seltz, 230)
    tick()
    seltz.calls.clear()
    tick(31, times=5)
    assert seltz.calls == ["list"] * 5


def test_a_burst_is_imported_whole_though_polling_saw_its_top_first(ask, tick, seltz):
    history(seltz, 15)
    ask("[sandbox: 999s]"), ask("Also [sandbox: 999s]")
    tick()
    for number in range(250):
        seltz.start_elsewhere(f"Burst {number} [sandbox: 0s]")
    tick(times=20)
    assert Run.objects.count() == len(seltz.started) == 267


def test_a_run_that_is_listed_late_is_not_missed(tick, seltz):
    history(seltz, 15)
    tick(31, times=5)
    late = seltz.start_elsewhere("Late")
    for number in range(120):
        seltz.start_elsewhere(f"Prompt {number}")
    seltz.rewrite = lambda text: text.replace(f'"id": "{late}"', '"id": null')
    tick(31)
    seltz.rewrite = lambda text: text
    tick(31)
    assert Run.objects.filter(seltz_id=late).exists()


def test_an_unreadable_page_of_the_past_does_not_keep_new_runs_out(tick, seltz):
    history(seltz, 130)
    seltz.rewrite = lambda text: "broken" if '"Old question 3"' in text else text
    tick(times=30)
    new = seltz.start_elsewhere("New")
    tick(times=40)
    assert Run.objects.filter(seltz_id=new).exists()
