import pytest

from tests.support.processes import ADMIN, Serve, command


@pytest.fixture(scope="package")
def dashboard(tmp_path_factory):
    """A running seltzdash, and a token for it."""
    server = Serve(tmp_path_factory.mktemp("api"), **ADMIN)
    (server.token,) = command(server.folder, "token", "admin").stdout.splitlines()
    yield server
    server.stop()
