import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose
from tests.support.processes import ADMIN, PASSWORD, Process, free_port, status_of, wait_until
from tests.support.provider import Provider

pytestmark = pytest.mark.full


def test_an_admin_invites_and_the_link_stays_out_of_referers(tab, site, open_tab):
    tab.goto("/runs/")
    choose(tab, "admin", "People")
    tab.get_by_label("Name or e-mail address").fill("Invited Person")
    tab.get_by_label("Viewer").check()
    tab.get_by_role("button", name="Invite", exact=True).dblclick()
    link = tab.locator("#link").inner_text()

    theirs, referers = open_tab(site.url, java_script_enabled=False), []
    theirs.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    theirs.goto(link)
    theirs.locator("[name=new_password1]").fill(PASSWORD)
    theirs.locator("[name=new_password2]").fill(PASSWORD)
    theirs.get_by_role("button", name="Save and sign in").click()
    expect(theirs.get_by_text("Your username is invited.person")).to_be_visible()
    assert any(referers) and link.split("/")[-2] not in f"{referers} {site.log}"
    tab.get_by_role("link", name="Done").click()
    expect(tab.locator('[data-person="invited.person"]')).to_contain_text("Active")


def test_single_sign_on_under_the_security_policy(open_tab, tmp_path):
    provider, port = Provider(tmp_path), free_port()
    url = f"http://127.0.0.1:{port}"
    given = provider.register(url) | {"OIDC_DOMAINS": "Team.example, @other.example"}
    settings = {f"SELTZDASH_{name}": value for name, value in given.items()}
    server = Process(tmp_path, "serve", "--port", port, **ADMIN, **settings)
    try:
        provider.add("s1", "maya@team.example")
        wait_until(lambda: status_of(f"{url}/healthz") == 200)
        tab = open_tab(url)
        tab.route("https://**/*", lambda route: route.abort())  # The provider's style sheet.
        tab.goto("/help/tables/")
        tab.get_by_role("link", name="Continue with single sign-on").click()
        tab.locator("input[name=sub]").fill("s1")
        tab.get_by_role("button", name="Authorize").click()
        expect(tab).to_have_url(f"{url}/help/tables/")
        expect(tab.locator("header")).to_contain_text("maya@team.example")
    finally:
        server.stop()
        provider.stop()
