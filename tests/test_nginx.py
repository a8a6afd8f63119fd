"""The proxy of docs/deploy.md, as it is written there."""

import io
import os
import re
import shutil
import signal
import ssl
import subprocess

import httpx
import openpyxl
import pytest

from tests.support import large
from tests.support.forms import hidden
from tests.support.processes import PASSWORD, ROOT, Serve, command, free_port, status_of, wait_until
from tests.support.services import require

pytestmark = pytest.mark.full
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def documented(pattern, **ours):
    """With only the names, ports and paths changed."""
    text = re.search(pattern, (ROOT / "docs/deploy.md").read_text(), re.DOTALL)[1]
    for theirs, own in ours.items():
        text = text.replace(theirs, str(own))
    return text


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nginx, openssl = (require(shutil.which(name), name) for name in ("nginx", "openssl"))
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", "key.pem", "-out", "certificate.pem"]
    request = [openssl, "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, *files]
    subprocess.run(request, cwd=folder, check=True, capture_output=True)
    ours = {"research.example.com": "localhost", ":8443": f":{port}"}
    (folder / ".env").write_text(documented(r"```sh\n(SELTZDASH_PUBLIC_URL=.*?)```", **ours))
    table, server = large.make_table(folder), Serve(folder)
    server.table, server.public_url = table, f"https://localhost:{port}"
    ours |= {"listen 8443": f"listen 127.0.0.1:{port}", "/etc/ssl/seltzdash": folder}
    block = documented(r"```nginx\n(.*?)```", **ours, **{"1:8000": f"1:{server.port}"})
    paths = "".join(f"{name}_temp_path {name};" for name in TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log access.log; {paths}\n{block} }}"
    )
    proxy = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    try:
        wait_until(lambda: status_of(f"{server.public_url}/healthz") == 200, what="nginx")
        yield server
    finally:
        proxy.kill()
        proxy.wait()
        server.stop()


class Browser(httpx.Client):
    def __init__(self, site):
        trusted = ssl.create_default_context(cafile=site.folder / "certificate.pem")
        options = {"verify": trusted, "trust_env": False, "timeout": 120}
        super().__init__(base_url=site.public_url, follow_redirects=True, **options)
        self.origin = site.public_url

    def submit(self, path, page=None, files=None, **fields):
        self.get(page or path)
        headers = {"Origin": self.origin, "Referer": self.origin + (page or path)}
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        return self.post(path, data=fields, files=files, headers=headers)


@pytest.fixture
def browser(site):
    with Browser(site) as browser:
        reply = browser.submit("/accounts/login/", username="admin", password=PASSWORD)
        assert reply.url == f"{site.public_url}/runs/"
        yield browser


def test_cookies_are_secure_and_the_port_is_part_of_who_we_are(site, browser):
    assert all(cookie.secure for cookie in browser.cookies.jar)
    browser.origin = "https://localhost"
    assert browser.submit("/runs/new/", query="Quillfeather").status_code == 403
    browser.origin = site.public_url
    browser.cookies.delete("sessionid")
    # The way back is taken from Referer only if that names our own host and port.
    reply = browser.submit("/runs/new/", page="/usage/", query="Quillfeather")
    assert reply.url.params["next"] == "/usage/"


def test_an_invitation_works_and_secret_links_stay_out_of_the_log(site):
    link = command(site.folder, "invite", "maya").stdout.strip()
    assert link.startswith(f"{site.public_url}/invitation/")
    with Browser(site) as maya:
        path = link.removeprefix(site.public_url)
        reply = maya.submit(
            path, "/accounts/login/", new_password1=PASSWORD, new_password2=PASSWORD
        )
        assert reply.url == f"{site.public_url}/runs/"
        assert maya.get("/shared/secret/").status_code == 404
        maya.get("/usage/")
    log = (site.folder / "access.log").read_text
    wait_until(lambda: "GET /usage/" in log().rpartition("GET /runs/")[2])
    assert "/invitation/" not in log() and "/shared/" not in log()


def test_a_file_of_10_mb_becomes_a_table(browser):
    lines = (f"Firm {number:04},{'x' * 9_988}\n" for number in range(1000))
    files = {"file": ("firms.csv", f"Company,Text\n{''.join(lines)}".encode())}
    assert 9_990_000 < len(files["file"][1]) <= 10_000_000
    asked = {"path": "/tables/new/", "query": "Who runs {Company}?"}
    preview = browser.submit(files=files, **asked)
    again = browser.submit(files=files, **asked, **hidden(preview))
    started = browser.submit(**asked, **hidden(again), start="trial")
    assert re.fullmatch(r"/tables/\d+/", started.url.path)
    wait_until(lambda: "Firm 0000" in browser.get(started.url).text, what="its cells")


def test_large_exports_arrive_whole(site, browser):
    assert browser.get(f"{site.table}export.csv").text.count("\r\nFirm ") == large.ROWS
    book = openpyxl.load_workbook(io.BytesIO(browser.get(f"{site.table}export.xlsx").content))
    assert book["Data"].max_row == large.ROWS + 1


def test_an_export_that_fails_half_way_does_not_look_whole(site, browser):
    with browser.stream("GET", f"{site.table}export.xlsx") as reply:
        os.kill(*large.exporters(site), signal.SIGKILL)
        with pytest.raises(httpx.TransportError):
            reply.read()
