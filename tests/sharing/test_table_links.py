import html
import re

import pytest
from django.test import Client

from runs.models import Row, ShareLink, Team
from runs.results.report import EXTERNAL_LINK
from tests.sharing.conftest import TEXT, asking
from tests.support.forms import hidden


@pytest.fixture
def publish(page):
    def publish(table, query=""):
        shown = page.get(f"/tables/{table.id}/share/{query}")
        action = html.unescape(re.findall('action="([^"]*/share/[^"]*)"', shown.text)[0])
        page.post(action, hidden(shown) | {"days": 7})
        return ShareLink.objects.first()

    return publish


def visit(link, query=""):
    return Client().get(link.get_absolute_url() + query)


def test_it_shows_its_view_and_nothing_of_the_team(table, publish):
    text = visit(publish(table, "?c2=Bluebird"), "?c2=&c1=Lumen").text
    for words in ("Targets", "Jo Park", "corrected by the team", "Sandbox", "Source: "):
        assert words in text
    private = ("Codename", "Bluebird", "Lumenmoss", "do not tell", "analyst", "/runs/", "/tables/")
    for words in (*private, table.wrong, "data-evidence", "data-review", "data-status"):
        assert words not in text


def test_it_can_only_lose_columns(table, publish, add_question, page):
    link, url = publish(table), table.get_absolute_url()
    add_question(table, asking("Where is {Company}?", city=TEXT))
    page.post(f"{url}columns/show/", {"column": 2})
    page.post(f"{url}columns/hide/", {"column": 3})
    page.post(f"{url}rows/remove/", {"row": table.rows.latest("id").id})
    text = visit(link).text
    assert re.findall("<th [^>]*>([^<]*)", text) == ["Company", "Staff"]
    assert "Gearwhittle" not in text


def test_a_column_that_the_sender_did_not_see_is_not_published(table, page):
    url = table.get_absolute_url()
    form = hidden(page.get(f"{url}share/")) | {"days": 7}
    page.post(f"{url}columns/show/", {"column": 2})
    assert "columns has changed" in page.post(f"{url}share/", form).text
    assert "never shared" in page.post(f"{url}share/?show=removed", {"days": 7}).text
    assert not ShareLink.objects.exists()


def test_a_report_is_whole_and_keeps_its_citations(make_table, publish):
    table = make_table("Company\nQuillfeather", asking("On {Company}"))
    source = table.rows.get().answers.get().run.body.output.sources[0]
    text = visit(publish(table)).text
    assert f'<a class="cite" href="{source.url}" {EXTERNAL_LINK}>1</a>.' in text


def test_it_is_paged(table, publish):
    Row.objects.bulk_create(Row(table=table, inputs={"1": f"<b>{n}"}) for n in range(50))
    link = publish(table)
    assert 'rel="next"' in visit(link).text and "&lt;b&gt;49" in visit(link, "?page=2").text


def test_one_link_for_each_view_until_it_is_revoked(table, publish, page, admin_client, colleague):
    link = publish(table)
    assert publish(table) == link != publish(table, "?sort=1")
    assert "Targets" in admin_client.get("/admin/runs/sharelink/").text
    url = f"/tables/{table.id}/share/"
    page.post(f"{url}{link.id}/revoke/")
    assert [visit(each).status_code for each in ShareLink.objects.all()] == [200, 404]
    Team.change(public_links=False)
    assert visit(ShareLink.objects.first()).status_code == 404
    page.force_login(colleague)
    replies = [page.get(url), page.post(url, {"days": 7}), page.post(f"{url}{link.id}/revoke/")]
    assert {reply.status_code for reply in replies} == {403}
