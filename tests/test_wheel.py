import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.processes import ADMIN, ROOT, Serve, Session, wait_until


@pytest.mark.full
def test_the_wheel_works_away_from_the_checkout(tmp_path):
    target = tmp_path / "site-packages"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps"]
    subprocess.run([*pip, "--target", target, ROOT], check=True)
    server = Serve(tmp_path, PYTHONPATH=str(target), **ADMIN)
    try:
        session = Session(server.url)
        permalink = session.send_form("/runs/new/", query="Quillfeather").headers["location"]
        wait_until(lambda: session.status(permalink) == "completed")
        (target / "seltzdash/docs/analysts.md").write_text("# From the wheel")
        assert "From the wheel" in session.get("/help/").text
        assert session.get("/help/images/evidence.png").content.startswith(b"\x89PNG")
        (target / "seltzdash/static/base.css").write_text("/* from the wheel */")
        server.stop()
        server.start()
        address = re.search(r'"(\S+/base\.css)"', session.get("/runs/").text)[1]
        assert session.get(address).text == "/* from the wheel */"
    finally:
        server.stop()


def test_the_image_is_given_all_that_the_wheel_carries():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = wheel["targets"]["wheel"]
    allowed = (ROOT / ".dockerignore").read_text().splitlines()
    assert {f"!{name}" for name in (*wheel["packages"], *wheel["force-include"])} <= set(allowed)
