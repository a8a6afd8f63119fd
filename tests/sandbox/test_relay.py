import re

import pytest


@pytest.fixture
def get(client, db, seltz, settings):
    settings.SANDBOX = True
    return lambda name: client.get(f"/sandbox/{name}")


def test_a_page_comes_with_its_own_stylesheet(get):
    page = get("quillfeather-robotics-profile").text
    assert "Odile Fenwhistle" in page and "is invented" in page and "<table>" in page
    assert "style=" not in page and "/static/" not in page
    sheet = get(re.search(r'rel="stylesheet" href="(.+?)"', page)[1])
    assert sheet["content-type"].startswith("text/css")


def test_odd_pages_are_passed_on_as_they_are(get):
    forbidden = get("barredgate-batteries-funding")
    assert forbidden.status_code == 403 and "for subscribers" in forbidden.text
    moved = get("flitaway-reserve-profile-old")
    assert (moved.status_code, moved["location"]) == (301, "flitaway-reserve-profile")
    pdf = get("paperfold-cells-annual-results.pdf")
    assert pdf["content-type"] == "application/pdf"
    assert pdf.content.startswith(b"%PDF") and b"is invented" in pdf.content


@pytest.mark.parametrize("name", ["nothing", "..", "lumenmoss-biotech-profile%3Fx", "caf%C3%A9"])
def test_nothing_else_is_relayed(get, name):
    assert get(name).status_code == 404
