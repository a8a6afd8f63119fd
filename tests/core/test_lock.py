import pytest
from django.db import connection

from runs.core import lock
from runs.models import Revision
from tests.conftest import together


def test_a_long_hold_is_logged_with_its_holder(ask, caplog, monkeypatch):
    ask()
    assert "write lock" not in caplog.text
    monkeypatch.setattr(lock, "LONG_SECONDS", -1)
    ask()
    (record,) = (record for record in caplog.records if record.name == lock.__name__)
    assert record.levelname == "WARNING" and record.message.endswith("ms by submit.submit")


def test_writers_wait_their_turn_and_not_in_sqlites_retries(transactional_db):
    def write():
        if connection.vendor == "sqlite":
            connection.cursor().execute("PRAGMA busy_timeout = 0")  # Finding it busy is an error.
        for _ in range(20):
            with lock.write_lock():
                lock.mark_changed()
            Revision.objects.filter(number=-1).update(number=0)

    before = Revision.load().number
    together(write)
    assert Revision.load().number == before + 6 * 20


def test_an_error_gives_up_the_turn(transactional_db):
    with pytest.raises(ZeroDivisionError), lock.write_lock():
        lock.mark_changed()
        raise ZeroDivisionError

    def write():
        with lock.write_lock():
            return Revision.load().number

    assert together(write, 1) == [0]
