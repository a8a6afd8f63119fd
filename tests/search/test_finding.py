import html
import re

from django.db import connection

from runs.core.submit import RunRequest, submit_all
from runs.models import OutdatedDocument, Project, Run, SearchDocument, Table, Urgency
from runs.research import asking, indexing
from runs.search import documents
from runs.tables import editing
from tests.research.test_run_list import listed
from tests.tables.conftest import fields, settle, start, table  # noqa: F401

# ruff: noqa: F811

SCHEMA = {"properties": {"ceo": {"type": "string"}, "staff": {"type": "integer"}}}
OUTPUT = {
    "text": "It is based in Saltmere.[1] It was founded by pirates.[1] It makes robots.[1]",
    "sources": [{"id": 1, "url": "https://gazette.example/a"}],
    "structured": {"ceo": "Odile Fenwhistle", "staff": 4217},
}


def runs(page, text, **filters):
    return listed(page.get("/runs/", {"q": text, **filters}))


def tables(page, text, **filters):
    """Where each leads."""
    shown = page.get("/runs/", {"q": text, **filters}).text
    return [html.unescape(url) for url in re.findall(r'(?s)data-table=.*?href="/(.*?)"', shown)]


def test_values_are_found_as_they_stand_now(page, finished):
    run = finished("A firm", SCHEMA, output=OUTPUT)
    assert runs(page, "fenwhistle 4,217") == [run.id]
    assert "Odile <mark>Fenwhistle</mark>" in page.get("/runs/?q=fenwh").text
    value = f"/runs/{run.id}/value/?key="
    correction = {"correction": "Wren Newcomer", "source_url": "https://registry.example/x"}
    page.post(f"{value}ceo", {"verdict": "wrong", "note": "confidential", **correction})
    page.post(f"{value}staff", {"verdict": "wrong"})
    assert runs(page, "newcomer registry.example") == [run.id]
    assert runs(page, "fenwhistle") == runs(page, "4217") == runs(page, "confidential") == []
    page.post(f"{value}ceo", {"verdict": "reopened"})
    assert (runs(page, "fenwhistle"), runs(page, "newcomer")) == ([run.id], [])


def test_claims_are_found_as_they_stand_now(page, finished):
    run = finished("A firm", output=OUTPUT)
    page.post(f"/runs/{run.id}/claims/1/", {"verdict": "wrong", "correction": "It is in Marlowe."})
    page.post(f"/runs/{run.id}/claims/2/", {"verdict": "wrong"})
    assert runs(page, "marlowe robots") == [run.id]
    assert runs(page, "saltmere") == runs(page, "pirates") == []


def test_a_table_is_shown_once_and_leads_to_its_matches(page, start, settle, analyst):
    rows = "Company,Note\nQuillfeather,red\nLumenmoss,red\nZephyrquay,blue"
    table = start(rows, query="Who chairs {Company}?", schema=fields("ceo"))
    settle()
    editing.rename(analyst, table, "Harbour deals")
    home = f"tables/{table.pk}/"
    assert tables(page, "harbour") == tables(page, "chairs") == [home]
    assert tables(page, "red") == [f"{home}?q=red"] and runs(page, "quillfeather") == []
    assert page.get(f"/{home}?q=red").text.count('<tr id="row-') == 2
    assert page.get(f"/{home}?q=red+-lumenmoss").text.count('<tr id="row-') == 1
    assert page.get(f"/{home}?q=***").text.count('<tr id="row-') == 0
    assert b"Zephyrquay" not in b"".join(page.get(f"/{home}export.csv?q=red"))
    assert tables(page, "red", person="elsewhere") == tables(page, "red", since="2030-01-01") == []

    # What is only in a report leads to the table's runs.
    assert tables(page, "enzymes") == [f"runs/?q=enzymes&table={table.pk}"]
    (run_id,) = runs(page, "enzymes", table=table.pk)
    assert "Lumenmoss" in Run.objects.get(pk=run_id).title

    editing.remove_rows(analyst, table, table.rows.filter(cells__text="blue"), True)
    settle()
    assert tables(page, "blue") == []


