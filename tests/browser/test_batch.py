import openpyxl
import pytest
from playwright.sync_api import expect

NAMES = ["Quillfeather", "Brambleworth", "Lumenmoss", "Zephyrquay"]


@pytest.mark.full
def test_from_a_messy_file_to_a_workbook(tab):
    lines = [f"{NAMES[number % 4]}, Süd {number};{number:03}" for number in range(198)]
    lines += [";999", "", lines[0]]
    text = "\r\n".join(["sep=;", "Targets for 2027;", ";", " COMPANY ;Code", *lines])
    file = {"name": "targets.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    tab.goto("/batches/new/")
    tab.get_by_label("A CSV, TSV or Excel file").set_input_files(file)
    tab.get_by_label("Question", exact=True).fill("Who runs {Company}? [sandbox: 0s]")
    tab.get_by_label("Name", exact=True).fill("ceo")
    tab.get_by_label("Low").check()
    tab.get_by_role("button", name="Preview").click()
    expect(tab.locator("#preview")).to_contain_text("198 questions, for about $49.50")
    tab.get_by_role("button", name="Try the first 3").click()
    expect(tab.locator("[data-grounding=cited]")).to_have_count(3)
    tab.get_by_role("button", name="Run the other 195").click()
    expect(tab.locator("#progress")).to_contain_text("Finished: 199 of 199", timeout=180_000)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Export Excel").click()
    with download.value.path().open("rb") as saved:
        data = openpyxl.load_workbook(saved)["Data"]
    header, *rows = data.values
    assert header[:3] == ("COMPANY", "Code", "CEO")
    assert [row[1] for row in rows] == [*(f"{number:03}" for number in range(198)), "999", "000"]
    assert rows[2][:3] == ("Lumenmoss, Süd 2", "002", "Inès Varrowmere")
    assert data["C4"].hyperlink.target.endswith("/lumenmoss-biotech-profile")
