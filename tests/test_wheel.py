import re
import subprocess
import sys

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
        (target / "seltzdash/static/base.css").write_text("/* from the wheel */")
        server.stop()
        server.start()
        address = re.search(r'"(\S+/base\.css)"', session.get("/runs/").text)[1]
        assert session.get(address).text == "/* from the wheel */"
    finally:
        server.stop()
