from runs.models import Run, SavedQuestion

FORM = {"name": "Leaders", "query": 'Who runs {Company} in {Country}? Not {"a": 1}, {company}.'}


def test_save_use_and_edit(page):
    url = page.post(
        "/questions/new/", FORM | {"effort": "low", "output_schema": '{"type": "object"}'}
    ).url
    assert "This field is required" in page.post(url, {"token": "t", "value0": "Acme"}).text
    for _ in range(2):
        page.post(url, {"token": "t", "value0": "Acme", "value1": "Peru"})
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
    assert "Who runs {Company}" in page.get(f"/batches/new/?question={url.split('/')[2]}").text
    assert page.post(f"{url}edit/", FORM).status_code == 403
    assert page.post(f"{url}delete/").status_code == 403
    page.force_login(SavedQuestion.objects.get().owner)
    page.post(f"{url}delete/")
    assert not SavedQuestion.objects.exists()
