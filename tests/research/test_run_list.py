import html
import re
from datetime import timedelta

import pytest

from runs.core.submit import RunRequest, submit_all
from runs.models import Project, Run


def listed(response):
    return [int(run_id) for run_id in re.findall(r'data-run="(\d+)"', response.text)]


def older(response, rel="next"):
    link = re.search(rf'rel="{rel}" href="([^"]+)"', response.text)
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


@pytest.mark.parametrize("url", ["/runs/", "/runs/?q=question"])
def test_newer_pages_lead_back_to_a_full_first_page(page, analyst, ask, clock, url):
    for _ in range(4):  # Over several sections of the index.
        submit_all(analyst, [RunRequest("Question")] * 40)
        clock.shift(timedelta(days=9))
    page.force_login(analyst)
    pages = [page.get(url)]
    while url := older(pages[-1]):
        pages.append(page.get(url))
    arrived, back = ask("Question"), pages.pop()
    for expected in reversed(pages):
        back = page.get(older(back, "prev"))
        assert listed(back) == listed(expected) and older(back) == older(expected)
    top = page.get(older(back, "prev"))
    assert listed(top) == [arrived.id, *listed(back)[:-1]] and not older(top, "prev")


def test_projects_and_archived_work(page, analyst, ask):
    live = Project.objects.create(name="Harbour", owner=analyst)
    closed = Project.objects.create(name="Old client", owner=analyst, is_archived=True)
    loose, current, shelved, past = (ask("Deals").id for _ in range(4))
    Run.objects.filter(pk__in=[current, shelved]).update(project=live)
    Run.objects.filter(pk=shelved).update(is_archived=True)
    Run.objects.filter(pk=past).update(project=closed)
    for query, expected in {
        "": [current, loose],
        "project=none": [loose],
        f"project={live.pk}": [current],
        f"project={closed.pk}": [past],
        "archived=1": [past, shelved],
        f"archived=1&project={live.pk}": [shelved],
        "q=deals": [past, shelved, current, loose],
        "q=deals&archived=1": [past, shelved],
        f"q=deals&project={live.pk}": [shelved, current],
    }.items():
        assert listed(page.get(f"/runs/?{query}")) == expected, query
    shown = page.get("/runs/?q=deals").text
    assert shown.count('class="archived"') == 2
    assert re.findall(r'class="project".*?>(.*?)<', shown) == ["Old client", "Harbour", "Harbour"]


def test_from_after_to_is_explained(page):
    shown = page.get("/runs/?since=2027-03-12&until=2027-03-01").text
    assert "From: 12 March 2027 is after the To date, 1 March 2027." in shown
    assert 'value="2027-03-12"' in shown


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
        "since=0001-01-01&until=9999-12-31&status=partial": [partial.id],
        "status=completed": [],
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


@pytest.mark.parametrize(
    "query",
    ["since=soon", "before=x", "status=odd", "person=-", "q=%00", "project=x", f"after={10**30}"],
)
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
    with django_assert_max_num_queries(9):
        assert len(listed(page.get("/runs/"))) == 50
