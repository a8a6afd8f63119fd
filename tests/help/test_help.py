import re

import pytest


def test_every_link_anchor_and_image_of_the_manual_works(page, settings):
    assert 'href="/help/"' in page.get("/runs/").text
    names = [path.stem for path in settings.DOCS_DIR.glob("*.md")]
    texts = {f"/help/{name}/": page.get(f"/help/{name}/").text for name in names}
    images = 0
    for address, text in texts.items():
        main = text.partition("<main")[2].partition("</main")[0]
        assert " style=" not in main
        ids = re.findall(r' id="([^"]+)"', text)
        assert len(ids) == len(set(ids))
        for path, anchor in re.findall(r'href="(?!https://)([^"#]*)#?([^"]*)"', main):
            assert f'id="{anchor or "main"}"' in texts[path or address]
        for source in re.findall(r'<img src="([^"]+)"', main):
            reply, images = page.get(source), images + 1
            assert reply["Content-Type"] == "image/png" and b"PNG" in reply.getvalue()[:4]
    assert images >= 2


def test_help_opens_on_the_analysts_manual(page):
    text = page.get("/help/").text
    assert '<h1 id="for-analysts">' in text and 'href="/help/tables/#grow-a-table"' in text


@pytest.mark.parametrize("path", ["nothing/", "images/nothing.png", "images/..", "images/%00"])
def test_nothing_else_is_served(page, path):
    assert page.get(f"/help/{path}").status_code == 404


def test_every_chapter_is_one_click_away(page):
    tabs = page.get("/help/").text.partition('aria-label="Manual"')[2].partition("</nav>")[0]
    paths = re.findall(r'href="([^"]+)"', tabs)
    assert {"/help/admin/", "/help/projects/", "/help/api/"} < set(paths)
    assert all(page.get(path).status_code == 200 for path in paths)
