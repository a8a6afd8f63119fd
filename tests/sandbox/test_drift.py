import pytest

from tests.sandbox.conftest import FIND, record, table

FACTS = ("name", "ceo", "employees", "revenue")


def test_asking_again_finds_new_chiefs_among_small_moves(data):
    before, after = (data(FIND, table(*FACTS))["rows"] for _ in range(2))
    pairs = list(zip(before, after, strict=True))
    assert sum(old["ceo"] != new["ceo"] for old, new in pairs) == 4
    for old, new in pairs:
        assert (old["name"], old["revenue"]) == (new["name"], new["revenue"])
        assert 0 < abs(new["employees"] / old["employees"] - 1) < 0.02


def test_a_refresh_of_two_questions_moves_a_company_once_and_its_pages_agree(data, fetch, seltz):
    chiefs, counts = set(), set()
    for _ in range(6):
        first, second = (data(q, record(*FACTS)) for q in ("Muddlesum?", "And Muddlesum?"))
        assert first == second
        profile, results = fetch(
            *(f"{seltz.url}/pages/muddlesum-power-{page}" for page in ("profile", "annual-results"))
        )
        assert f"| {first['ceo']} |" in profile["markdown"]
        assert f"| {first['employees']:,} |" in results["markdown"]
        chiefs.add(first["ceo"]), counts.add(first["employees"])
    assert (len(chiefs), len(counts)) == (2, 6)


def test_the_named_six_drift_only_when_asked(data):
    steady = data("Quillfeather", record(*FACTS))
    assert data("Quillfeather", record(*FACTS)) == steady
    moved = data("Quillfeather [sandbox: drift]", record(*FACTS))
    assert moved["ceo"] != steady["ceo"] and moved["employees"] != steady["employees"]
    assert data("Quillfeather", record(*FACTS)) == moved


def test_drift_can_be_turned_off(data, seltz):
    seltz.sandbox.world.drifts = False
    assert data(FIND, table(*FACTS)) == data(FIND, table(*FACTS))


@pytest.mark.parametrize("ceo", ["Wren Newcomer", None])
def test_a_changed_fact_reaches_fields_report_and_page(answer, data, http, seltz, ceo):
    seltz.sandbox.world.change("Quillfeather Robotics", ceo=ceo)
    assert data("Quillfeather", record("ceo")) == {"ceo": ceo}
    page = http.get("/pages/quillfeather-robotics-profile").text
    for text in (page, answer("Quillfeather").output.text):
        assert "Fenwhistle" not in text and ("Wren Newcomer" in text) == bool(ceo)
