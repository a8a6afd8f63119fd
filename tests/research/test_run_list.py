import html
import re

import pytest

from runs.core.submit import RunRequest, submit_all


def listed(response):
    return [int(run_id) for run_id in re.findall(r'data-run="(\d+)"', response.text)]


def older(response):
    link = re.search(r'rel="next" href="([^"]+)"', response.text)
    return link and html.unescape(link[1])


def refresh(page, url, seen):
    stamp = re.search(r'id="refresher".*data-seen="([^"]*)"', seen.text)[1]
    return page.get(url, headers={"HX-Request": "true", "X-Seen": stamp})


@pytest.mark.parametrize("url", ["/runs/", "/runs/?q=question&status=queued"])
def test_paging_neither_skips_nor_repeats_while_runs_arrive(page, analyst, ask, url):
    runs = submit_all(analyst, [RunRequest(f"Question {number}") for number in range(120)])
    seen = []
    while url:
        response = page.get(url)
        seen, url = seen + listed(response), older(response)
        ask("A question that arrives meanwhile")
    assert seen == [run.id for run in reversed(runs)]


def test_a_word_in_very_many_runs_is_found_newest_first(page, analyst):
    analyst.monthly_limit = 10**4
    runs = submit_all(analyst, [RunRequest("A common word")] * 1100)
    found = listed(page.get(f"/runs/?q=common&before={runs[-10].id}"))
    assert found == [run.id for run in runs[-11:-61:-1]]


def test_filters(page, finished, ask, colleague, clock, seltz, tick):
    partial = finished("[sandbox: completed timeout]")
    seltz.start_elsewhere("Outside [sandbox: failed timeout]")
    tick(86400)
    page.force_login(colleague)
    theirs = ask(by=colleague)
    outside = listed(page.get("/runs/"))[1]
    for query, expected in {
        "status=partial": [partial.id],
        "status=active": [theirs.id],
        "status=failed": [outside],
        f"person={colleague.id}": [theirs.id],
        "person=elsewhere": [outside],
        "since=2027-03-11": [theirs.id],
        "until=2027-03-10": [outside, partial.id],
        "since=0001-01-01&until=9999-12-31&status=completed": [partial.id],
    }.items():
        assert listed(page.get(f"/runs/?{query}")) == expected, query


@pytest.mark.parametrize(("zone", "day"), [("Pacific/Auckland", 11), ("Etc/GMT+12", 10), ("", 10)])
def test_dates_are_the_persons_own(page, analyst, ask, zone, day):
    analyst.time_zone = zone
    analyst.save()
    run = ask()  # At noon in UTC, on the 10th.
    for asked in (9, 10, 11, 12):
        found = listed(page.get(f"/runs/?since=2027-03-{asked:02}&until=2027-03-{asked:02}"))
        assert found == ([run.id] if asked == day else [])
    assert listed(page.get("/runs/?since=0001-01-01&until=9999-12-30")) == [run.id]


@pytest.mark.parametrize(
    ("query", "is_found"),
    [
        ("zürich", True),
        ("ZURICH banks", True),
        ("merger", True),
        ('"rose sharply"', True),
        ('"sharply rose"', False),
        ("半导体", True),
        ("体导", False),
        ("IT", True),
        ("zurich geneva", False),
        ("NEAR( \"a* OR -' & | !:", False),
        ("***", False),
    ],
)
def test_search_covers_questions_and_reports(page, finished, query, is_found):
    run = finished("Zürich bank IT", output={"text": "**Mergers** rose sharply. 中国半导体市场"})
    finished("Something else")
    assert listed(page.get("/runs/", {"q": query})) == ([run.id] if is_found else [])


@pytest.mark.parametrize("query", ["since=soon", "before=x", "status=odd", "person=-", "q=%00"])
def test_a_bad_filter_is_named_not_ignored(page, ask, query):
    ask()
    response = page.get(f"/runs/?{query}")
    assert listed(response) == [] and 'role="alert"' in response.text


def test_a_refresh_sends_nothing_until_something_changes(page, ask, tick):
    run = ask()
    tick(times=2)
    for url in ("/runs/", run.get_absolute_url()):
        seen = page.get(url)
        tick()
        assert refresh(page, url, seen).status_code == 204
    tick(10)
    assert 'data-status="completed"' in refresh(page, url, seen).text


def test_the_number_of_queries_does_not_grow_with_the_rows(
    page, analyst, django_assert_max_num_queries
):
    submit_all(analyst, [RunRequest("q")] * 60)
    page.get("/runs/")
    with django_assert_max_num_queries(7):
        assert len(listed(page.get("/runs/"))) == 50
