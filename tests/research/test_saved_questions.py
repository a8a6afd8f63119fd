from django.test import Client

from runs.models import Run, SavedQuestion
from tests.support.forms import hidden

FORM = {"name": "Leaders", "query": 'Who runs {Company} in {Country}? Not {"a": 1}, {company}.'}


def test_save_use_and_edit(page):
    url = page.post(
        "/questions/new/", FORM | {"effort": "low", "output_schema": '{"type": "object"}'}
    ).url
    assert "This field is required" in page.post(url, {"token": "t", "value-company": "Acme"}).text
    for _ in range(2):
        page.post(url, {"token": "t", "value-company": "Acme", "value-country": "Peru"})
    page.post(f"{url}edit/", FORM | {"query": "Changed"})
    run = Run.objects.get()
    assert run.body.query == 'Who runs Acme in Peru? Not {"a": 1}, Acme.'
    assert (run.effort, run.has_schema, SavedQuestion.objects.get().query) == (
        "low",
        True,
        "Changed",
    )


def test_saving_starts_from_a_run_or_from_the_form(page, ask):
    assert "Typed here" in page.get(f"/questions/new/?from={ask('Typed here').id}").text
    text = page.post("/questions/new/", {"query": "Half written", "action": "check"}).text
    assert "Half written" in text and "is required" not in text


def test_the_team_uses_it_and_only_its_owner_changes_it(page, colleague):
    url = page.post("/questions/new/", FORM).url
    page.force_login(colleague)
    assert "Who runs {Company}" in page.get(f"/tables/new/?question={url.split('/')[2]}").text
    assert page.post(f"{url}edit/", FORM).status_code == 403
    assert page.post(f"{url}delete/").status_code == 403
    page.force_login(SavedQuestion.objects.get().owner)
    page.post(f"{url}delete/")
    assert not SavedQuestion.objects.exists()


def test_saving_twice_makes_one(page):
    form = FORM | hidden(page.get("/questions/new/"))
    assert page.post("/questions/new/", form).url == page.post("/questions/new/", form).url
    assert SavedQuestion.objects.count() == 1


def test_an_edit_under_a_colleagues_hands_costs_them_nothing(page, colleague):
    url = page.post("/questions/new/", FORM | {"effort": "low"}).url
    (theirs := Client()).force_login(colleague)
    typed = {"value-company": "Acme", "value-country": "Peru"}
    opened = hidden(theirs.get(url))
    page.post(f"{url}edit/", FORM | {"query": "In {Country}, who runs {Company}?", "effort": "max"})
    refused = theirs.post(url, opened | typed)
    assert "from $0.25 to $2.00 and the question has changed" in refused.text
    assert 'name="value-company" value="Acme"' in refused.text and not Run.objects.exists()
    theirs.post(url, hidden(refused) | typed)
    assert Run.objects.get().body.query == "In Peru, who runs Acme?"


def test_one_edit_does_not_overwrite_another(page, admin_client):
    edit = page.post("/questions/new/", FORM).url + "edit/"
    opened = hidden(page.get(edit))
    admin_client.post(edit, FORM | {"query": "The admin’s wording"})
    text = page.post(edit, FORM | opened | {"query": "My wording"}).text
    assert "The admin’s wording" in text and "My wording" in text
    assert SavedQuestion.objects.get().query == "The admin’s wording"


def test_deleting_asks_first_and_may_be_pressed_twice(page):
    delete = page.post("/questions/new/", FORM).url + "delete/"
    asked = page.get(delete)
    assert "Leaders" in asked.text and SavedQuestion.objects.exists()
    assert [page.post(delete, hidden(asked)).url for _ in range(2)] == ["/questions/"] * 2
