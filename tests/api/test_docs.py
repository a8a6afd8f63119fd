import json
import os
import re
import subprocess
import sys

from tests.support.processes import ROOT


def run_example(dashboard, language, *command):
    (code,) = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    settings = {"SELTZDASH_URL": dashboard.url, "SELTZDASH_TOKEN": dashboard.token, "no_proxy": "*"}
    return subprocess.check_output(
        [*command, code], env=os.environ | settings, text=True, timeout=60
    )


def test_the_curl_example_starts_one_run_however_often_it_is_sent(dashboard):
    first, second = (json.loads(run_example(dashboard, "bash", "sh", "-c")) for _ in range(2))
    assert first["id"] == second["id"]


def test_the_create_and_wait_example(dashboard):
    printed = run_example(dashboard, "python", sys.executable, "-c")
    assert printed.startswith(f"completed finished {dashboard.url}/runs/") and "tidal" in printed
