import os
import re
import signal
import socket
import stat
import subprocess

import pytest

from runs.evidence.jobs import fetch
from seltzdash.supervisor import WORKER_GRACE_SECONDS
from tests.support.processes import ADMIN, ROOT, Serve, Session, command, status_of, wait_until


@pytest.fixture
def server(tmp_path):
    server = Serve(tmp_path, **ADMIN)
    yield server
    server.stop()


def members(server):
    found = subprocess.run(["pgrep", "-s", str(server.popen.pid), "-r", "RSD"], capture_output=True)
    return [int(pid) for pid in found.stdout.split()]


def test_ctrl_c_stops_everything_and_runs_survive_the_restart(server, tmp_path):
    session = Session(server.url)
    permalink = session.send_form("/runs/new/", query="Quillfeather").headers["location"]
    wait_until(lambda: session.status(permalink) != "queued")
    assert server.stop() == 0
    assert members(server) == [] and "Traceback" not in server.log
    server.start()
    wait_until(lambda: session.status(permalink) == "completed")
    assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700
    assert not (tmp_path / "data" / "seltzdash.sqlite3").exists()
    assert {path.suffix for path in tmp_path.iterdir() if path.is_file()} == {".log"}
    (tmp_path / "rows.csv").write_text("Company\nLumenmoss")
    printed = command(
        tmp_path, "batch", "rows.csv", "--query", "{Company}", "--user", "admin"
    ).stdout
    assert printed == f"{server.url}/batches/1/\n"


@pytest.mark.parametrize(("name", "marker"), [("worker", "--beat"), ("web server", "webserver")])
def test_it_exits_when_a_part_dies(server, name, marker):
    found = subprocess.check_output(["pgrep", "-P", str(server.popen.pid), "-f", "--", marker])
    os.kill(int(found), signal.SIGKILL)
    assert server.popen.wait(20) == 1
    assert f"the {name} stopped" in server.log
    wait_until(lambda: status_of(server.url) is None, 5)


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as holder:
        port = holder.getsockname()[1]
        result = command(tmp_path, "serve", "--port", str(port))
    assert result.returncode == 1 and f"Port {port} is already in use" in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"DATABASE_URL": "postgres://127.0.0.1:1/x"}, "SELTZ_API_KEY is not"),
        ({"SELTZDASH_PUBLIC_URL": "research.example"}, "must start with https://"),
        ({"SELTZDASH_SETTLE_SECONDS": "soon"}, "SELTZDASH_SETTLE_SECONDS"),
        ({"SELTZDASH_PRICES": "low=cheap"}, "SELTZDASH_PRICES"),
        ({"SELTZDASH_PRICES": "low"}, "SELTZDASH_PRICES"),
        ({"SELTZDASH_PAGE_PRICE": "NaN"}, "SELTZDASH_PAGE_PRICE"),
        ({"SELTZDASH_TIME_ZONE": "Europe"}, "SELTZDASH_TIME_ZONE"),
        ({"SELTZDASH_TIME_ZONE": "Mars/Olympus"}, "SELTZDASH_TIME_ZONE"),
        ({"SELTZDASH_PROXY_COUNT": "two"}, "SELTZDASH_PROXY_COUNT"),
        ({"SELTZDASH_PROXY_COUNT": "-1"}, "SELTZDASH_PROXY_COUNT"),
        ({"SELTZDASH_LOG_LEVEL": "loud"}, "SELTZDASH_LOG_LEVEL"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, message):
    result = command(tmp_path, "serve", **settings)
    assert result.returncode == 1 and message in result.stderr and result.stderr.count("\n") == 1


def test_the_deploy_check_is_clean_with_a_public_url_from_dot_env(tmp_path):
    (tmp_path / ".env").write_text("SELTZDASH_PUBLIC_URL=https://research.example\n")
    result = command(tmp_path, "check", "--deploy", "--fail-level", "WARNING")
    assert result.returncode == 0, result.stderr


def test_a_bad_line_in_dot_env_is_refused_without_being_shown(tmp_path):
    (tmp_path / ".env").write_text("SELTZ_API_KEY = very-secret\n")
    result = command(tmp_path, "check")
    assert "NAME=value" in result.stderr and "very-secret" not in result.stderr


def test_a_start_without_the_key_names_the_real_database_beside_it(tmp_path):
    command(tmp_path, "check", SELTZ_API_KEY="key")  # Which leaves an empty file.
    assert command(tmp_path, "bootstrap").stderr == ""
    assert command(tmp_path, "bootstrap", SELTZ_API_KEY="key").stderr == ""
    server = Serve(tmp_path)
    server.stop()
    assert "seltzdash.sqlite3, but without SELTZ_API_KEY" in server.log and ".env" in server.log


def test_a_backup_in_the_wrong_folder_is_refused(tmp_path):
    result = command(tmp_path, "backup", "copy.sqlite3")
    assert result.returncode == 1 and not (tmp_path / "copy.sqlite3").exists()


def test_compose_and_serve_wait_for_a_fetch_in_flight():
    worker = (ROOT / "compose.yaml").read_text().partition("\n  worker:")[2].partition("\n\n")[0]
    in_compose = int(re.search(r"stop_grace_period: (\d+)s", worker)[1])
    assert min(in_compose, WORKER_GRACE_SECONDS) > fetch.MOST_PATIENCE + fetch.MARGIN_SECONDS


def test_no_migration_is_missing(tmp_path):
    assert command(tmp_path, "makemigrations", "--check", "--dry-run").returncode == 0


def test_changing_a_password_in_the_wrong_folder_says_so(tmp_path):
    result = command(tmp_path, "changepassword", "admin")
    assert result.returncode == 1 and "Run this in the same folder" in result.stderr
