import pytest
from playwright.sync_api import expect


@pytest.mark.full
def test_the_admin_s_search_box_suits_a_phone(tab):
    tab.set_viewport_size({"width": 375, "height": 800})
    tab.goto("/admin/runs/run/")
    expect(tab.locator("#searchbar")).to_have_css("font-size", "16px")
    assert tab.locator("#searchbar").bounding_box()["width"] > 150