def test_a_table_is_found_by_its_corrected_value(page, table, settle):
    answer = table.rows.order_by("id")[0].answers.get()
    rows = f"tables/{table.pk}/?q="
    assert tables(page, "odile") == [f"{rows}odile"]
    page.post(f"/runs/{answer.run_id}/value/?key=ceo", {"verdict": "wrong", "correction": "Wren"})
    settle()
    assert tables(page, "wren") == [f"{rows}wren"]
    assert f"{rows}odile" not in tables(page, "odile")


def test_further_tables_have_pages_of_their_own(page, analyst, tick):
    made = [Table.objects.create(name=f"Harbour {n}", owner=analyst) for n in range(8)]
    for named in made[::2]:
        documents.outdate_table(named.pk)
    documents.store(
        documents.make(documents.ROWS + table.pk, documents.rows_section(table.pk), ["harbour"])
        for table in made[1::2]
    )
    tick()
    newest = [f"tables/{t.pk}/{'?q=harbour' * (at % 2)}" for at, t in enumerate(made)][::-1]
    assert tables(page, "harbour") == newest[:5]
    cursor = re.search(r"tables_before=(\d+)", page.get("/runs/?q=harbour").text)[1]
    assert tables(page, "harbour", tables_before=cursor) == newest[5:]


def test_private_work_does_not_exist_for_an_outsider(page, analyst, colleague, table):
    secret = Project.objects.create(name="Nightjar", owner=colleague, is_private=True)
    open_ = submit_all(analyst, [RunRequest("Quillfeather in the open")] * 55)
    submit_all(colleague, [RunRequest("Quillfeather takeover", project=secret)] * 60)
    Table.objects.update(project=secret)
    Run.objects.exclude(batch=None).update(project=secret)
    for asked in ("", "q=quillfeather"):
        shown = page.get(f"/runs/?{asked}")
        assert listed(shown) == [run.id for run in open_[:-51:-1]]
        assert not re.search("Nightjar|takeover|data-table", shown.text)
    assert runs(page, "takeover") == runs(page, "", project=secret.pk) == []
    assert tables(page, "enzymes") == []
    assert page.get(f"/runs/?q=enzymes&table={table.pk}").status_code == 404
    secret.members.add(analyst)
    assert len(runs(page, "takeover")) == 50 and len(tables(page, "quillfeather")) == 1


def test_an_upgrade_indexes_in_slices_while_search_answers(page, analyst):
    made = submit_all(analyst, [RunRequest("Harbour")] * (indexing.SLICE + 5))
    SearchDocument.objects.all().delete()
    OutdatedDocument.objects.bulk_create(OutdatedDocument(r.id, Urgency.UPGRADE, 0) for r in made)
    assert indexing.step()
    asking.set_title(analyst, made[0].id, "Renamed meanwhile")
    assert runs(page, "renamed") == [made[0].id]
    shown = page.get("/runs/?q=harbour")
    assert listed(shown) == [run.id for run in [*made[:4:-1], made[0]]]
    assert 'id="indexing"' in shown.text and 'id="indexing"' not in page.get("/runs/").text
    assert not indexing.step()
    shown = page.get("/runs/?q=harbour")
    assert len(listed(shown)) == len(made) and 'id="indexing"' not in shown.text


def test_a_change_made_while_a_document_is_built_is_not_lost(page, analyst, ask):
    run = ask()
    asking.set_title(analyst, run.id, "First")
    changes = ["Second"]

    def interrupt(execute, sql, *args):
        if "runs_review" in sql and changes:  # The run has been read by now.
            asking.set_title(analyst, run.id, changes.pop())
        return execute(sql, *args)

    with connection.execute_wrapper(interrupt):
        assert indexing.step()
    assert (runs(page, "second"), runs(page, "first")) == ([run.id], [])
