import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import ADMIN, PASSWORD, Serve, Session, command
from tests.support.services import require

QUIET = [
    f"--disable-{part}" for part in ("background-networking", "component-update", "gpu", "quic")
]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = require(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """`seltzdash serve` with its sandbox, shared by the browser tests."""
    server = Serve(tmp_path_factory.mktemp("site"), SELTZDASH_REQUESTS_PER_SECOND="50", **ADMIN)
    add = f"User.objects.create_user('colleague', password={PASSWORD!r})"
    command(server.folder, "shell", "-c", add).check_returncode()
    yield server
    server.stop()
    assert "Traceback" not in server.log


@pytest.fixture
def open_tab(browser):
    """Opens a tab that fails the test on a script error or a breach of the security policy."""
    contexts, faults = [], []

    def open_tab(url, **options):
        context = browser.new_context(base_url=url, reduced_motion="reduce", **options)
        contexts.append(context)
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def admin_cookies(site):
    """Checking a password is slow on purpose, so it is done once."""
    cookies = Session(site.url).cookies.items()
    return [{"name": name, "value": value, "url": site.url} for name, value in cookies]


@pytest.fixture
def tab(site, open_tab, admin_cookies):
    tab = open_tab(site.url)
    tab.context.add_cookies(admin_cookies)
    return tab


@pytest.fixture
def their_tab(site, open_tab):
    return sign_in(open_tab(site.url), "colleague")


def slow_down(tab, milliseconds):
    conditions = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", conditions | {"latency": milliseconds})


def sign_in(tab, username="admin"):
    if "/login/" not in tab.url:
        tab.goto("/accounts/login/")
    tab.get_by_label("Username").fill(username)
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    tab.wait_for_url(lambda url: "/login/" not in url)
    return tab


def unfold(tab):
    """The form's structured data."""
    if (part := tab.locator("#structured")).get_attribute("open") is None:
        part.locator("> summary").click()
    return tab


def start_run(tab, query, schema=""):
    tab.goto("/runs/new/")
    tab.get_by_label("Question", exact=True).fill(query)
    if schema:
        unfold(tab).locator("[name=output_schema]").fill(schema)
    tab.get_by_role("button", name="Start run").click()
    tab.wait_for_url(lambda url: "/new/" not in url)
    return tab.url


def expect_status(within, status):
    expect(within.locator("[data-status]").first).to_have_attribute("data-status", status)


def choose(tab, menu, item):
    tab.locator("summary", has_text=menu).click()
    tab.locator(".menu[open]").get_by_text(item, exact=True).click()


def press(tab, name):
    tab.get_by_role("button", name=name).or_(tab.get_by_role("link", name=name)).first.click()
