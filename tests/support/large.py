"""A real server with a table that is large enough for its exports to leave the web process."""

import json
import subprocess

from tests.support.processes import ADMIN, command

ROWS = 1000
# Random text does not compress, so even a workbook overflows every buffer on its way.
_FILL = f"""
import random
from runs.models import Column, Row, Table, User
dice, admin = random.Random(1), User.objects.get()
table = Table.objects.create(name="Large", owner=admin)
for key, name in ((1, "Company"), (2, "Text")):
    Column.objects.create(table=table, key=key, position=key, name=name)
Row.objects.bulk_create(
    Row(table=table, inputs={{"1": f"Firm {{n}}", "2": "x" + dice.randbytes(15_000).hex()}})
    for n in range({ROWS})
)
print(table.pk)
"""


def shell(folder, code):
    done = command(folder, "shell", "-v0", "-c", code, **ADMIN)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "null")


def make_table(folder):
    """Returns its address."""
    assert command(folder, "bootstrap", **ADMIN).returncode == 0
    return f"/tables/{shell(folder, _FILL)}/"


def exporters(server):
    found = subprocess.run(
        ["pgrep", "-s", str(server.popen.pid), "-f", "download_child"], capture_output=True
    )
    return [int(pid) for pid in found.stdout.split()]
