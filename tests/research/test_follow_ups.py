import html
import io
import operator
import re

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.models import Run, Team
from runs.research import background
from runs.results import report
from tests.conftest import fresh
from tests.support.forms import hidden

FILLER = "\n\n".join(
    f"Plant {n} makes widgets of many kinds for its region [1]." for n in range(300)
)
OUTPUT = {
    "text": f"Acme was founded in 1990 [1]. It is run by Kim [2].\n\n{FILLER}\n\nIt owes debt [2].",
    "structured": {"name": "Acme", "ceo": "Kim", "staff": 40},
    "sources": [{"id": n, "url": f"https://s{n}.example/"} for n in (1, 2)],
    "grounding": [{"field": "staff", "citations": [{"source_id": 2}]}],
}


@pytest.fixture
def first(finished):
    return finished("Tell me about Acme", output=OUTPUT)


@pytest.fixture
def follow(page):
    def follow(run, query, **fields):
        reply = page.post(f"/runs/{run.id}/follow-up/", {"query": query} | fields)
        return Run.objects.get(pk=reply.url.split("/")[-2])

    return follow


def test_the_query_carries_the_most_relevant_background_and_current_values(first, page, follow):
    page.post(f"/runs/{first.id}/value/?key=staff", {"correction": "55"})
    page.post(f"/runs/{first.id}/value/?key=ceo", {"verdict": "wrong"})
    page.post(f"/runs/{first.id}/claims/2/", {"correction": "It is run by Lee."})
    run = follow(first, "How large is its debt?")
    query = run.body.query
    assert run.title == "How large is its debt?" and query.startswith(run.title)
    assert "Earlier question: Tell me about Acme" in query
    assert "Found earlier:\n- It owes debt. (https://s2.example/)\n" in query
    assert "Staff (Acme): 55" in query and "run by Lee" in query and "Kim" not in query
    assert 8000 < len(query.encode()) <= 8192


def test_a_passage_takes_the_place_of_the_report(first, follow):
    query = follow(first, "By whom?", passage="founded in 1990", claims="1").body.query
    assert "“founded in 1990”" in query and "https://s1.example/" in query
    assert "widgets" not in query


def test_the_preview_is_what_is_sent_and_costs_nothing(first, page, follow):
    shown = page.post(f"/runs/{first.id}/follow-up/", {"query": "Why <i>?", "action": "check"})
    assert Run.objects.count() == 1
    preview = html.unescape(re.search(r"<pre[^>]*>(.*?)</pre>", shown.text, re.DOTALL)[1])
    assert preview == follow(first, "Why <i>?").body.query


def test_it_is_sent_once_and_what_is_refused_keeps_its_text(first, page, viewer):
    url = f"/runs/{first.id}/follow-up/"
    form = hidden(page.get(url)) | {"query": "Why?"}
    assert page.post(url, form).url == page.post(url, form).url
    too_long = page.post(url, {"query": "增" * 1100})
    assert "Shorten it by about 101" in too_long.text and "增" * 1100 in too_long.text
    Team.change(person_limit=1)
    over = page.post(url, {"query": "And then?", "passage": "A passage"}).text
    assert "monthly limit" in over and ">And then?<" in over and ">A passage<" in over
    page.force_login(viewer)
    assert page.post(url, {"query": "May I?"}).status_code == 403
    assert Run.objects.count() == 2


@pytest.fixture
def thread(first, follow, tick, seltz):
    runs = [first]
    for query, urls in (("Second?", ["s2", "s3"]), ("Third?", ["s4", "s1"])):
        runs.append(follow(runs[-1], query))
        tick()
        sources = [{"id": n, "url": f"https://{s}.example/"} for n, s in enumerate(urls, 1)]
        seltz.edit(fresh(runs[-1]).seltz_id, output={"text": "A [1]. B [2].", "sources": sources})
        tick(11)
    return runs


def test_a_thread_reads_in_both_directions(thread, page):
    for run in thread:
        listed = page.get(run.get_absolute_url()).text.partition('id="thread"')[2]
        assert re.findall(r'id="thread-(\d+)"', listed) == [str(each.id) for each in thread]
    query = thread[2].body.query
    assert "Earlier question: Tell me about Acme\nEarlier question: Second?\n" in query
    assert query.count("follows up") == 1
    page.post("/runs/new/", {"query": query, "previous": thread[2].id})
    again = Run.objects.latest("id")
    assert (again.title, again.follow_up.parent) == ("Third?", thread[1])


def test_a_thread_exports_with_one_list_of_sources(thread, page, follow):
    follow(thread[0], "Not finished")
    text = page.get(f"/runs/{thread[1].id}/export.md?thread=1").text
    assert re.findall("^# (.*)", text, re.MULTILINE) == ["Tell me about Acme", "Second?", "Third?"]
    assert "A [^2]. B [^3]." in text and "A [^4]. B [^1]." in text
    assert text.endswith("".join(f"\n[^{n}]: <https://s{n}.example/>" for n in range(1, 5)) + "\n")
    word = page.get(f"/runs/{thread[1].id}/export.docx?thread=1").content
    lines = [paragraph.text for paragraph in docx.Document(io.BytesIO(word)).paragraphs]
    assert lines[-5:] == ["Sources", *(f"{n}.\thttps://s{n}.example/" for n in range(1, 5))]
    assert "Third?" in lines and "follows up" not in text + "".join(lines)


long_text = st.builds(operator.mul, st.text("a增 😀", max_size=9), st.integers(0, 999))


@given(st.lists(long_text, min_size=1, max_size=9), long_text, long_text)
def test_the_query_never_passes_eight_kibibytes(questions, passage, claim):
    claims = report.render(f"{claim[:900]} x [1].\n\n" * 12, {1: "https://a.example/" * 50}).claims
    question = "?" * background.MAX_QUESTION_BYTES
    query = background.compose(
        question, background.Earlier(questions, claims, {}, []), passage, [1]
    )
    assert query.startswith(question) and len(query.encode()) <= 8192
